#include "analysis/outline/name_scopes.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace opscope::outline {
namespace {

class Grouper {
public:
    Grouper(const ScopeTree& tree, const Dag& dag, const std::vector<ScopeId>& scope_of, Tear tear)
        : tree_(tree),
          dag_(dag),
          readers_(dag.readers()),
          scope_(scope_of),
          tear_(tear),
          unit_of_(dag.size(), kNone),
          waiting_(dag.size()) {}

    NameScopes run() {
        result_.group_of.assign(scope_.size(), kNone);
        std::vector<Vertex> all(scope_.size());
        std::iota(all.begin(), all.end(), 0);
        result_.common = all.empty() ? 0 : common_scope(all);
        divide(all, tree_.depth(result_.common), kNone);
        return std::move(result_);
    }

private:
    /// A child scope, or one vertex that lies in none.
    struct Bundle {
        std::size_t waiting = 0;  ///< edges from other bundles whose source is still to come
        std::vector<Vertex> ready;
    };

    ScopeId common_scope(const std::vector<Vertex>& vertices) const {
        ScopeId scope = kNone;
        for (const Vertex vertex : vertices) {
            scope = tree_.common(scope, scope_[vertex]);
        }
        return scope;
    }

    std::vector<Bundle> make_bundles(const std::vector<Vertex>& vertices, std::uint32_t depth) {
        std::vector<Bundle> bundles;
        std::unordered_map<ScopeId, std::uint32_t> bundle_of_scope;
        for (const Vertex vertex : vertices) {
            const auto fresh = static_cast<std::uint32_t>(bundles.size());
            unit_of_[vertex] =
                tree_.depth(scope_[vertex]) <= depth
                    ? fresh
                    : bundle_of_scope.try_emplace(tree_.ancestor(scope_[vertex], depth + 1), fresh).first->second;
            bundles.resize(bundles.size() + (unit_of_[vertex] == fresh ? 1 : 0));
        }
        for (const Vertex vertex : vertices) {
            if (waiting_[vertex] == 0) {
                bundles[unit_of_[vertex]].ready.push_back(vertex);
            }
            for (const Vertex reader : readers_[vertex]) {
                if (unit_of_[reader] != kNone) {
                    ++waiting_[reader];
                    bundles[unit_of_[reader]].waiting += unit_of_[reader] != unit_of_[vertex] ? 1 : 0;
                }
            }
        }
        return bundles;
    }

    /// Bundles that can now be taken whole join `whole`.
    void release_readers(Vertex vertex, std::uint32_t bundle, std::vector<Bundle>& bundles,
                         std::vector<std::uint32_t>& whole) {
        for (const Vertex reader : readers_[vertex]) {
            const std::uint32_t next = unit_of_[reader];
            if (next != kNone && --waiting_[reader] == 0) {
                bundles[next].ready.push_back(reader);
            }
            if (next != kNone && next != bundle && --bundles[next].waiting == 0) {
                whole.push_back(next);
            }
        }
    }

    /// Takes every vertex of the bundle whose inputs are ready.
    std::vector<Vertex> take(std::uint32_t bundle, std::vector<Bundle>& bundles, std::vector<std::uint32_t>& whole) {
        std::vector<Vertex> run;
        while (!bundles[bundle].ready.empty()) {
            const Vertex vertex = bundles[bundle].ready.back();
            bundles[bundle].ready.pop_back();
            if (unit_of_[vertex] != kNone) {
                unit_of_[vertex] = kNone;
                run.push_back(vertex);
                release_readers(vertex, bundle, bundles, whole);
            }
        }
        return run;
    }

    bool is_exit(Vertex vertex) const {
        const auto is_elsewhere = [&](Vertex reader) {
            return unit_of_[reader] != kNone && unit_of_[reader] != unit_of_[vertex];
        };
        return unit_of_[vertex] != kNone && std::ranges::any_of(readers_[vertex], is_elsewhere);
    }

    /// Takes the first exit that is left with what it needs, all of which lies in its own bundle.
    std::vector<Vertex> take_exit(Vertex exit, std::vector<Bundle>& bundles, std::vector<std::uint32_t>& whole) {
        const std::uint32_t bundle = std::exchange(unit_of_[exit], kNone);
        std::vector<Vertex> run{exit};
        for (std::size_t at = 0; at < run.size(); ++at) {
            for (const Vertex source : dag_.sources[run[at]]) {
                if (std::exchange(unit_of_[source], kNone) != kNone) {
                    run.push_back(source);
                }
            }
        }
        for (const Vertex vertex : run) {
            waiting_[vertex] = 0;
            release_readers(vertex, bundle, bundles, whole);
        }
        return run;
    }

