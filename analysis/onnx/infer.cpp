#include "analysis/onnx/infer.h"

#include <algorithm>
#include <map>

#include "analysis/onnx/inference.h"
#include "analysis/onnx/schema.h"
#include "base/error.h"
#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/op_names.h"

namespace opscope::onnx {
namespace {

/// Adds to a declared type whatever it leaves open.
void refine(Type& declared, const Type& inferred) {
    if (declared.dtype == DType::Unknown && declared.kind == TypeKind::Tensor) {
        declared.dtype = inferred.dtype;
        declared.kind = inferred.kind;
        declared.name = inferred.name;
    }
    if (!declared.shape && declared.kind == inferred.kind) {
        declared.shape = inferred.shape;
    }
    for (int axis = 0; declared.rank() == inferred.rank() && axis < declared.rank(); ++axis) {
        Dim& dim = (*declared.shape)[axis];
        const Dim& other = (*inferred.shape)[axis];
        dim = !dim.known() && (other.known() || dim.symbol.empty()) ? other : dim;
    }
}

/// What holds of a value that may be either.
Type common(Type first, const Type& second) {
    first.dtype = first.dtype == DType::Unknown ? second.dtype : first.dtype;
    if (first.rank() != second.rank()) {
        first.shape.reset();
    }
    for (int axis = 0; axis < first.rank(); ++axis) {
        (*first.shape)[axis] = (*first.shape)[axis] == (*second.shape)[axis] ? (*first.shape)[axis] : Dim();
    }
    return first;
}

template <class Step>
void attempt(Step step) {
    // The node is then wrong or its inputs unknown, and its results stay unknown.
    try {
        step();
    } catch (const std::bad_optional_access&) {  // NOLINT(bugprone-empty-catch)
    } catch (const std::out_of_range&) {         // NOLINT(bugprone-empty-catch)
    } catch (const InputError&) {                // NOLINT(bugprone-empty-catch)
    }
}

void infer_op(const Graph& graph, Inference& inference) {
    static const ShapeRules kRules = [] {
        ShapeRules rules;
        add_layout_rules(rules);
        add_math_rules(rules);
        return rules;
    }();
    const Node& node = inference.node;
    const Schema* schema = find_schema(node);
    if (schema == nullptr || inference.results.empty()) {
        return;
    }
    for (std::size_t output = 0; output < inference.results.size(); ++output) {
        inference.results[output].type.dtype = schema->result_dtype(graph, node, output);
    }
    attempt([&] { infer_special_types(inference); });
    if (const auto rule = kRules.find(node.op); rule != kRules.end()) {
        attempt([&] { rule->second(inference); });
    } else if (op_kind(graph, node) == OpKind::Elementwise) {
        attempt([&] { infer_elementwise(inference); });
    }
}

/// How a loop's inner values differ from its outer ones: by the axis of the steps.
struct LoopAxes {
    std::size_t states = 0;
    Dim steps;

    static std::int64_t axis(const Node& node, const char* attribute, std::size_t index) {
        const auto axes = node.attributes.integers(attribute);
        return index < axes.size() ? axes[index] : 0;
    }

    Fact enter(const Node& node, const Fact& outer, std::size_t position) {
        Fact inner{outer.type};
        const std::optional<Dims> shape = std::exchange(inner.type.shape, std::nullopt);  // a state's shape may change
        if (node.op == "SequenceMap") {
            inner.type.kind = TypeKind::Tensor;
        } else if (node.op == "Scan" && node.opset >= 9 && shape) {
            attempt([&] {
                Dims dims = *shape;
                if (position >= states) {
                    const auto scanned =
                        dims.begin() + front_axis(axis(node, "scan_input_axes", position - states), dims.size());
                    steps = *scanned;
                    dims.erase(scanned);
                }
                inner.type.shape = dims;
            });
        }
        return inner;
    }

    Fact leave(const Node& node, const Fact& inner, std::size_t position) const {
        Fact outer{inner.type};
        const std::optional<Dims> shape = std::exchange(outer.type.shape, std::nullopt);
        if (node.op == "SequenceMap") {
            outer.type.kind = TypeKind::Sequence;
        } else if (shape && position < states) {
            outer.type.shape = node.op == "Scan" && node.opset >= 9 ? shape : std::nullopt;
        } else if (shape && (node.op == "Loop" || node.opset >= 9)) {
            attempt([&] {
                Dims dims = *shape;
                dims.insert(
                    dims.begin() + front_axis(axis(node, "scan_output_axes", position - states), dims.size() + 1),
                    steps);
                outer.type.shape = dims;
            });
        }
        return outer;
    }
};

class Inferrer {
public:
    Inferrer(Model& model, Expansion& expansion) : model_(model), expansion_(expansion) {}

    void run() {
        inferred_.emplace_back();
        Graph top = std::move(model_.graphs[0]);
        infer_graph(top, {});
        inferred_[0] = std::move(top);
        model_.graphs = std::move(inferred_);
    }

private:
    struct Instance {
        GraphId graph = kNone;
        std::vector<Fact> outputs;
    };

