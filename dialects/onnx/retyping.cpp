// The attributes by which ONNX's nodes name element types.
#include "dialects/retyping.h"

#include <algorithm>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/onnx/ops.h"
#include "graph/array_conversion.h"

namespace opscope::dialects::onnx {
namespace {

/// Before this opset, Cast names its type in words.
constexpr int kFirstOpsetOfTypeCodes = 6;

std::string type_in_words(DType dtype) {
    if (dtype == DType::Float32) {
        return "FLOAT";
    }
    std::string words(dtype == DType::Float64 ? "double" : dtype_name(dtype));
    std::ranges::transform(words, words.begin(),
                           [](char c) { return c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c; });
    return words;
}

Attribute type_code(DType dtype) {
    return static_cast<int>(dtype);
}

/// 0 if no node is of the standard domain.
int opset_in(const Graph& graph) {
    const auto standard = std::ranges::find(graph.nodes, "", &Node::domain);
    return standard != graph.nodes.end() ? standard->opset : 0;
}

Node cast_node(const Model& model, const Graph& graph, const Type& /*from*/, DType to) {
    constexpr int kUsualOpset = 13;
    int opset = opset_in(graph);
    for (const Graph& other : model.graphs) {
        opset = opset != 0 ? opset : opset_in(other);
    }
    Node node{.op = "Cast", .opset = opset != 0 ? opset : kUsualOpset};
    node.attributes.set("to", node.opset < kFirstOpsetOfTypeCodes ? type_in_words(to) : type_code(to));
    return node;
}

bool holds_array_of(const Attribute& attribute, DType dtype) {
    return attribute.is_array() && attribute.as_array().dtype() == dtype;
}

bool is_plain_float(DType dtype) {
    return is_float(dtype) && dtype_bits(dtype) >= 16;
}

bool rename_type_in(Node& node, DType from, DType to) {
    bool is_renamed = false;
    for (const auto& [name, value] : Attributes(node.attributes)) {
        if (holds_type_code(name) && value == type_code(from)) {
            node.attributes.set(name, type_code(to));
        } else if (name == "to" && value.is_text() && to_lower(value.as_text()) == to_lower(type_in_words(from))) {
            node.attributes.set(name, type_in_words(to));
        } else if (among(name, "value sparse_value") && holds_array_of(value, from) && is_plain_float(from) &&
                   is_plain_float(to)) {
            node.attributes.erase(name);
            node.attributes.set("value", rounded_to(value.as_array(), to));
        } else {
            continue;
        }
        is_renamed = true;
    }
    return is_renamed;
}

void set_stash_type(Node& node, DType dtype) {
    node.attributes.set("stash_type", type_code(dtype));
}

bool is_bound(const OpDefinition& definition, const Node& node, DType dtype) {
    const auto is_table = [&](const Attributes::Entry& entry) { return holds_array_of(entry.second, dtype); };
    const bool has_tables = definition.kind != OpKind::Allocation && std::ranges::any_of(node.attributes, is_table);
    // The type of a quantised number gives its range.
    const bool is_quantised = definition.has(Trait::Quantizes) || definition.has(Trait::Dequantizes) ||
                              node.op.starts_with("Q") || node.op.ends_with("Integer");
    return has_tables || among(node.op, "BitCast BitShift") || (is_quantised && !is_plain_float(dtype));
}

}  // namespace

bool holds_type_code(std::string_view attribute_name) {
    return among(attribute_name, "to dtype output_dtype output_datatype stash_type softmax_precision");
}

constinit const Retyping kRetyping{.cast = cast_node,
                                   .rename_type = rename_type_in,
                                   .set_accumulator = set_stash_type,
                                   .is_bound_to_type = is_bound,
                                   .declares_outputs = true};

}  // namespace opscope::dialects::onnx
