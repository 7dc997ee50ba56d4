#pragma once

#include <string_view>
#include <vector>

#include "base/progress.h"
#include "diagram/hierarchy.h"

namespace opscope {

/// What a search looks through: lines, each between two line breaks.
std::string search_text(const Hierarchy& hierarchy, ElementId id);

/// The elements whose names, op, formula, types or source line hold every word of the query, in any case.
/// Words may also come from the layer that an element lies in, as in "layer.3 matmul"; such matches come last.
/// "#7/2" and "7/2" name a node by its id. That node comes first, then those whose name or op is the whole query.
std::vector<ElementId> search(const Hierarchy& hierarchy, std::string_view query, const Progress& progress = {});

}  // namespace opscope
