#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "diagram/overlay.h"
#include "diagram/theme.h"

namespace opscope {

enum class ColorBy : std::uint8_t { Op, Time, Memory, DType, Device, Change };

/// "op", "time", "memory", "dtype", "device", "change".
std::string_view color_by_name(ColorBy by);
/// Changes in a comparison, time where there is a profile, and otherwise the op.
ColorBy natural_color(const Overlay& overlay);

/// The reader's choices: which part of a subject is shown, and how.
struct View {
    std::vector<bool> is_open;  ///< by element; a group shows its inside only if those around it are open too
    /// When present, only these elements are shown, with those up to `radius` edges away.
    std::optional<std::vector<ElementId>> focus;
    int radius = 2;
    ColorBy color = ColorBy::Op;
    const Theme* theme = &Theme::light();
    bool stubs = true;  ///< whether a very long or widely shared edge becomes a pair of named stubs
};

/// Opens groups to `depth` levels; 0 folds them all.
std::vector<bool> open_to_depth(const Hierarchy& hierarchy, std::int64_t depth);
/// Opens as many whole levels as leave at most about `boxes` boxes.
std::vector<bool> open_to_fit(const Hierarchy& hierarchy, std::size_t boxes);
/// Opens the groups around the element. Returns whether any was folded.
bool reveal(const Hierarchy& hierarchy, ElementId id, std::vector<bool>& is_open);

/// Where each finding shows, and the first few nodes that it reaches.
std::vector<ElementId> finding_elements(const Subject& subject);
/// By element: the way from the value at fault to where the finding shows, and on through all that it reaches.
std::vector<bool> finding_path(const Hierarchy& hierarchy, const Finding& finding);
/// The few nodes with no inner graph that take most of the time, slowest first.
std::vector<ElementId> hottest_elements(const Subject& subject);
/// Every edit, and the first few nodes that followed from them.
std::vector<ElementId> changed_elements(const Subject& subject);

}  // namespace opscope
