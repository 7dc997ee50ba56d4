#include "dialects/shapes/infer_types.h"

#include <map>
#include <unordered_map>

#include "base/hash.h"
#include "dialects/shapes/solver.h"

namespace opscope {
namespace {

using dialects::Fact;

/// An axis keeps what the file says where the solver has no words for it. A graph's outputs keep their names,
/// because users know them.
Type combined(const Type& declared, const Fact& fact, bool keeps_names) {
    Type type = dialects::type_of(fact);
    if (!type.shape && type.kind == declared.kind) {
        type.shape = declared.shape;
    }
    for (int axis = 0; type.rank() == declared.rank() && axis < type.rank(); ++axis) {
        Dim& dim = (*type.shape)[axis];
        const Dim& claimed = (*declared.shape)[axis];
        if (!dim.known() && (dim.symbol.empty() || (keeps_names && !claimed.symbol.empty()))) {
            dim = claimed;
        }
    }
    return type;
}

void write_types(Graph& graph, const std::vector<Fact>& facts, bool is_top) {
    std::vector<bool> is_output(graph.values.size());
    for (const ValueId output : graph.outputs) {
        is_output[output] = is_top;
    }
    for (ValueId id = 0; id < graph.values.size(); ++id) {
        Value& value = graph.values[id];
        if (value.kind == ValueKind::Constant) {
            continue;
        }
        if (value.type.dtype != facts[id].dtype) {
            value.claimed_dtype = value.type.dtype;
        }
        value.type = combined(value.type, facts[id], is_output[id]);
    }
}

std::uint64_t hash_of_types(const Graph& graph) {
    Hash hash;
    for (const Value& value : graph.values) {
        hash.add(to_string(value.type));
    }
    for (const Node& node : graph.nodes) {
        for (const Body& body : node.bodies) {
            hash.add(body.graph);
        }
    }
    return hash.value();
}

class TypeWriter {
public:
    TypeWriter(Model& model, Expansion& expansion) : model_(model), expansion_(expansion), graphs_(1) {}

    void run() {
        dialects::Solver solver(model_);
        solver.on_graph = [this](const Scope& scope, const std::vector<Fact>& facts) {
            if (scope.body() != nullptr) {
                add_instance(scope, facts);
            }
        };
        const std::vector<Fact> facts = solver.solve();
        Graph& top = model_.graphs[0];
        point_to_instances(top, top);
        write_types(top, facts, true);
        count(top);
        graphs_[0] = std::move(top);
        model_.graphs = std::move(graphs_);
    }

private:
    void add_instance(const Scope& scope, const std::vector<Fact>& facts) {
        Graph graph = scope.graph();
        point_to_instances(scope.graph(), graph);
        write_types(graph, facts, false);
        const auto [instance, is_new] =
            instances_.emplace(std::pair(scope.graph_id(), hash_of_types(graph)), graphs_.size());
        if (is_new) {
            count(graph);
            graphs_.push_back(std::move(graph));
        }
        latest_[scope.body()] = instance->second;
    }

    void point_to_instances(const Graph& source, Graph& copy) const {
        for (NodeIndex index = 0; index < source.nodes.size(); ++index) {
            const std::vector<Body>& bodies = source.nodes[index].bodies;
            for (std::size_t body = 0; body < bodies.size(); ++body) {
                copy.nodes[index].bodies[body].graph = latest_.at(&bodies[body]);
            }
        }
    }

    void count(const Graph& graph) {
        for (const Value& value : graph.values) {
            expansion_.add(value);
        }
        for (const Node& node : graph.nodes) {
            expansion_.add(node);
        }
    }

    Model& model_;
    Expansion& expansion_;
    std::vector<Graph> graphs_;
    std::map<std::pair<GraphId, std::uint64_t>, GraphId> instances_;
    std::unordered_map<const Body*, GraphId> latest_;
};

}  // namespace

void infer_types(Model& model, Expansion& expansion) {
    TypeWriter(model, expansion).run();
}

std::optional<std::vector<Type>> implied_types(const Model& model, const Graph& graph, const Node& node,
                                               std::size_t result_count, Expansion& expansion) {
    std::vector<Fact> facts;
    for (const ValueId input : node.inputs) {
        expansion.add(graph.values[input].type);
        facts.push_back(dialects::fact_of(graph.values[input].type));
    }
    std::vector<const Fact*> inputs;
    for (const Fact& fact : facts) {
        inputs.push_back(&fact);
    }
    dialects::Inference inference(model, graph, node, std::move(inputs), result_count, nullptr);
    inference.run();
    std::vector<Type> types;
    for (const Fact& result : inference.results) {
        const bool is_array = result.kind == TypeKind::Tensor || result.kind == TypeKind::Scalar;
        if (is_array && result.dtype == DType::Unknown && !inference.definition.has(Trait::Call)) {
            return std::nullopt;
        }
        expansion.add(types.emplace_back(dialects::type_of(result)));
    }
    return types;
}

}  // namespace opscope