    /// Cuts the vertices into runs of one child scope, in an order in which they could be computed.
    std::vector<std::vector<Vertex>> runs_of(const std::vector<Vertex>& vertices, std::uint32_t depth) {
        std::vector<Bundle> bundles = make_bundles(vertices, depth);
        std::vector<std::uint32_t> whole;
        for (std::uint32_t bundle = 0; bundle < bundles.size(); ++bundle) {
            if (bundles[bundle].waiting == 0) {
                whole.push_back(bundle);
            }
        }
        std::vector<std::vector<Vertex>> runs;
        std::size_t taken = 0;
        std::uint32_t last_bundle = kNone;
        auto exit = vertices.begin();
        for (const Vertex first_left : vertices) {
            while (unit_of_[first_left] != kNone) {
                std::uint32_t bundle = unit_of_[first_left];
                std::vector<Vertex> run;
                if (taken < whole.size()) {
                    bundle = whole[taken];
                    ++taken;
                    run = take(bundle, bundles, whole);
                } else if (tear_ == Tear::AllThatIsReady) {
                    run = take(bundle, bundles, whole);
                } else {
                    exit = std::find_if(exit, vertices.end(), [&](Vertex vertex) { return is_exit(vertex); });
                    bundle = unit_of_[*exit];
                    run = take_exit(*exit, bundles, whole);
                }
                runs.resize(runs.size() + (bundle == last_bundle ? 0 : 1));
                runs.back().insert(runs.back().end(), run.begin(), run.end());
                last_bundle = bundle;
            }
        }
        std::ranges::for_each(runs, std::ranges::sort);
        return runs;
    }

    void divide(const std::vector<Vertex>& vertices, std::uint32_t depth, std::uint32_t parent) {
        for (const std::vector<Vertex>& run : runs_of(vertices, depth)) {
            if (run.size() == 1) {
                result_.group_of[run[0]] = parent;
                result_.order.push_back(run[0]);
            } else if (run.size() > 1) {
                const ScopeId scope = common_scope(run);
                result_.groups.push_back({tree_.path_below(scope, depth), parent, scope});
                divide(run, tree_.depth(scope), static_cast<std::uint32_t>(result_.groups.size() - 1));
            }
        }
    }

    const ScopeTree& tree_;
    const Dag& dag_;
    std::vector<std::vector<Vertex>> readers_;
    const std::vector<ScopeId>& scope_;
    Tear tear_;
    std::vector<std::uint32_t> unit_of_;  ///< the bundle; kNone for vertices that are not being divided
    std::vector<std::uint32_t> waiting_;
    NameScopes result_;
};

}  // namespace

void inherit_scopes(const ScopeTree& tree, const Dag& dag, std::vector<ScopeId>& scope_of) {
    std::vector<ScopeId> before = scope_of;
    for (Vertex vertex = 0; vertex < dag.size(); ++vertex) {
        Vertex last = kNone;
        for (const Vertex source : dag.sources[vertex]) {
            if (before[source] != kNone && (last == kNone || source > last)) {
                last = source;
            }
        }
        if (before[vertex] == kNone && last != kNone) {
            before[vertex] = before[last];
        }
    }
    std::vector<ScopeId> after(dag.size(), kNone);
    for (Vertex vertex = dag.size(); vertex-- > 0;) {
        if (scope_of[vertex] == kNone) {
            scope_of[vertex] = after[vertex] == kNone ? 0 : tree.common(before[vertex], after[vertex]);
        }
        for (const Vertex source : dag.sources[vertex]) {
            after[source] = tree.common(after[source], scope_of[vertex]);
        }
    }
}

NameScopes group_by_scope(const ScopeTree& tree, const Dag& dag, const std::vector<ScopeId>& scope_of, Tear tear) {
    return Grouper(tree, dag, scope_of, tear).run();
}

NameScopes group_by_name_scope(const Graph& graph) {
    if (std::ranges::all_of(graph.nodes, [](const Node& node) { return node.scope.empty(); })) {
        return {.group_of = std::vector<std::uint32_t>(graph.nodes.size(), kNone)};
    }
    ScopeTree tree;
    Dag dag;
    std::vector<ScopeId> scope_of;
    for (const Node& node : graph.nodes) {
        scope_of.push_back(node.scope.empty() ? kNone : tree.add(node.scope));
        std::vector<Vertex>& sources = dag.sources.emplace_back();
        for (const ValueId input : node.inputs) {
            if (graph.producer(input) != nullptr) {
                sources.push_back(graph.values[input].producer);
            }
        }
    }
    inherit_scopes(tree, dag, scope_of);
    return group_by_scope(tree, dag, scope_of, Tear::AllThatIsReady);
}

}  // namespace opscope::outline
