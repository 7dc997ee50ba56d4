#include "analysis/outline/node_scopes.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/outline/name_scopes.h"
#include "analysis/outline/numbered_names.h"
#include "dialects/dialect.h"

namespace opscope::outline {
namespace {

constexpr std::size_t kMostLiftedNodes = 12;
constexpr std::int64_t kSmallestHalf = 3;
constexpr std::int64_t kSmallestFunction = 3;
constexpr std::string_view kBackward = "backward";
constexpr std::size_t kDeepestCall = 20;

/// Exporters compute once what every layer computes alike, and leave it in the first. Lifted out of there, it no
/// longer sets that layer apart.
class Lifter {
public:
    Lifter(const Graph& graph, const Roles& roles, NodeScopes& scopes)
        : graph_(graph), roles_(roles), tree_(scopes.tree), scope_(scopes.of_vertex) {}

    void run() {
        for (ScopeId scope = 0; scope < tree_.size(); ++scope) {
            stems_.push_back(name_stem(tree_.name(scope)));
        }
        const std::vector<std::vector<Vertex>> readers = roles_.dag.readers();
        for (Vertex vertex = 0; vertex < roles_.dag.size(); ++vertex) {
            const ScopeId layer = layer_that_shares(vertex, readers[vertex]);
            const auto is_inside = [&](Vertex reader) { return lies_in(reader, layer); };
            if (layer != kNone && std::ranges::any_of(readers[vertex], is_inside)) {
                lift(vertex, layer);
            }
        }
    }

private:
    bool lies_in(Vertex vertex, ScopeId scope) const {
        return tree_.ancestor(scope_[vertex], tree_.depth(scope)) == scope;
    }

    /// The scope around the vertex that has a sibling of the same stem among the readers, or kNone.
    ScopeId layer_that_shares(Vertex vertex, const std::vector<Vertex>& readers) const {
        for (const Vertex reader : readers) {
            const ScopeId common = tree_.common(scope_[vertex], scope_[reader]);
            const ScopeId own = tree_.ancestor(scope_[vertex], tree_.depth(common) + 1);
            const ScopeId other = tree_.ancestor(scope_[reader], tree_.depth(common) + 1);
            if (own != common && other != common && stems_[own] == stems_[other]) {
                return own;
            }
        }
        return kNone;
    }

    /// Does nothing if the layer's own weights go into the vertex.
    void lift(Vertex vertex, ScopeId layer) {
        std::vector<Vertex> cone{vertex};
        for (std::size_t at = 0; at < cone.size(); ++at) {
            const Node& node = graph_.nodes[roles_.main_nodes[cone[at]]];
            const auto is_weight = [&](ValueId input) { return roles_.is_weight(graph_, input); };
            if (cone.size() > kMostLiftedNodes || std::ranges::any_of(node.inputs, is_weight)) {
                return;
            }
            for (const Vertex source : roles_.dag.sources[cone[at]]) {
                if (cone.size() <= kMostLiftedNodes && lies_in(source, layer) &&
                    std::ranges::count(cone, source) == 0) {
                    cone.push_back(source);
                }
            }
        }
        for (const Vertex member : cone) {
            scope_[member] = tree_.parent(layer);
        }
    }

