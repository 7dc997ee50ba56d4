#pragma once

#include <map>
#include <string>
#include <tuple>

#include "formats/onnx/protos.h"
#include "formats/onnx/tensor.h"
#include "formats/trace_table.h"
#include "graph/expansion.h"

namespace opscope::onnx {

/// Turns a model's graph, its subgraphs and the functions that they call into Model::graphs.
class GraphReader {
public:
    GraphReader(const ModelProto& proto, TensorReader& tensors, Model& model, const Limits& limits,
                Expansion& expansion);

    void read_top();

private:
    /// What a function's call settles for the nodes of its body.
    struct Context {
        const Opsets* opsets;
        std::map<std::string_view, AttributeProto> attributes;
        Views absent_inputs;
        std::int64_t depth = 0;
    };

    /// A graph whose last inputs are the values of these names from the graphs around it.
    struct Closure {
        Graph graph;
        Views captures;
    };

    struct PendingNode {
        Node node;
        Views inputs;
        Views outputs;
    };

    class Assembly;

    Closure read_graph(const GraphProto& proto, const Context& context);
    PendingNode read_node(std::string_view bytes, const Context& context);
    void add_subgraph(PendingNode& pending, std::string_view name, std::string_view bytes, Context context);
    GraphId call(const FunctionProto& function, const NodeProto& caller, const Context& context);
    Attribute read_attribute(std::string_view bytes);
    GraphId store(Graph graph);

    const ModelProto& proto_;
    TensorReader& tensors_;
    Model& model_;
    const Limits& limits_;
    Expansion& expansion_;
    TraceTable traces_;
    std::int64_t nodes_read_ = 0;
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const FunctionProto*> functions_;
    std::map<std::pair<const FunctionProto*, std::string>, GraphId> calls_;
};

}  // namespace opscope::onnx
