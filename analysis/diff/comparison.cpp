#include <algorithm>

#include "analysis/diff.h"
#include "analysis/diff/graph_match.h"
#include "graph/scope.h"
#include "graph/statistical_model.h"

namespace opscope {
namespace {

class Merger {
public:
    Merger(const Model& old_model, const Model& new_model, const Diff& diff)
        : old_(old_model), new_(new_model), merged_(new_model) {
        merged_.recorded_profile = nullptr;
        merged_.traces.insert(merged_.traces.end(), old_.traces.begin(), old_.traces.end());
        imported_.resize(old_.graphs.size(), kNone);
        for (const NodeChange& change : diff.changes) {
            changes_[change.new_node] = &change;
        }
    }

    Comparison merge(const GraphMatch& match) {
        Graph top = merge_graph(match, Scope(old_), Scope(new_), {}, 0);
        merged_.graphs[0] = std::move(top);
        merge_variables();
        std::ranges::sort(marks_, {}, &ChangeMark::node);
        return {std::make_shared<const Model>(std::move(merged_)), std::move(marks_)};
    }

private:
    TraceId old_trace(TraceId trace) const {
        return trace == kNone ? kNone : trace + static_cast<TraceId>(new_.traces.size());
    }

    void merge_variables() {
        if (!old_.statistical || !new_.statistical) {
            return;
        }
        StatisticalModel both = *new_.statistical;
        for (const ModelVariable& variable : old_.statistical->variables) {
            if (new_.statistical->find(variable.name) == nullptr) {
                both.variables.push_back(variable);
                both.variables.back().trace = old_trace(variable.trace);
            }
        }
        merged_.statistical = std::make_shared<const StatisticalModel>(std::move(both));
    }

    GraphId store(Graph graph) {
        merged_.graphs.push_back(std::move(graph));
        return static_cast<GraphId>(merged_.graphs.size() - 1);
    }

    void adopt(Node& node) {
        node.trace = old_trace(node.trace);
        for (Body& body : node.bodies) {
            if (imported_[body.graph] == kNone) {
                Graph graph = old_.graphs[body.graph];
                std::ranges::for_each(graph.nodes, [&](Node& inner) { adopt(inner); });
                std::ranges::for_each(graph.values, [&](Value& value) { value.trace = old_trace(value.trace); });
                imported_[body.graph] = store(std::move(graph));
            }
            body.graph = imported_[body.graph];
        }
    }

    /// For each old value, the new one that it became, or kNone.
    static std::vector<ValueId> carry_over(const Graph& before, const Graph& after, const GraphMatch& match) {
        std::vector<ValueId> ids = vertices_of_values(before);
        for (ValueId id = 0; id < ids.size(); ++id) {
            const Skeleton::Vertex partner = ids[id] == kNone ? kNone : match.partners[0][ids[id]];
            const std::uint32_t output = before.values[id].output_index;
            if (partner == kNone || partner >= after.nodes.size()) {
                ids[id] = partner == kNone ? kNone : after.inputs[partner - after.nodes.size()];
            } else {
                ids[id] = output < after.nodes[partner].outputs.size() ? after.nodes[partner].outputs[output] : kNone;
            }
        }
        return ids;
    }

    void put_back(const Graph& before, NodeIndex index, std::vector<ValueId>& ids, Graph& graph) {
        Node node = before.nodes[index];
        adopt(node);
        for (ValueId& input : node.inputs) {
            if (input != kNone && ids[input] == kNone) {
                // As a constant, a value that is gone leaves the graph's inputs as they are.
                const Value& gone = before.values[input];
                ids[input] = graph.add_leaf({ValueKind::Constant, gone.name, gone.type, gone.data, gone.literal});
            }
            input = input == kNone ? kNone : ids[input];
        }
        node.outputs.clear();
        graph.nodes.push_back(std::move(node));
        for (const ValueId output : before.nodes[index].outputs) {
            if (output == kNone) {
                graph.nodes.back().outputs.push_back(kNone);
            } else {
                ids[output] = graph.add_result(before.values[output].type, before.values[output].name);
            }
        }
    }

    /// `owner` and `first` give the merged path of the graph's first node.
    Graph merge_graph(const GraphMatch& match, const Scope& before, const Scope& after, const NodePath& owner,
                      std::uint32_t first) {
        Graph graph = after.graph();
        for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
            const NodePath path = child_path(owner, first + index);
            if (const auto change = changes_.find(after.path(index)); change != changes_.end()) {
                marks_.push_back({path, change->second->kind,
                                  differences_text(change->second->differences, &Difference::brief),
                                  change->second->is_consequence});
            }
            std::uint32_t inner_first = 0;
            for (std::size_t body = 0; body < graph.nodes[index].bodies.size(); ++body) {
                GraphId& id = graph.nodes[index].bodies[body].graph;
                if (const auto inner = match.bodies.find({index, body}); inner != match.bodies.end()) {
                    id = store(merge_graph(inner->second, before.enter(match.partners[1][index], body),
                                           after.enter(index, body), path, inner_first));
                }
                inner_first += static_cast<std::uint32_t>(merged_.graphs[id].nodes.size());
            }
        }
        std::vector<ValueId> ids = carry_over(before.graph(), after.graph(), match);
        for (NodeIndex index = 0; index < before.graph().nodes.size(); ++index) {
            if (match.partners[0][index] == kNone) {
                marks_.push_back(
                    {child_path(owner, first + static_cast<std::uint32_t>(graph.nodes.size())), ChangeKind::Removed});
                put_back(before.graph(), index, ids, graph);
            }
        }
        return graph;
    }

    const Model& old_;
    const Model& new_;
    Model merged_;
    std::vector<GraphId> imported_;
    std::map<NodePath, const NodeChange*> changes_;
    std::vector<ChangeMark> marks_;
};

}  // namespace

NodePath merged_path(const Model& new_model, const Model& merged, const NodePath& new_node) {
    const NodeRef node = find_node(new_model, new_node).value();
    if (node.scope.body() == nullptr) {
        return new_node;
    }
    const NodeRef outer = find_node(merged, merged_path(new_model, merged, node.scope.owner())).value();
    const Body* first = find_node(new_model, node.scope.owner()).value().node().bodies.data();
    return outer.scope.enter(outer.index, static_cast<std::size_t>(node.scope.body() - first)).path(node.index);
}

Comparison comparison(const Model& old_model, const Model& new_model, const Diff& diff) {
    return Merger(old_model, new_model, diff).merge(*diff.match);
}

}  // namespace opscope
