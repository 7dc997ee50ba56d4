// What cards and findings show of a node.
#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

/// They repeat what the types show, or mean nothing to the numbers.
constexpr std::string_view kQuietArguments =
    "layout pin_memory memory_format non_blocking cudnn_enabled cudnn_enable momentum size shape normalized_shape "
    "has_biases padding_idx N C HxW eps";

bool is_telling(const OpDefinition& definition, const Formal& formal, const Attribute& value) {
    if (formal.kind == Formal::Kind::TensorList || among(formal.name, kQuietArguments) ||
        definition.is_default(formal.name, value) || value == Attribute(false)) {
        return false;
    }
    if (formal.name == "device" || formal.name == "dtype") {
        return formal.name == "device" ? definition.is_transfer() : definition.has(Trait::Casts);
    }
    const bool is_end_of_axis = value == Attribute(INT64_MAX);
    const bool is_one_group = formal.name == "groups" && value == Attribute(1);
    return !is_end_of_axis && !is_one_group;
}

std::string argument_text(std::string_view name, const Attribute& value) {
    if (value == Attribute(true)) {
        return std::string(name);
    }
    std::string text = to_string(value);
    std::erase_if(text, [&](char letter) { return value.is_list() && contains("[] ", {&letter, 1}); });
    return name == "device" || name == "dtype" ? text : std::string(name) + "=" + text;
}

}  // namespace

std::string detail_of(const OpDefinition& definition, const Node& node) {
    std::vector<std::string> parts;
    for (const Formal& formal : find_schema(node.op)->arguments) {
        const Attribute* value = node.attributes.find(formal.name);
        if (value != nullptr && is_telling(definition, formal, *value)) {
            parts.push_back(argument_text(formal.name, *value));
        }
    }
    return join(parts, ", ");
}

std::string formula_of(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    const OpDefinition& definition = definition_of(model, graph, node);
    const Schema& schema = *find_schema(node.op);
    std::vector<std::string> operands;
    for (const Formal& formal : schema.arguments) {
        const Attribute* literal = node.attributes.find(formal.name);
        const Positions at = positions_of(schema, node, formal.name);
        if (operands.size() == 2) {
            if (literal != nullptr && !definition.is_default(formal.name, *literal)) {
                return "";
            }
        } else if (at.count == 1 && at.first < node.inputs.size() && node.inputs[at.first] != kNone) {
            operands.push_back("i" + std::to_string(at.first));
        } else if (literal != nullptr) {
            operands.push_back(printable(to_string(*literal)));
        } else {
            return "";
        }
    }
    const bool is_in_place = !schema.arguments.empty() && schema.arguments[0].is_written;
    const bool has_assigning_form = is_in_place && !definition.infix.words.empty();
    return shorten(join(operands, " " + std::string(definition.infix.symbol) + (has_assigning_form ? "= " : " ")),
                   most);
}

}  // namespace opscope::dialects::torch