    const Graph& graph_;
    const Roles& roles_;
    const ScopeTree& tree_;
    std::vector<ScopeId>& scope_;
    std::vector<std::string> stems_;  ///< by scope
};

/// PyTorch calls the second use of the module "attention" "attention_1", but leaves the scopes around it as they are.
ScopeId module_of_call(const ScopeTree& tree, ScopeId scope) {
    const std::string_view name = tree.name(scope);
    const std::size_t mark = name.find_last_not_of("0123456789");
    if (mark == std::string_view::npos || mark + 1 == name.size() || name[mark] != '_') {
        return scope;
    }
    return tree.find(tree.parent(scope), name.substr(0, mark)).value_or(scope);
}

/// A node with no scope that reads from a scope and is read by it lies inside it, whatever else it reads.
void join_enclosing_scopes(const Dag& dag, const std::vector<std::vector<Vertex>>& readers, NodeScopes& scopes) {
    std::vector<ScopeId>& scope_of = scopes.of_vertex;
    for (Vertex vertex = dag.size(); vertex-- > 0;) {
        if (scope_of[vertex] != kNone) {
            continue;
        }
        ScopeId after = kNone;
        for (const Vertex reader : readers[vertex]) {
            after = scopes.tree.common(after, scope_of[reader]);
        }
        ScopeId deepest = 0;
        for (const Vertex source : after == kNone ? std::span<const Vertex>() : dag.sources[vertex]) {
            const ScopeId shared = scope_of[source] == kNone ? 0 : scopes.tree.common(after, scope_of[source]);
            deepest = scopes.tree.depth(shared) > scopes.tree.depth(deepest) ? shared : deepest;
        }
        scope_of[vertex] = deepest == 0 ? kNone : deepest;
    }
}

void take_recorded_scopes(const Scope& scope, const Roles& roles, NodeScopes& scopes) {
    const bool records_modules = dialect_of(scope.model()).records_modules;
    for (const NodeIndex index : roles.main_nodes) {
        const Node& node = scope.node(index);
        // PyTorch calls a node of the outermost module "/Add".
        const bool is_placed = !node.scope.empty() || node.name.starts_with('/') || records_modules;
        scopes.of_vertex.push_back(is_placed ? scopes.tree.add(node.scope) : kNone);
    }
    for (Vertex vertex = 0; vertex < roles.dag.size(); ++vertex) {
        if (scope.node(roles.main_nodes[vertex]).name.starts_with('/')) {
            scopes.of_vertex[vertex] = module_of_call(scopes.tree, scopes.of_vertex[vertex]);
        }
    }
    const std::vector<std::vector<Vertex>> readers = roles.dag.readers();
    join_enclosing_scopes(roles.dag, readers, scopes);
    inherit_scopes(scopes.tree, roles.dag, scopes.of_vertex);

    // A quantiser is named after the value that it takes, but belongs to the layer that reads it.
    for (Vertex vertex = 0; vertex < roles.dag.size(); ++vertex) {
        if (definition_of(scope, scope.node(roles.main_nodes[vertex])).has(Trait::Quantizes) &&
            !readers[vertex].empty()) {
            ScopeId common = kNone;
            for (const Vertex reader : readers[vertex]) {
                common = scopes.tree.common(common, scopes.of_vertex[reader]);
            }
            scopes.of_vertex[vertex] = common;
        }
    }
    Lifter(scope.graph(), roles, scopes).run();
}

/// The outputs that a training step or a gradient starts from; none for any other graph.
std::span<const ValueId> forward_outputs(const Graph& graph) {
    const std::span<const ValueId> outputs = graph.outputs;
    const auto is_learnt = [&](const Update& update) { return is_float(graph.values[update.shared].type.dtype); };
    if (std::ranges::any_of(graph.updates, is_learnt)) {
        return outputs.first(outputs.size() - graph.updates.size());
    }
    if (outputs.size() < 2 || graph.values[outputs[0]].type.rank() != 0 ||
        !is_float(graph.values[outputs[0]].type.dtype)) {
        return {};
    }
    std::multiset<int> input_ranks;
    for (const ValueId input : graph.inputs) {
        if (is_float(graph.values[input].type.dtype)) {
            input_ranks.insert(graph.values[input].type.rank());
        }
    }
    // Each further output must be fit to be the gradient of an input of its own.
    for (const ValueId output : outputs.subspan(1)) {
        const auto input = input_ranks.find(graph.values[output].type.rank());
        if (input == input_ranks.end() || !is_float(graph.values[output].type.dtype)) {
            return {};
        }
        input_ranks.erase(input);
    }
    return outputs.first(1);
}

/// By vertex: "forward", "backward", or the root for all.
std::vector<ScopeId> halves(const Scope& scope, const Roles& roles, ScopeTree& tree) {
    const Graph& graph = scope.graph();
    std::vector<bool> is_forward(roles.dag.size());
    for (const ValueId output : scope.body() == nullptr ? forward_outputs(graph) : std::span<const ValueId>()) {
        const NodeIndex maker = graph.values[roles.data_source(graph, output)].producer;
        if (maker != kNone && roles.is_main(maker)) {
            is_forward[roles.vertex_of[maker]] = true;
        }
    }
    for (Vertex vertex = roles.dag.size(); vertex-- > 0;) {
        for (const Vertex source : roles.dag.sources[vertex]) {
            is_forward[source] = is_forward[source] || is_forward[vertex];
        }
    }
    std::vector<ScopeId> scope_of(roles.dag.size());
    const std::int64_t forward = std::count(is_forward.begin(), is_forward.end(), true);
    // Where fusing has put most of the gradient into the nodes of the first output, there are no halves.
    if (forward >= kSmallestHalf && std::ssize(is_forward) - forward >= std::max(kSmallestHalf, forward / 2)) {
        for (Vertex vertex = 0; vertex < roles.dag.size(); ++vertex) {
            scope_of[vertex] = tree.child(0, is_forward[vertex] ? "forward" : kBackward);
        }
    }
    return scope_of;
}

/// The user's functions on a stack, outermost first.
std::vector<std::string_view> user_functions(const Trace& trace) {
    std::vector<std::string_view> names;
    for (const Frame& frame : trace) {
        if (!is_library_frame(frame) && !frame.function.empty() && !frame.function.starts_with('<')) {
            names.push_back(frame.function);
        }
    }
    return names;
}

/// By trace; kNone for one with no function of the user's. Frameworks keep only the innermost few frames of a stack,
/// so the callers that one lacks are taken from the others.
std::vector<ScopeId> call_paths(const Model& model, ScopeTree& calls) {
    std::map<std::string_view, std::string_view> caller_of;
    for (const Trace& trace : model.traces) {
        const std::vector<std::string_view> names = user_functions(trace);
        for (std::size_t at = 1; at < names.size(); ++at) {
            caller_of.try_emplace(names[at], names[at - 1]);
        }
    }
    std::vector<ScopeId> paths;
    for (const Trace& trace : model.traces) {
        std::vector<std::string_view> names = user_functions(trace);
        while (!names.empty() && names.size() < kDeepestCall && caller_of.contains(names.front()) &&
               std::ranges::count(names, caller_of.at(names.front())) == 0) {
            names.insert(names.begin(), caller_of.at(names.front()));
        }
        ScopeId path = 0;
        for (const std::string_view name : names) {
            path = calls.child(path, name);
        }
        paths.push_back(names.empty() ? kNone : path);
    }
    return paths;
}

/// The outermost function on the way to most of the nodes that makes nodes itself. Those above it are only drivers.
ScopeId model_function(const ScopeTree& calls, const std::vector<ScopeId>& call_of) {
    std::vector<std::int64_t> own(calls.size());
    for (const ScopeId call : call_of) {
        if (call != kNone) {
            ++own[call];
        }
    }
    std::vector<std::int64_t> all = own;
    for (ScopeId call = calls.size(); call-- > 1;) {
        all[calls.parent(call)] += all[call];
    }
    ScopeId found = 0;
    for (ScopeId call = 1; call < calls.size() && own[found] < 2; ++call) {
        if (calls.parent(call) == found && 4 * all[call] > 3 * all[found]) {
            found = call;
        }
    }
    return found;
}

void add_source_functions(const Scope& scope, const Roles& roles, NodeScopes& scopes) {
    if (scope.body() != nullptr || scope.model().traces.empty()) {
        return;
    }
    ScopeTree calls;
    const std::vector<ScopeId> of_trace = call_paths(scope.model(), calls);
    std::vector<ScopeId> call_of;
    for (const NodeIndex index : roles.main_nodes) {
        const TraceId trace = scope.node(index).trace;
        call_of.push_back(trace == kNone ? kNone : of_trace[trace]);
    }
    const ScopeId top = model_function(calls, call_of);
    std::vector<std::int64_t> traced(calls.size());
    for (const ScopeId call : call_of) {
        for (ScopeId at = call == kNone ? 0 : call; at != 0; at = calls.parent(at)) {
            ++traced[at];
        }
    }
    inherit_scopes(calls, roles.dag, call_of);
    for (Vertex vertex = 0; vertex < roles.dag.size(); ++vertex) {
        // A gradient's stack is that of the call that asked for it.
        ScopeId call = scopes.tree.name(scopes.of_vertex[vertex]) == kBackward ? 0 : call_of[vertex];
        while (call != 0 && traced[call] < kSmallestFunction) {
            call = calls.parent(call);
        }
        const bool is_below = calls.ancestor(call, calls.depth(top)) == top;
        for (std::uint32_t depth = calls.depth(top) + 1; is_below && depth <= calls.depth(call); ++depth) {
            scopes.of_vertex[vertex] =
                scopes.tree.child(scopes.of_vertex[vertex], calls.name(calls.ancestor(call, depth)));
        }
    }
}

}  // namespace

NodeScopes find_node_scopes(const Scope& scope, const Roles& roles) {
    NodeScopes scopes;
    scopes.are_recorded =
        std::ranges::any_of(roles.main_nodes, [&](NodeIndex index) { return !scope.node(index).scope.empty(); });
    if (scopes.are_recorded) {
        take_recorded_scopes(scope, roles, scopes);
    } else {
        scopes.of_vertex = halves(scope, roles, scopes.tree);
        add_source_functions(scope, roles, scopes);
    }
    return scopes;
}

}  // namespace opscope::outline
