#pragma once

#include <span>
#include <vector>

#include "dialects/definition.h"

namespace opscope {

/// The whole model as one flat graph of values, with each use of an inner graph written out and joined
/// to its node. A fact that flows along edges is then one loop over the slots, at any depth of nesting.
class Flow {
public:
    using SlotId = std::uint32_t;
    using SiteId = std::uint32_t;

    /// One node at one path. Sites are in path order.
    struct NodeSite {
        std::uint32_t scope = 0;
        NodeIndex index = 0;
        SiteId parent = kNone;
        /// The node that people see: itself, or for a step of a formula the node that has the formula.
        SiteId shown = kNone;
        const OpDefinition* definition = nullptr;
    };

    /// One value at one path. A slot comes after its sources.
    struct ValueSlot {
        std::uint32_t scope = 0;
        ValueId value = 0;
        SiteId site = kNone;  ///< the node that makes it
        bool relays = false;  ///< it only carries its source into or out of a body
        std::uint32_t first_source = 0;
        std::uint32_t source_count = 0;
    };

    explicit Flow(const Model& model);

    const Model& model() const { return scopes_.front().model(); }
    const std::vector<NodeSite>& sites() const { return sites_; }
    const std::vector<ValueSlot>& slots() const { return slots_; }
    std::span<const SlotId> sources(SlotId slot) const {
        return {sources_.data() + slots_[slot].first_source, slots_[slot].source_count};
    }
    /// The slots that have this one among their sources.
    std::span<const SlotId> readers(SlotId slot) const {
        return {readers_.data() + reader_starts_[slot], reader_starts_[slot + 1] - reader_starts_[slot]};
    }

    const Scope& scope(SiteId site) const { return scopes_[sites_[site].scope]; }
    const Node& node(SiteId site) const { return scope(site).node(sites_[site].index); }
    const OpDefinition& definition(SiteId site) const { return *sites_[site].definition; }
    NodePath path(SiteId site) const { return scope(site).path(sites_[site].index); }
    const Graph& graph_of(SlotId slot) const { return scopes_[slots_[slot].scope].graph(); }
    const Value& value(SlotId slot) const { return graph_of(slot).values[slots_[slot].value]; }
    /// Null at the top level.
    const Body* body_of(SlotId slot) const { return scopes_[slots_[slot].scope].body(); }
    /// The slot of a value in the site's own scope; kNone for kNone.
    SlotId slot(SiteId site, ValueId value) const { return slot_in(sites_[site].scope, value); }
    /// The slots that a node reads and makes, without those that it leaves out.
    std::vector<SlotId> inputs(SiteId site) const { return slots_of(site, node(site).inputs); }
    std::vector<SlotId> outputs(SiteId site) const { return slots_of(site, node(site).outputs); }
    /// kNone if there is no such site.
    SiteId find(const NodePath& node) const;

    /// Whether the node computes its results itself, and does not merely hand on those of a body.
    bool is_computed(SlotId slot) const { return slots_[slot].site != kNone && !slots_[slot].relays; }

private:
    SlotId slot_in(std::uint32_t scope, ValueId value) const {
        return value == kNone ? kNone : slot_table_[table_starts_[scope] + value];
    }
    std::vector<SlotId> slots_of(SiteId site, const std::vector<ValueId>& values) const;
    std::uint32_t add_scope(const Scope& scope, SiteId parent, const std::vector<SlotId>& fed);
    void add_site(const Scope& scope, NodeSite site);
    void add_slot(ValueSlot slot, std::span<const SlotId> sources);
    void index_readers();

    std::vector<Scope> scopes_;
    std::vector<std::size_t> table_starts_;
    std::vector<SlotId> slot_table_;
    std::vector<NodeSite> sites_;
    std::vector<ValueSlot> slots_;
    std::vector<SlotId> sources_;
    std::vector<std::uint32_t> reader_starts_;
    std::vector<SlotId> readers_;
};

}  // namespace opscope
