#include <algorithm>
#include <unordered_map>

#include "reports/agreement.h"

namespace opscope {
namespace {

/// By part: the one whose row it counts in. A part that holds layers, or much of the model, gives way to its children.
std::vector<PartId> row_parts(const Outline& outline) {
    const std::vector<Part>& parts = outline.parts();
    std::vector<bool> gives_way(parts.size());
    gives_way[0] = true;
    for (auto id = static_cast<PartId>(parts.size()); id-- > 1;) {
        // A few small repeats inside a module do not make it a list of layers.
        const std::int64_t nodes_in_repeats = parts[id].nodes * parts[parts[id].twin].repeats;
        const bool is_layer = outline.layer_of(id) == id && 20 * nodes_in_repeats >= parts[0].nodes;
        const bool is_large = outline.layer_of(id) == kNone && 4 * parts[id].nodes > parts[0].nodes;
        gives_way[id] = gives_way[id] || (is_large && !parts[id].children.empty());
        gives_way[parts[id].parent] = gives_way[parts[id].parent] || is_layer || gives_way[id];
    }
    std::vector<PartId> rows(parts.size());
    for (PartId id = 1; id < parts.size(); ++id) {
        rows[id] = gives_way[parts[id].parent] ? id : rows[parts[id].parent];
    }
    return rows;
}

/// A user can act on a node where the graphs differ, and not on one that magnifies an error.
std::pair<bool, double> blame_of(const PartnerError& value) {
    return {value.is_edited && value.added > 0, value.added};
}

}  // namespace

std::vector<LayerError> errors_by_layer(const Outline& outline, const Agreement& agreement) {
    const std::vector<PartId> rows = row_parts(outline);
    std::unordered_map<PartId, LayerError> by_part;
    for (const PartnerError& value : agreement.partners) {
        const PartId part = rows[outline.part_of(value.node)];
        LayerError& layer = by_part.try_emplace(part, LayerError{part, &value, &value}).first->second;
        layer.last = &value;
        if (blame_of(value) > blame_of(*layer.steepest)) {
            layer.steepest = &value;
        }
    }
    std::vector<bool> holds_rows(rows.size());
    for (PartId id = 1; id < rows.size(); ++id) {
        holds_rows[outline[id].parent] = rows[id] == id;
    }
    std::vector<LayerError> layers;
    for (const auto& [part, layer] : by_part) {
        // What lies loose between the layers is mostly masks and positions.
        const bool is_loose = part == 0 || holds_rows[part];
        if (!is_loose || layer.steepest->added > 0) {
            layers.push_back(layer);
        }
    }
    std::ranges::sort(layers, {}, &LayerError::last);
    return layers;
}

}  // namespace opscope
