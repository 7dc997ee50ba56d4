#include "tests/support/networks.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace opscope::testing {
namespace {

Type activation_type(DType dtype) {
    return {dtype, std::vector<Dim>{{-1, "batch"}, {8}}};
}

}  // namespace

ValueId Network::input(const std::string& name) {
    return graph_.add_input(name, activation_type(DType::Float32));
}

ValueId Network::weight(const std::string& name, std::vector<std::int64_t> shape, DType dtype) {
    const std::vector<double> ones(element_count(shape), 1);
    return graph_.add_constant(Array::of_reals(dtype, std::move(shape), ones),
                               replace_all(scope + "/" + name, "/", "."));
}

ValueId Network::scalar(double value) {
    return graph_.add_constant(Array::of_reals(DType::Float32, {}, std::array{value}));
}

ValueId Network::op(const std::string& module, const std::string& name, std::vector<ValueId> inputs, DType dtype) {
    Node node{.op = name, .opset = 17, .inputs = std::move(inputs)};
    if (has_names) {
        node.scope = module.empty() || scope.empty() ? scope + module : scope + "/" + module;
        node.name = (node.scope.empty() ? "/" : "/" + node.scope + "/") + name;
    }
    const Type type = name == "Shape" ? tensor_type(DType::Int64, {2}) : activation_type(dtype);
    return graph_.add_node(std::move(node), {type}).outputs[0];
}

ValueId Network::linear(const std::string& module, ValueId value) {
    return op(module, "MatMul", {value, weight(module + ".weight", {8, 8})});
}

void Network::output(ValueId value, const std::string& name) {
    graph_.values[value].name = name;
    graph_.outputs.push_back(value);
}

Model transformer(int layers, bool has_names, const std::function<std::string(int)>& activation) {
    Network net;
    net.has_names = has_names;
    ValueId hidden = net.linear("embed", net.input("tokens"));
    const ValueId mask = net.op("", "Mul", {net.op("", "Neg", {net.input("mask")}), net.scalar(1e4)});
    for (int layer = 0; layer < layers; ++layer) {
        const std::string number = std::to_string(layer);
        net.scope = "encoder/layer." + number;
        const ValueId key =
            net.op("attention", "Max", {net.linear("attention/key", hidden), net.input("past." + number)});
        net.output(net.op("attention", "Abs", {key}), "present." + number);
        const ValueId query = net.op("attention", "Reshape",
                                     {net.linear("attention/query", hidden), net.op("attention", "Shape", {hidden})});
        const ValueId scores = net.op("attention", "Add", {net.op("attention", "Mul", {query, key}), mask});
        hidden = net.op("", "Add", {hidden, net.op("attention", "Softmax", {scores})});
        const ValueId inner = net.op("mlp", activation ? activation(layer) : "Relu", {net.linear("mlp/up", hidden)});
        hidden = net.op("", "Add", {hidden, net.linear("mlp/down", inner)});
    }
    net.scope.clear();
    net.output(net.linear("head", hidden), "logits");
    return net.model();
}

Model random_network(std::minstd_rand& random, int nodes) {
    Network net;
    net.has_names = random() % 2 == 0;
    std::vector<ValueId> values;
    for (unsigned count = 1 + random() % 9; count > 0; --count) {
        values.push_back(net.input(std::string(1 + random() % 60, static_cast<char>('a' + count))));
    }
    const std::size_t reach = std::array<std::size_t, 3>{2, 10, 100'000}[random() % 3];
    const auto any = [&] { return values[values.size() - 1 - random() % std::min(reach, values.size())]; };
    for (int node = 0; node < nodes; ++node) {
        if (random() % 4 == 0) {
            net.scope = std::array{"a", "a/b.0", "a/b.1", "c/d/e", ""}[random() % 5];
        }
        const ValueId first = any();
        const ValueId second = any();
        switch (random() % 7) {
            case 0: values.push_back(net.linear("w" + std::to_string(node), first)); break;
            case 1: values.push_back(net.op("", "Reshape", {first, net.op("", "Shape", {second})})); break;
            case 2: {
                const ValueId small = net.op("", "QuantizeLinear", {first, net.scalar(0.5)}, DType::UInt8);
                values.push_back(net.op("", "DequantizeLinear", {small, net.scalar(0.5)}));
                break;
            }
            case 3: values.push_back(net.op("", random() % 2 == 0 ? "Relu" : "Identity", {first})); break;
            default: values.push_back(net.op("", random() % 2 == 0 ? "Add" : "Sub", {first, second}));
        }
        if (node + 1 == nodes || random() % 40 == 0) {
            net.output(values.back(), "result" + std::to_string(node));
        }
    }
    return net.model();
}

Model reordered(Model model, std::minstd_rand& random) {
    Graph& graph = model.graphs[0];
    std::vector<std::uint64_t> time_of;
    for (const Node& node : graph.nodes) {
        std::uint64_t start = 0;
        for (const ValueId input : node.inputs) {
            start = graph.producer(input) == nullptr ? start : std::max(start, time_of[graph.values[input].producer]);
        }
        time_of.push_back(start + 1 + random() % 100);
    }
    std::vector<NodeIndex> order(graph.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](NodeIndex node) { return time_of[node]; });
    const std::vector<Node> before = std::exchange(graph.nodes, {});
    for (const NodeIndex node : order) {
        graph.values[before[node].outputs[0]].producer = static_cast<NodeIndex>(graph.nodes.size());
        graph.nodes.push_back(before[node]);
    }
    return model;
}

}  // namespace opscope::testing
