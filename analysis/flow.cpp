#include "analysis/flow.h"

#include <algorithm>
#include <numeric>

#include "dialects/binding.h"

namespace opscope {

Flow::Flow(const Model& model) {
    add_scope(Scope(model), kNone, {});
    index_readers();
}

Flow::SiteId Flow::find(const NodePath& node) const {
    const auto path_of = [&](const NodeSite& site) { return scopes_[site.scope].path(site.index); };
    const auto found = std::ranges::lower_bound(sites_, node, {}, path_of);
    return found != sites_.end() && path_of(*found) == node ? static_cast<SiteId>(found - sites_.begin()) : kNone;
}

std::vector<Flow::SlotId> Flow::slots_of(SiteId site, const std::vector<ValueId>& values) const {
    std::vector<SlotId> found;
    for (const ValueId value : values) {
        if (value != kNone) {
            found.push_back(slot(site, value));
        }
    }
    return found;
}

void Flow::add_slot(ValueSlot slot, std::span<const SlotId> sources) {
    slot.first_source = static_cast<std::uint32_t>(sources_.size());
    slot.source_count = static_cast<std::uint32_t>(sources.size());
    sources_.insert(sources_.end(), sources.begin(), sources.end());
    slot_table_[table_starts_[slot.scope] + slot.value] = static_cast<SlotId>(slots_.size());
    slots_.push_back(slot);
}

/// `fed` gives the outer slot of each input, or kNone.
std::uint32_t Flow::add_scope(const Scope& scope, SiteId parent, const std::vector<SlotId>& fed) {
    const auto id = static_cast<std::uint32_t>(scopes_.size());
    const Graph& graph = scope.graph();
    scopes_.push_back(scope);
    table_starts_.push_back(slot_table_.size());
    slot_table_.resize(slot_table_.size() + graph.values.size(), kNone);
    for (std::size_t position = 0; position < fed.size(); ++position) {
        if (fed[position] != kNone) {
            add_slot({id, graph.inputs[position], kNone, true}, {&fed[position], 1});
        }
    }
    for (ValueId value = 0; value < graph.values.size(); ++value) {
        if (graph.values[value].producer == kNone && slot_in(id, value) == kNone) {
            add_slot({id, value}, {});
        }
    }
    const bool is_formula = scope.body() != nullptr && !scope.body()->is_cluster();
    for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
        add_site(scope, {id, index, parent, is_formula ? sites_[parent].shown : static_cast<SiteId>(sites_.size())});
    }
    return id;
}

void Flow::add_site(const Scope& scope, NodeSite site) {
    const auto id = static_cast<SiteId>(sites_.size());
    const Node& node = scope.node(site.index);
    site.definition = &definition_of(scope, node);
    sites_.push_back(site);

    std::vector<std::vector<SlotId>> handed_out(node.bodies.empty() ? 0 : node.outputs.size());
    for (std::size_t body = 0; body < node.bodies.size(); ++body) {
        const Binding binding = bind(scope.model(), scope.graph(), node, body);
        if (node.bodies[body].kind == BodyKind::Scalar && !binding.input_from.empty() &&
            binding.input_from[0] == kNone) {
            continue;  // the formula of a reduction starts from its accumulator, which no value feeds
        }
        std::vector<SlotId> fed;
        for (const std::uint32_t position : binding.input_from) {
            fed.push_back(position == kNone ? kNone : slot_in(site.scope, node.inputs[position]));
        }
        const Scope inner = scope.enter(site.index, body);
        const std::uint32_t inner_id = add_scope(inner, id, fed);
        for (std::size_t position = 0; position < binding.output_to.size(); ++position) {
            if (binding.output_to[position] != kNone) {
                handed_out[binding.output_to[position]].push_back(slot_in(inner_id, inner.graph().outputs[position]));
            }
        }
    }
    const std::vector<SlotId> read = inputs(id);
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        if (node.outputs[position] != kNone) {
            const bool relays = !handed_out.empty() && !handed_out[position].empty();
            add_slot({site.scope, node.outputs[position], id, relays}, relays ? handed_out[position] : read);
        }
    }
}

void Flow::index_readers() {
    reader_starts_.assign(slots_.size() + 1, 0);
    for (const SlotId source : sources_) {
        ++reader_starts_[source + 1];
    }
    std::partial_sum(reader_starts_.begin(), reader_starts_.end(), reader_starts_.begin());
    readers_.resize(sources_.size());
    std::vector<std::uint32_t> next = reader_starts_;
    for (SlotId slot = 0; slot < slots_.size(); ++slot) {
        for (const SlotId source : sources(slot)) {
            readers_[next[source]++] = slot;
        }
    }
}

}  // namespace opscope
