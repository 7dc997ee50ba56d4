#include "analysis/diff/replacements.h"

#include <array>
#include <unordered_map>

#include "analysis/diff/graph_match.h"

namespace opscope {
namespace {

/// Works on one pair of graphs. Side 0 is the old one.
class ReplacementFinder {
public:
    ReplacementFinder(const Scope& before, const Scope& after, const GraphMatch& match, std::vector<Replacement>& found)
        : scopes_{before, after},
          match_(match),
          found_(found),
          owners_{std::vector<std::uint32_t>(before.graph().nodes.size(), kNone),
                  std::vector<std::uint32_t>(after.graph().nodes.size(), kNone)} {}

    void find() {
        for (NodeIndex index = 0; index < owners_[1].size(); ++index) {
            if (const NodeIndex partner = match_.partners[1][index]; partner != kNone) {
                link_operands(scopes_[0].node(partner).inputs, scopes_[1].node(index).inputs);
            }
        }
        link_operands(scopes_[0].graph().outputs, scopes_[1].graph().outputs);
        link_namesakes();
        collect(0);
        collect(1);
        for (const auto& [place, inner] : match_.bodies) {
            const auto [index, body] = place;
            ReplacementFinder(scopes_[0].enter(match_.partners[1][index], body), scopes_[1].enter(index, body), inner,
                              found_)
                .find();
        }
    }

private:
    /// The node that makes the value, if it has no partner; otherwise kNone.
    NodeIndex lone_maker(std::size_t side, ValueId value) const {
        const NodeIndex maker = value != kNone ? scopes_[side].value(value).producer : kNone;
        return maker != kNone && match_.partners[side][maker] == kNone ? maker : kNone;
    }

    bool may_end_one(std::size_t side, NodeIndex node) const {
        return node != kNone && !scopes_[side].node(node).inputs.empty();
    }

    /// A node with several results may take the place of several nodes.
    void link(NodeIndex removed, NodeIndex added) {
        if (!may_end_one(0, removed) || !may_end_one(1, added)) {
            return;
        }
        std::uint32_t& old_owner = owners_[0][removed];
        std::uint32_t& new_owner = owners_[1][added];
        if (old_owner == kNone && new_owner == kNone) {
            old_owner = static_cast<std::uint32_t>(found_.size());
            new_owner = old_owner;
            found_.emplace_back();
        } else if (old_owner == kNone && scopes_[1].node(added).outputs.size() > 1) {
            old_owner = new_owner;
        } else if (new_owner == kNone && scopes_[0].node(removed).outputs.size() > 1) {
            new_owner = old_owner;
        }
    }

    void link_operands(const std::vector<ValueId>& before, const std::vector<ValueId>& after) {
        std::array<std::vector<NodeIndex>, 2> makers;
        for (std::size_t position = 0; position < std::min(before.size(), after.size()); ++position) {
            makers[0].push_back(lone_maker(0, before[position]));
            makers[1].push_back(lone_maker(1, after[position]));
            link(makers[0].back(), makers[1].back());
        }
        // The operands of a sum may have changed places.
        if (std::erase(makers[0], kNone) == std::erase(makers[1], kNone) && makers[0].size() == 1) {
            link(makers[0][0], makers[1][0]);
        }
    }

    void link_namesakes() {
        std::unordered_map<std::string_view, NodeIndex> removed;
        for (ValueId id = 0; id < scopes_[0].graph().values.size(); ++id) {
            if (lone_maker(0, id) != kNone && !scopes_[0].value(id).name.empty()) {
                removed.emplace(scopes_[0].value(id).name, lone_maker(0, id));
            }
        }
        for (ValueId id = 0; id < scopes_[1].graph().values.size(); ++id) {
            if (const auto namesake = removed.find(scopes_[1].value(id).name); namesake != removed.end()) {
                link(namesake->second, lone_maker(1, id));
            }
        }
    }

    /// A lone node that feeds a replacement belongs to it.
    void collect(std::size_t side) {
        std::vector<std::uint32_t>& owners = owners_[side];
        for (std::size_t index = owners.size(); index-- > 0;) {
            for (const ValueId input : scopes_[side].graph().nodes[index].inputs) {
                const NodeIndex maker = lone_maker(side, input);
                if (maker != kNone && owners[maker] == kNone) {
                    owners[maker] = owners[index];
                }
            }
        }
        for (NodeIndex index = 0; index < owners.size(); ++index) {
            if (owners[index] != kNone) {
                Replacement& replacement = found_[owners[index]];
                (side == 0 ? replacement.removed : replacement.added).push_back(scopes_[side].path(index));
            }
        }
    }

    std::array<Scope, 2> scopes_;
    const GraphMatch& match_;
    std::vector<Replacement>& found_;
    std::array<std::vector<std::uint32_t>, 2> owners_;  ///< by node, into found_
};

}  // namespace

std::vector<Replacement> find_replacements(const Model& old_model, const Model& new_model, const Diff& diff) {
    std::vector<Replacement> found;
    ReplacementFinder(Scope(old_model), Scope(new_model), *diff.match, found).find();
    return found;
}

}  // namespace opscope
