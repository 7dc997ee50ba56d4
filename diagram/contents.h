#pragma once

#include <span>
#include <string>
#include <vector>

#include "diagram/overlay.h"

// What is inside a group of cards, in a few printable words.
namespace opscope {

/// The op of an Op as a tally counts it: "Tanh" says more than "Elemwise". Not yet printable.
std::string_view op_name(const Hierarchy& hierarchy, ElementId id);

/// The Ops in the group that are no helpers, in order.
std::vector<ElementId> main_ops(const Hierarchy& hierarchy, ElementId group);

/// "Conv → Relu" for a short chain, and otherwise the ops that matter most: "4 MatMul, Softmax, 2 Add, …".
std::string ops_text(const Hierarchy& hierarchy, std::span<const ElementId> ops);

/// The titles of the outermost things in the group that have names.
std::vector<std::string> names_inside(const Hierarchy& hierarchy, ElementId group);

/// The outermost Series that is at least half of the group, or kNone.
ElementId chief_series(const Hierarchy& hierarchy, ElementId group);

/// Its name, "layer ×6", or else what it holds.
std::string group_title(const Hierarchy& hierarchy, ElementId group);
/// The title of a box that stands for several members of one Series.
std::string repeats_title(const Hierarchy& hierarchy, std::span<const ElementId> repeats);

/// The op that matters most in the group, or else its first value.
ElementId chief_element(const Hierarchy& hierarchy, ElementId group);

/// What the changes in an element amount to: the kind that all its nodes share, or else Changed.
ChangeKind overall_change(const Subject& subject, ElementId id);

}  // namespace opscope
