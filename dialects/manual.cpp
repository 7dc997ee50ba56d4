#include "dialects/manual.h"

#include <algorithm>

#include "base/text.h"
#include "dialects/signature.h"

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

std::vector<std::string> told_apart(std::vector<std::string> names, const std::string& letter) {
    number_runs(names);
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (names[position].empty()) {
            names[position] = letter + std::to_string(position);
        }
    }
    return names;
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
    return told_apart(std::move(names), "i");
}

std::vector<std::string> output_names_of(const OpDefinition& definition, const Node& node) {
    std::vector<std::string> names(node.outputs.size());
    if (definition.signature != nullptr && !definition.signature->output_names.empty()) {
        const std::vector<std::string_view> formals = split(definition.signature->output_names, ' ');
        for (std::size_t position = 0; position < names.size(); ++position) {
            names[position] = formals[std::min(position, formals.size() - 1)];
        }
    }
    return told_apart(std::move(names), "o");
}

}  // namespace opscope
