#include <algorithm>
#include <map>

#include "analysis/outline/blocks.h"
#include "analysis/outline/outline.h"
#include "base/text.h"

namespace opscope {

/// Adds the parts of one use of a graph.
class OutlineBuilder {
public:
    /// What all graphs of the model add to.
    struct Shared {
        Outline& outline;
        std::map<std::pair<PartId, std::string>, PartId> by_name;
        std::map<std::pair<PartId, std::string>, std::int64_t> numbers_given;
        std::vector<std::pair<PartId, PartId>> twins;  ///< a part, and the one that it seems to repeat
        std::vector<std::int64_t> main_nodes{0};       ///< by part
    };

    OutlineBuilder(Shared& shared, const Scope& scope, const std::vector<outline::Content>& inputs, PartId top,
                   std::string_view outer_scope)
        : shared_(shared),
          parts_(shared.outline.parts_),
          scope_(scope),
          found_(outline::find_blocks(scope, inputs)),
          top_(top),
          outer_scope_(outer_scope),
          part_of_(scope.graph().nodes.size(), kNone) {
        add_block(static_cast<outline::BlockId>(found_.blocks.size() - 1), top);
        for (NodeIndex node = 0; node < part_of_.size(); ++node) {
            if (!found_.roles.is_main(node)) {
                add_helper(node);
            }
            shared.outline.part_of_.emplace(scope.path(node), part_of_[node]);
            ++parts_[part_of_[node]].nodes;
            // A scope may have nothing but a share of a fused node.
            for (const ScopeShare& share :
                 top == 0 ? std::span(scope.node(node).shares) : std::span<const ScopeShare>()) {
                part_at(top, share.scope);
            }
        }
        for (const outline::Block& block : found_.blocks) {
            if (block.kind == outline::BlockKind::Series) {
                pair_up(block);
            }
        }
    }

    /// Sums up the nodes, and settles which parts are twins.
    static void finish(Shared& shared) {
        std::vector<Part>& parts = shared.outline.parts_;
        for (auto id = static_cast<PartId>(parts.size()); id-- > 1;) {
            parts[parts[id].parent].nodes += parts[id].nodes;
            shared.main_nodes[parts[id].parent] += shared.main_nodes[id];
        }
        std::vector<PartId> repeated(parts.size(), kNone);
        for (const auto& [part, first] : shared.twins) {
            if (first < part && shared.main_nodes[part] == shared.main_nodes[first]) {
                repeated[part] = std::min(repeated[part], first);
            }
        }
        shared.outline.is_repeat_.resize(parts.size());
        for (PartId id = 1; id < parts.size(); ++id) {
            find_twin(shared, id, repeated[id]);
        }
    }

private:
    /// The parts before this one have their twins.
    static void find_twin(Shared& shared, PartId id, PartId repeated) {
        std::vector<Part>& parts = shared.outline.parts_;
        Part& part = parts[id];
        const PartId outer = parts[part.parent].twin;
        if (repeated != kNone && parts[parts[repeated].parent].twin == outer) {
            part.twin = parts[repeated].twin;
        } else if (const auto namesake = shared.by_name.find({outer, part.name});
                   namesake != shared.by_name.end() && namesake->second < id) {
            part.twin = parts[namesake->second].twin;
        }
        if (repeated != kNone && parts[repeated].parent == part.parent) {
            ++parts[repeated].repeats;
            shared.outline.is_repeat_[id] = true;
            shared.outline.is_repeat_[repeated] = true;
        }
    }

    PartId child(PartId parent, std::string_view name) {
        const auto id = static_cast<PartId>(parts_.size());
        const auto [at, is_new] = shared_.by_name.try_emplace({parent, printable(name)}, id);
        if (is_new) {
            const std::string& shown = at->first.second;
            parts_.push_back({.name = shown,
                              .path = parent == 0 ? shown : parts_[parent].path + "/" + shown,
                              .parent = parent,
                              .twin = id});
            parts_[parent].children.push_back(id);
            shared_.main_nodes.push_back(0);
        }
        return at->second;
    }