    std::vector<Fact> infer_graph(Graph& graph, const std::vector<Fact>& given) {
        std::vector<Fact> facts(graph.values.size());
        for (std::size_t position = 0; position < given.size(); ++position) {
            facts[graph.inputs[position]] = given[position];
        }
        const auto settle = [&](ValueId id) {
            refine(graph.values[id].type, facts[id].type);
            facts[id].type = graph.values[id].type;
            expansion_.add(graph.values[id]);
            for (std::size_t at = 0; facts[id].contents && at < facts[id].contents->size(); ++at) {
                expansion_.add(sizeof(Element) + (*facts[id].contents)[at].symbol.size());
            }
        };
        for (ValueId id = 0; id < graph.values.size(); ++id) {
            const Value& value = graph.values[id];
            if (value.kind == ValueKind::Constant && value.data) {
                facts[id] = fact_of(value.data);
            }
            if (value.kind != ValueKind::Result) {
                settle(id);
            }
        }
        for (Node& node : graph.nodes) {
            expansion_.add(node);
            Inference inference{node, {}, std::vector<Fact>(node.outputs.size())};
            for (const ValueId input : node.inputs) {
                inference.inputs.push_back(input == kNone ? nullptr : &facts[input]);
            }
            infer_op(graph, inference);
            infer_bodies(node, inference);
            for (std::size_t position = 0; position < node.outputs.size(); ++position) {
                if (node.outputs[position] != kNone) {
                    facts[node.outputs[position]] = std::move(inference.results[position]);
                    settle(node.outputs[position]);
                }
            }
        }
        std::vector<Fact> outputs;
        for (const ValueId output : graph.outputs) {
            expansion_.add(outputs.emplace_back(facts[output]).type);
        }
        return outputs;
    }

    const Instance& instantiate(GraphId source, const std::vector<Fact>& given) {
        std::string signature;
        for (const Fact& fact : given) {
            signature += to_string(fact.type) + ";";
        }
        Instance& instance = instances_[{source, signature}];
        if (instance.graph == kNone) {
            Graph graph = model_.graphs[source];
            instance.outputs = infer_graph(graph, given);
            instance.graph = static_cast<GraphId>(inferred_.size());
            inferred_.push_back(std::move(graph));
        }
        return instance;
    }

    static LoopAxes loop_axes(const Node& node) {
        std::int64_t others = 2;
        attempt([&] { others = node.op == "Loop" ? 2 : node.attributes.integer("num_scan_inputs", 0); });
        const std::int64_t given = std::ssize(node.explicit_inputs());
        return {static_cast<std::size_t>(given - std::clamp<std::int64_t>(others, 0, given))};
    }

    void infer_bodies(Node& node, Inference& inference) {
        for (std::size_t index = 0; index < node.bodies.size(); ++index) {
            Body& body = node.bodies[index];
            const Binding binding = bind(model_, node, index);
            const bool loops = body.kind == BodyKind::Loop;
            LoopAxes axes = loop_axes(node);
            std::vector<Fact> given(binding.input_from.size());
            for (std::size_t position = 0; position < given.size(); ++position) {
                if (const std::uint32_t from = binding.input_from[position]; from != kNone) {
                    const Fact& outer = *inference.inputs[from];
                    expansion_.add(outer.type);
                    const bool is_captured = position >= given.size() - body.captures;
                    // Calls share an instance by their types, so contents must not reach it.
                    given[position] = body.kind == BodyKind::Call ? Fact{outer.type}
                                      : loops && !is_captured     ? axes.enter(node, outer, position)
                                                                  : outer;
                } else if (node.op == "Loop" && position < 2) {
                    given[position].type.dtype = position == 0 ? DType::Int64 : DType::Bool;
                }
            }
            const Instance& instance = instantiate(body.graph, given);
            body.graph = instance.graph;
            for (std::size_t position = 0; position < instance.outputs.size(); ++position) {
                if (const std::uint32_t to = binding.output_to[position]; to != kNone) {
                    const Fact& inner = instance.outputs[position];
                    Fact& result = inference.results[to];
                    if (loops) {
                        result = axes.leave(node, inner, to);
                        if (node.op == "Loop" && to < axes.states && inference.has(to + 2)) {
                            // With no steps the result is the initial value, and otherwise what the body gives.
                            result.type.shape = common(inner.type, inference.fact(to + 2).type).shape;
                        }
                    } else if (body.kind == BodyKind::Call || node.op == "If") {
                        result = index == 0 ? inner : Fact{common(result.type, inner.type)};
                    }
                }
            }
        }
    }

    Model& model_;
    Expansion& expansion_;
    std::vector<Graph> inferred_;
    std::map<std::pair<GraphId, std::string>, Instance> instances_;
};

}  // namespace

void infer_types(Model& model, Expansion& expansion) {
    Inferrer(model, expansion).run();
}

}  // namespace opscope::onnx
