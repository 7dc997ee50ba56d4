#include "analysis/patching.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/graph_editor.h"
#include "dialects/dialect.h"
#include "dialects/shapes/infer_types.h"
#include "graph/scope.h"

namespace opscope {
namespace {

std::set<GraphId> graphs_edited_by(const Patch& patch) {
    std::set<GraphId> graphs;
    for (const auto* edits : {&patch.retyped, &patch.made_in, &patch.accumulators}) {
        for (const auto& [place, dtype] : *edits) {
            graphs.insert(place.graph);
        }
    }
    for (const auto& [operand, dtype] : patch.read_in) {
        graphs.insert(operand.node.graph);
    }
    return graphs;
}

/// Inference numbers the inner graphs anew, and copies one that is now used with several types.
void trace_graphs(const Model& edited, GraphId source, const Model& inferred, GraphId id,
                  std::vector<GraphId>& sources) {
    if (std::exchange(sources[id], source) != kNone) {
        return;
    }
    const std::vector<Node>& nodes = inferred.graphs[id].nodes;
    for (NodeIndex index = 0; index < nodes.size(); ++index) {
        const std::vector<Body>& bodies = edited.graphs[source].nodes[index].bodies;
        for (std::size_t body = 0; body < bodies.size(); ++body) {
            trace_graphs(edited, bodies[body].graph, inferred, nodes[index].bodies[body].graph, sources);
        }
    }
}

/// A type that only followed from the old ones is no claim of the file. That of an output is.
void keep_claims(const Graph& edited, bool is_top, Graph& inferred) {
    const auto claim = [&](ValueId id, DType declared) {
        Value& value = inferred.values[id];
        value.claimed_dtype = declared != value.type.dtype ? declared : DType::Unknown;
    };
    for (ValueId id = 0; id < edited.values.size(); ++id) {
        claim(id, edited.values[id].claimed_dtype);
    }
    for (const ValueId output : is_top ? edited.outputs : std::vector<ValueId>()) {
        claim(output, declared_dtype(edited.values[output]));
    }
}

PatchedModel with_inferred_types(const PatchedModel& edited) {
    PatchedModel inferred{edited.model};
    Expansion unlimited(Limits{.unpacked_bytes = INT64_MAX / 2});
    infer_types(inferred.model, unlimited);
    std::vector<GraphId> sources(inferred.model.graphs.size(), kNone);
    trace_graphs(edited.model, 0, inferred.model, 0, sources);
    inferred.origins.resize(sources.size());
    for (GraphId id = 0; id < sources.size(); ++id) {
        if (sources[id] != kNone) {
            keep_claims(edited.model.graphs[sources[id]], id == 0, inferred.model.graphs[id]);
            inferred.origins[id] = edited.origins[sources[id]];
        }
    }
    return inferred;
}

}  // namespace

PatchedModel unpatched(Model model) {
    PatchedModel patched{std::move(model)};
    for (GraphId id = 0; id < patched.model.graphs.size(); ++id) {
        std::vector<NodeIndex> nodes(patched.model.graphs[id].nodes.size());
        std::iota(nodes.begin(), nodes.end(), 0);
        patched.origins.push_back({id, std::move(nodes)});
    }
    return patched;
}

void merge_patch(Patch& patch, const Patch& more) {
    patch.retyped.insert(more.retyped.begin(), more.retyped.end());
    patch.made_in.insert(more.made_in.begin(), more.made_in.end());
    patch.read_in.insert(more.read_in.begin(), more.read_in.end());
    patch.accumulators.insert(more.accumulators.begin(), more.accumulators.end());
    patch.is_exact = patch.is_exact && more.is_exact;
}

PatchedModel apply_patch(const PatchedModel& before, const Patch& patch) {
    PatchedModel after = before;
    after.model.recorded_profile = nullptr;  // it is by the old ids
    FreshNames names(before.model);
    for (const GraphId id : graphs_edited_by(patch)) {
        EditedGraph edited = edit_graph(before.model, id, patch, names);
        for (NodeIndex& origin : edited.origins) {
            origin = origin == kNone ? kNone : before.origins[id].nodes[origin];
        }
        after.model.graphs[id] = std::move(edited.graph);
        after.origins[id].nodes = std::move(edited.origins);
    }
    return dialect_of(after.model).records_types ? after : with_inferred_types(after);
}

std::optional<NodePath> original_path(const Model& original, const PatchedModel& patched, const NodePath& path) {
    std::optional<NodeRef> old_node;
    std::optional<NodeRef> new_node;
    NodePath start;
    for (const std::uint32_t number : path) {
        start.push_back(number);
        const std::optional<NodeRef> at = find_node(patched.model, start);
        const NodeIndex index = at ? patched.origins[at->scope.graph_id()].nodes[at->index] : kNone;
        if (index == kNone) {
            return std::nullopt;
        }
        Scope scope(original);
        if (old_node) {
            scope = old_node->scope.enter(old_node->index, at->scope.body() - new_node->node().bodies.data());
        }
        old_node = NodeRef{scope, index};
        new_node = at;
    }
    return old_node ? old_node->path() : NodePath();
}

}  // namespace opscope