    /// One that is not there yet. It is numbered if it has no name, or if that is taken.
    PartId new_child(PartId parent, std::string_view name) {
        const std::string stem = name.empty() ? "block" : replace_all(printable(name), "/", ".");
        std::string unique = stem;
        while (unique == "block" || shared_.by_name.contains({parent, unique})) {
            const std::int64_t number = shared_.numbers_given[{parent, stem}]++;
            unique = stem + "." + std::to_string(name.empty() ? number : number + 1);
        }
        return child(parent, unique);
    }

    /// An inner node's scope repeats that of the node around it.
    PartId part_at(PartId parent, std::string_view path) {
        constexpr int kDeepestPath = 24;
        if (path.starts_with(outer_scope_) &&
            (path.size() == outer_scope_.size() || path[outer_scope_.size()] == '/')) {
            path.remove_prefix(outer_scope_.size());
        }
        int depth = 0;
        for (const std::string_view name : split(path, '/')) {
            if (!name.empty() && depth++ < kDeepestPath) {
                parent = child(parent, name);
            }
        }
        return parent;
    }

    /// Structure makes parts only where the file names none, so that a recorded path stays as it is.
    void add_block(outline::BlockId id, PartId part, bool is_in_region = false) {
        using outline::BlockKind;
        const outline::Block& block = found_.blocks[id];
        constexpr std::uint32_t kSmallestPart = 6;
        const bool is_region = block.kind == BlockKind::Region && block.nodes >= kSmallestPart;
        if (found_.scopes.are_recorded) {
            part = block.node == kNone ? part : part_at(top_, found_.scopes.tree.path_below(scope_of(block.node), 0));
        } else if (block.has_scope) {
            part = part_at(part, block.name);
        } else if (block.kind == BlockKind::Repeat || !block.name.empty() || (is_region && !is_in_region)) {
            part = new_child(part, block.name);
        }
        if (block.node != kNone) {
            add_main_node(block.node, part);
        }
        for (const outline::BlockId inner : block.children) {
            add_block(inner, part, is_in_region || is_region);
        }
    }

    outline::ScopeId scope_of(NodeIndex node) const { return found_.scopes.of_vertex[found_.roles.vertex_of[node]]; }

    void add_main_node(NodeIndex index, PartId part) {
        const Node& node = scope_.node(index);
        if (std::ranges::any_of(node.bodies, &Body::is_cluster)) {
            const std::string_view name = std::string_view(node.name).substr(node.name.rfind('/') + 1);
            part = new_child(part, name.empty() ? node.op : name);
        }
        part_of_[index] = part;
        ++shared_.main_nodes[part];
        for (std::size_t body = 0; body < node.bodies.size(); ++body) {
            if (node.bodies[body].is_cluster()) {
                const PartId inner = node.bodies.size() > 1 ? new_child(part, node.bodies[body].name) : part;
                const OutlineBuilder builder(shared_, scope_.enter(index, body),
                                             outline::inner_contents(scope_, found_.roles, index, body), inner,
                                             node.scope);
            }
        }
    }

    /// It keeps a scope that the file gives it, since it may serve other layers too.
    void add_helper(NodeIndex index) {
        const std::string& own = scope_.node(index).scope;
        const bool keeps_scope = found_.scopes.are_recorded && !own.empty();
        part_of_[index] = keeps_scope ? part_at(top_, own) : part_of_[found_.host_of[index]];
    }

    void pair_up(const outline::Block& series) {
        const std::vector<NodeIndex> first = found_.nodes_in(series.children.front());
        for (const outline::BlockId member : std::span(series.children).subspan(1)) {
            const std::vector<NodeIndex> nodes = found_.nodes_in(member);
            for (std::size_t at = 0; at < std::min(nodes.size(), first.size()); ++at) {
                PartId part = part_of_[nodes[at]];
                PartId twin = part_of_[first[at]];
                for (; part != twin && part != top_ && twin != top_;
                     part = parts_[part].parent, twin = parts_[twin].parent) {
                    shared_.twins.emplace_back(part, twin);
                }
            }
        }
    }

    Shared& shared_;
    std::vector<Part>& parts_;
    const Scope scope_;
    outline::Blocks found_;
    PartId top_;
    std::string_view outer_scope_;
    std::vector<PartId> part_of_;  ///< by node
};

Outline::Outline(const Model& model) : parts_(1) {
    OutlineBuilder::Shared shared{*this};
    const OutlineBuilder top(shared, Scope(model), {}, 0, "");
    OutlineBuilder::finish(shared);
}

}  // namespace opscope
