#include "dialects/definition.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

/// The kind of an op that is not defined is only what the node itself shows.
const OpDefinition& undefined(const Graph& graph, const Node& node) {
    static const OpDefinition kOther;
    static const OpDefinition kRandom{OpKind::Random};
    static const OpDefinition kControl{OpKind::Control};
    static const OpDefinition kScalar{OpKind::Elementwise};
    const bool has_result = !node.outputs.empty() && node.outputs[0] != kNone;
    const TypeKind result = has_result ? graph.values[node.outputs[0]].type.kind : TypeKind::Tensor;
    if (result == TypeKind::Random) {
        return kRandom;
    }
    if (std::ranges::any_of(node.bodies, &Body::is_cluster)) {
        return kControl;
    }
    return result == TypeKind::Scalar ? kScalar : kOther;
}

}  // namespace

std::string_view op_kind_name(OpKind kind) {
    constexpr std::array<std::string_view, 10> kNames{"elementwise", "reduction",  "linear algebra", "shape",
                                                      "indexing",    "allocation", "random",         "control",
                                                      "transfer",    "other"};
    return kNames[static_cast<std::size_t>(kind)];
}

std::string OpDefinition::input_name(std::size_t position) const {
    if (input_names.empty()) {
        return "input " + std::to_string(position);
    }
    const std::vector<std::string_view> names = split(input_names, ' ');
    return std::string(names[std::min(position, names.size() - 1)]);
}

const Attribute* OpDefinition::attribute(const Node& node, std::string_view attribute_name) const {
    const Attribute* own = node.attributes.find(attribute_name);
    return own != nullptr ? own : defaults.find(attribute_name);
}

bool OpDefinition::is_default(std::string_view attribute_name, const Attribute& value) const {
    if (value.is_none() || among(attribute_name, redundant_attributes)) {
        return true;
    }
    if (const Attribute* entry = entry_defaults.find(attribute_name); entry != nullptr && value.is_list()) {
        return std::ranges::count(value.as_list(), *entry) == std::ssize(value.as_list());
    }
    const Attribute* usual = defaults.find(attribute_name);
    if (usual != nullptr && usual->is_real() && value.is_real()) {
        // ONNX stores them as float32, and YAML in decimal.
        return static_cast<float>(usual->as_real()) == static_cast<float>(value.as_real());
    }
    return usual != nullptr && *usual == value;
}

bool is_of_scheduling(std::string_view attribute_name) {
    constexpr std::array<std::string_view, 8> kOfScheduling{"inplace", "destructive", "as_view", "view",
                                                            "gpu",     "memset_0",    "fed_by",  "consumed_inputs"};
    return std::ranges::count(kOfScheduling, attribute_name) > 0 || attribute_name.starts_with("overwrite_");
}

const OpDefinition& definition_of(const Model& model, const Graph& graph, const Node& node) {
    const OpDefinition* definition = dialect_of(model).find(graph, node);
    return definition != nullptr ? *definition : undefined(graph, node);
}

}  // namespace opscope
