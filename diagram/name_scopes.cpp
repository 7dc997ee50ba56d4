#include "diagram/name_scopes.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/text.h"
#include "graph/users.h"

namespace opscope {
namespace {

constexpr std::uint32_t kDeepestScope = 24;

/// The scopes as a tree whose root is 0.
class ScopeTree {
public:
    std::uint32_t add(std::string_view path) {
        std::uint32_t scope = 0;
        for (const std::string_view name : split(path, '/')) {
            if (!name.empty() && depth(scope) < kDeepestScope) {
                const auto [at, is_new] = children_.try_emplace({scope, name}, scopes_.size());
                if (is_new) {
                    scopes_.push_back({name, scope, depth(scope) + 1});
                }
                scope = at->second;
            }
        }
        return scope;
    }

    std::uint32_t depth(std::uint32_t scope) const { return scopes_[scope].depth; }
    std::string_view name(std::uint32_t scope) const { return scopes_[scope].name; }

    std::uint32_t ancestor(std::uint32_t scope, std::uint32_t at_depth) const {
        while (depth(scope) > at_depth) {
            scope = scopes_[scope].parent;
        }
        return scope;
    }

    /// kNone stands for no constraint.
    std::uint32_t common(std::uint32_t first, std::uint32_t second) const {
        if (first == kNone || second == kNone) {
            return std::min(first, second);
        }
        while (first != second) {
            std::uint32_t& deeper = depth(first) > depth(second) ? first : second;
            deeper = scopes_[deeper].parent;
        }
        return first;
    }

private:
    struct Entry {
        std::string_view name;
        std::uint32_t parent = 0;
        std::uint32_t depth = 0;
    };

    std::vector<Entry> scopes_{1};
    std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> children_;
};

class Grouper {
public:
    explicit Grouper(const Graph& graph)
        : graph_(graph), users_(graph), unit_of_(graph.nodes.size(), kNone), waiting_(graph.nodes.size()) {}

    NameScopes run() {
        assign_scopes();
        result_.group_of.assign(graph_.nodes.size(), kNone);
        std::vector<NodeIndex> all(graph_.nodes.size());
        std::iota(all.begin(), all.end(), 0);
        divide(all, tree_.depth(common_scope(all)), kNone);
        return std::move(result_);
    }

private:
    /// A child scope, or one node that lies in none.
    struct Unit {
        std::size_t waiting = 0;  ///< edges from other units whose source is still to come
        std::vector<NodeIndex> ready;
    };

    template <class Visit>
    void for_each_reader(NodeIndex node, Visit visit) const {
        for (const ValueId value : graph_.nodes[node].outputs) {
            for (const Users::Use use : value == kNone ? std::span<const Users::Use>() : users_.of(value)) {
                visit(use.node);
            }
        }
    }

    /// A node with no scope takes what its last source and its readers have in common.
    void assign_scopes() {
        const auto count = static_cast<NodeIndex>(graph_.nodes.size());
        std::vector<std::uint32_t> before(count, kNone);
        for (NodeIndex node = 0; node < count; ++node) {
            const std::string& name = graph_.nodes[node].scope;
            scope_.push_back(name.empty() ? before[node] : tree_.add(name));
            if (scope_[node] != kNone) {
                for_each_reader(node, [&](NodeIndex reader) { before[reader] = scope_[node]; });
            }
        }
        for (NodeIndex node = count; node-- > 0;) {
            if (graph_.nodes[node].scope.empty()) {
                std::uint32_t after = kNone;
                for_each_reader(node, [&](NodeIndex reader) { after = tree_.common(after, scope_[reader]); });
                scope_[node] = after == kNone ? 0 : tree_.common(scope_[node], after);
            }
        }
    }

    std::uint32_t common_scope(const std::vector<NodeIndex>& nodes) const {
        std::uint32_t scope = kNone;
        for (const NodeIndex node : nodes) {
            scope = tree_.common(scope, scope_[node]);
        }
        return scope;
    }

