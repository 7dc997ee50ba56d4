#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opscope::testing {

/// Builds an ONNX model whose nodes are named as PyTorch's exporter names them. Activations are float32[batch,8].
class Network {
public:
    /// The scope of the nodes that follow.
    std::string scope;
    /// Without it, nodes have no names and no scopes.
    bool has_names = true;

    ValueId input(const std::string& name);
    /// Its name is the scope's, with dots, and then `name`.
    ValueId weight(const std::string& name, std::vector<std::int64_t> shape, DType dtype = DType::Float32);
    ValueId scalar(double value);
    /// `module` is below the scope, and may be empty.
    ValueId op(const std::string& module, const std::string& name, std::vector<ValueId> inputs,
               DType dtype = DType::Float32);
    /// A MatMul with a weight of 8 by 8.
    ValueId linear(const std::string& module, ValueId value);
    void output(ValueId value, const std::string& name);

    Model model() const { return {.family = Family::Onnx, .graphs = {graph_}}; }

private:
    Graph graph_;
};

/// Layers "encoder/layer.N" of an `attention` and an `mlp`, with four weights of 8 by 8. All read one mask, and
/// each has an input "past.N" and an output "present.N". `activation` gives the op of each layer's mlp.
Model transformer(int layers, bool has_names = true, const std::function<std::string(int)>& activation = {});

/// Any ops, wired at random, in tangled scopes, with weights, shape arithmetic and quantisers.
Model random_network(std::minstd_rand& random, int nodes);

/// The same graph with its nodes in another order of computing.
Model reordered(Model model, std::minstd_rand& random);

}  // namespace opscope::testing
