#pragma once

#include <string>
#include <vector>

#include "diagram/hierarchy.h"

// Where in the model an element lies.
namespace opscope {

/// The groups around the element that have a name, or are an op with an inner graph. The outermost comes first.
std::vector<ElementId> named_groups_around(const Hierarchy& hierarchy, ElementId id);

/// What one of those is called. Printable.
std::string place_name(const Hierarchy& hierarchy, ElementId group);

/// Its label, after the module that an op has to itself: "query: MatMul". Printable.
std::string titled_label(const Hierarchy& hierarchy, ElementId id);

/// The name by which the file, or the user's code, knows the element; failing that, its label. Not yet printable.
std::string own_name(const Hierarchy& hierarchy, ElementId id);

/// "encoder/layer.3/attention/query", with the module that an op has to itself. Printable; empty at the top level.
std::string layer_path(const Hierarchy& hierarchy, ElementId id);

}  // namespace opscope