    std::vector<Unit> make_units(const std::vector<NodeIndex>& nodes, std::uint32_t depth) {
        std::vector<Unit> units;
        std::unordered_map<std::uint32_t, std::uint32_t> unit_of_scope;
        for (const NodeIndex node : nodes) {
            const auto fresh = static_cast<std::uint32_t>(units.size());
            unit_of_[node] =
                tree_.depth(scope_[node]) <= depth
                    ? fresh
                    : unit_of_scope.try_emplace(tree_.ancestor(scope_[node], depth + 1), fresh).first->second;
            units.resize(units.size() + (unit_of_[node] == fresh ? 1 : 0));
        }
        for (const NodeIndex node : nodes) {
            if (waiting_[node] == 0) {
                units[unit_of_[node]].ready.push_back(node);
            }
            for_each_reader(node, [&](NodeIndex reader) {
                if (unit_of_[reader] != kNone) {
                    ++waiting_[reader];
                    units[unit_of_[reader]].waiting += unit_of_[reader] != unit_of_[node] ? 1 : 0;
                }
            });
        }
        return units;
    }

    /// Takes every node of the unit whose inputs are ready. Units that can now be taken whole join `whole`.
    std::vector<NodeIndex> take(std::uint32_t unit, std::vector<Unit>& units, std::vector<std::uint32_t>& whole) {
        std::vector<NodeIndex> run;
        while (!units[unit].ready.empty()) {
            run.push_back(units[unit].ready.back());
            units[unit].ready.pop_back();
            unit_of_[run.back()] = kNone;
            for_each_reader(run.back(), [&](NodeIndex reader) {
                const std::uint32_t next = unit_of_[reader];
                if (next != kNone && --waiting_[reader] == 0) {
                    units[next].ready.push_back(reader);
                }
                if (next != kNone && next != unit && --units[next].waiting == 0) {
                    whole.push_back(next);
                }
            });
        }
        std::ranges::sort(run);
        return run;
    }

    /// Cuts the nodes into runs of one child scope, in an order in which they could be computed.
    std::vector<std::vector<NodeIndex>> runs_of(const std::vector<NodeIndex>& nodes, std::uint32_t depth) {
        std::vector<Unit> units = make_units(nodes, depth);
        std::vector<std::uint32_t> whole;
        for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
            if (units[unit].waiting == 0) {
                whole.push_back(unit);
            }
        }
        std::vector<std::vector<NodeIndex>> runs;
        std::size_t taken = 0;
        for (const NodeIndex first_left : nodes) {
            while (unit_of_[first_left] != kNone) {
                std::uint32_t unit = unit_of_[first_left];
                if (taken < whole.size()) {
                    unit = whole[taken];
                    ++taken;
                }
                runs.push_back(take(unit, units, whole));
            }
        }
        return runs;
    }

    void divide(const std::vector<NodeIndex>& nodes, std::uint32_t depth, std::uint32_t parent) {
        for (const std::vector<NodeIndex>& run : runs_of(nodes, depth)) {
            if (run.size() == 1) {
                result_.group_of[run[0]] = parent;
            } else if (run.size() > 1) {
                const std::uint32_t scope = common_scope(run);
                std::vector<std::string_view> names;
                for (std::uint32_t level = depth + 1; level <= tree_.depth(scope); ++level) {
                    names.push_back(tree_.name(tree_.ancestor(scope, level)));
                }
                result_.groups.push_back({join(names, "/"), parent});
                divide(run, tree_.depth(scope), static_cast<std::uint32_t>(result_.groups.size() - 1));
            }
        }
    }

    const Graph& graph_;
    Users users_;
    ScopeTree tree_;
    std::vector<std::uint32_t> scope_;
    std::vector<std::uint32_t> unit_of_;  ///< kNone for nodes that are not being divided
    std::vector<std::uint32_t> waiting_;
    NameScopes result_;
};

}  // namespace

NameScopes group_by_name_scope(const Graph& graph) {
    if (std::ranges::all_of(graph.nodes, [](const Node& node) { return node.scope.empty(); })) {
        return {.group_of = std::vector<std::uint32_t>(graph.nodes.size(), kNone)};
    }
    return Grouper(graph).run();
}

}  // namespace opscope
