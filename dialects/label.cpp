#include "dialects/label.h"

#include <algorithm>

#include "base/text.h"
#include "dialects/theano/ops.h"

namespace opscope {
namespace {

std::string unbracketed(const Attribute& attribute) {
    const std::string text = to_string(attribute);
    return attribute.is_list() ? replace_all(text.substr(1, text.size() - 2), ", ", ",") : text;
}

}  // namespace

std::string_view scalar_op_name(const Node& node) {
    const std::string_view written = node.attributes.peek_text("scalar_op");
    const OpDefinition* definition = dialects::theano::find_scalar_op(written);
    return definition != nullptr ? definition->op : written;
}

std::string_view op_title(const OpDefinition& definition, const Node& node) {
    return definition.title.empty() ? node.op : definition.title;
}

std::string formula(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    const OpDefinition& definition = definition_of(model, graph, node);
    return definition.formula != nullptr ? definition.formula(model, graph, node, most) : "";
}

std::string op_detail(const Model& model, const Graph& graph, const Node& node) {
    constexpr std::size_t kLongestDetail = 48;
    const OpDefinition& definition = definition_of(model, graph, node);
    if (definition.detail != nullptr) {
        return shorten(printable(definition.detail(definition, node)), kLongestDetail);
    }
    const Attributes& attributes = node.attributes;
    std::vector<std::string> parts;
    if (const Body* core = node.body(BodyKind::Core); core != nullptr && !model.graph_of(*core).nodes.empty()) {
        parts.push_back(model.graph_of(*core).nodes.back().op);
    }
    if (definition.has(Trait::FoldsScalarOp)) {
        parts.push_back(to_lower(scalar_op_name(node)));
    }
    if (attributes.has("set_instead_of_inc")) {
        parts.emplace_back(attributes.at("set_instead_of_inc") == Attribute(true) ? "set" : "inc");
    }
    if (const Attribute* indices = attributes.find("idx_list")) {
        parts.push_back(to_string(*indices));
    }
    for (const char* name : {"new_order", "perm", "i", "equation", "detail"}) {
        if (const Attribute* attribute = attributes.find(name)) {
            parts.push_back(unbracketed(*attribute));
        }
    }
    for (const char* name : {"axis", "axes", "kernel_shape"}) {
        if (const Attribute* attribute = attributes.find(name)) {
            const std::string values = unbracketed(*attribute);
            parts.push_back(std::string(name) + "=" + (values.empty() ? "[]" : values));
        }
    }
    if (const Attribute* to = attributes.find("to"); to != nullptr && to->is_integer()) {
        parts.emplace_back(dtype_name(dtype_from_onnx(to->as_integer())));
    }
    std::erase(parts, "");
    return shorten(printable(join(parts, ", ")), kLongestDetail);
}

std::string op_label(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    if (std::string text = formula(model, graph, node, most); !text.empty()) {
        return text;
    }
    const std::string detail = op_detail(model, graph, node);
    const std::string_view title = op_title(definition_of(model, graph, node), node);
    return shorten(printable(title) + (detail.empty() ? "" : "{" + detail + "}"), most);
}

std::string value_label(const Graph& graph, ValueId value) {
    const Value& of = graph.values[value];
    if (!of.name.empty()) {
        return printable(of.name);
    }
    if (of.kind == ValueKind::Result) {
        const Node& node = graph.nodes[of.producer];
        return printable(node.op) + (node.outputs.size() > 1 ? "." + std::to_string(of.output_index) : "");
    }
    if (of.kind != ValueKind::Constant) {
        return "i" + std::to_string(std::ranges::find(graph.inputs, value) - graph.inputs.begin());
    }
    if (of.data && of.data->is_numeric() && of.data->size() == 1) {
        return of.data->brief_text(0);
    }
    if (of.type.kind == TypeKind::Sparse) {
        return "sparse matrix";
    }
    if (!of.data) {
        const bool blank = of.literal.is_none() && of.type.kind != TypeKind::None;
        return blank ? "constant" : shorten(printable(to_string(of.literal)), 40);
    }
    const std::string contents = of.data->preview(4);
    return contents.empty() ? "constant" : shorten(contents, 40);
}

}  // namespace opscope
