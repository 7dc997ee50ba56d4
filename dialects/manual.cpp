#include "dialects/manual.h"

#include <algorithm>

#include "base/text.h"

namespace opscope {
namespace {

/// Turns "inputs inputs" into "inputs[0] inputs[1]".
void number_runs(std::vector<std::string>& names) {
    for (auto first = names.begin(); first != names.end();) {
        const auto end = std::find_if(first, names.end(), [&](const std::string& name) { return name != *first; });
        const bool is_list = end - first > 1 && !first->empty();
        for (auto at = first; is_list && at != end; ++at) {
            *at += "[" + std::to_string(at - first) + "]";
        }
        first = end;
    }
}

}  // namespace

const Manual& manual_of(const Model& model) {
    switch (model.family) {
        case Family::Onnx: return dialects::onnx::kManual;
        case Family::Torch: return dialects::torch::kManual;
        case Family::Theano: break;
    }
    return dialects::theano::kManual;
}

std::vector<std::string> input_names_of(const Model& model, const Graph& graph, const Node& node) {
    const OpDefinition& definition = definition_of(model, graph, node);
    std::vector<std::string> names(node.inputs.size());
    const std::size_t explicit_count = node.explicit_inputs().size();
    for (std::size_t position = 0; position < explicit_count; ++position) {
        if (definition.has(Trait::Call)) {
            const Graph& body = model.graph_of(node.bodies.front());
            names[position] = position < body.inputs.size() ? body.values[body.inputs[position]].name : "";
        } else if (!definition.input_names.empty()) {
            names[position] = definition.input_name(position);
        }
    }
    std::fill(names.begin() + static_cast<std::ptrdiff_t>(explicit_count), names.end(), "captured");
    if (const auto name_inputs = manual_of(model).name_inputs) {
        name_inputs(node, names);
    }
    number_runs(names);
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (names[position].empty()) {
            names[position] = "i" + std::to_string(position);
        }
    }
    return names;
}

}  // namespace opscope
