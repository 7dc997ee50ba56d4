#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "diagram/overlay.h"
#include "diagram/theme.h"

namespace opscope {

enum class ColorBy : std::uint8_t { Op, Time, Memory, DType, Device, Change, MultiplyAdds, Parameters, Range, Error };

/// "op", "time", "memory", "dtype", "device", "change", "macs", "parameters", "range", "error".
std::string_view color_by_name(ColorBy by);
/// Changes in a diff, the error against another run, time where there is a profile, and otherwise the op.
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
    /// By element: a helper or a weight that is not held in its host's card, or a repeat that is not merged with
    /// others.
    std::vector<bool> is_apart;
    bool shows_ids = false;  ///< on cards
    /// The amount that gets the hottest colour. When absent, that is the largest in the picture.
    std::optional<double> hottest;
};

/// Opens groups to `depth` levels; 0 folds them all. A group that has no frame is no level, and is open.
std::vector<bool> open_to_depth(const Hierarchy& hierarchy, std::int64_t depth);
/// Opens as many whole levels as leave at most about `boxes` boxes.
std::vector<bool> open_to_fit(const Hierarchy& hierarchy, std::size_t boxes);
/// Gives every node a box. Weights stay in their cards.
void show_every_node(const Hierarchy& hierarchy, View& view);
/// Opens the group, and the pieces that a long list of its children was cut into. Takes kNone for the top level.
void unfold(const Hierarchy& hierarchy, ElementId id, View& view);
/// Gives the element a box of its own. Returns whether that changed the view.
bool reveal(const Hierarchy& hierarchy, ElementId id, View& view);

/// Where each finding shows, and the first few nodes that it reaches.
std::vector<ElementId> finding_elements(const Subject& subject);
/// By element: the way from the value at fault to where the finding shows, and on through all that it reaches.
std::vector<bool> finding_path(const Hierarchy& hierarchy, const Finding& finding);
/// The few nodes with no inner graph that take most of the time, slowest first.
std::vector<ElementId> hottest_elements(const Subject& subject);
/// Every edit, and the first few nodes that followed from them.
std::vector<ElementId> changed_elements(const Subject& subject);

}  // namespace opscope
