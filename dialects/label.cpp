#include "dialects/label.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.h"
#include "dialects/op_names.h"

namespace opscope {
namespace {

/// Text with the binding strength of its outermost operator.
struct Term {
    static constexpr int kAtom = 9;
    std::string text;
    int strength = kAtom;

    std::string inside(int needed) const { return strength < needed ? "(" + text + ")" : text; }
};

Term apply(std::string_view name, DType result, const std::vector<Term>& operands) {
    static const std::unordered_map<std::string_view, std::pair<std::string_view, int>> kInfix{
        {"OR", {" | ", 2}},   {"XOR", {" ^ ", 2}},     {"AND", {" & ", 2}},     {"LT", {" < ", 1}},
        {"GT", {" > ", 1}},   {"LE", {" <= ", 1}},     {"GE", {" >= ", 1}},     {"EQ", {" == ", 1}},
        {"NEQ", {" != ", 1}}, {"Add", {" + ", 4}},     {"Sub", {" - ", 4}},     {"Mul", {" * ", 5}},
        {"Mod", {" % ", 5}},  {"TrueDiv", {" / ", 5}}, {"IntDiv", {" // ", 5}}, {"Pow", {" ** ", 7}},
    };
    const std::string_view op = canonical_scalar_op(name);
    if (const auto infix = kInfix.find(op); infix != kInfix.end() && operands.size() >= 2) {
        const auto [symbol, strength] = infix->second;
        Term term{operands[0].inside(strength == 4 || strength == 5 ? strength : strength + 1), strength};
        for (std::size_t at = 1; at < operands.size(); ++at) {
            term.text.append(symbol).append(operands[at].inside(strength + 1));
        }
        return term;
    }
    if ((op == "Neg" || op == "Invert") && operands.size() == 1) {
        return {(op == "Neg" ? "-" : "~") + operands[0].inside(7), 6};
    }
    if (op == "Sqr" && operands.size() == 1) {
        return {operands[0].inside(Term::kAtom) + "²", 8};
    }
    const std::string function =
        op == "Cast" && result != DType::Unknown ? std::string(dtype_name(result)) : to_lower(op);
    return {function + "(" + join(operands, ", ", &Term::text) + ")"};
}

DType result_dtype(const Graph& graph, const Node& node) {
    return node.outputs.empty() || node.outputs[0] == kNone ? DType::Unknown : graph.values[node.outputs[0]].type.dtype;
}

/// Terms are cut as they grow, since a shared subexpression would double the text at each use.
std::vector<Term> expand(const Model& model, const Graph& body, std::vector<Term> operands, std::size_t most) {
    std::vector<Term> terms(body.values.size());
    operands.resize(body.inputs.size(), Term{"?"});
    for (std::size_t position = 0; position < body.inputs.size(); ++position) {
        terms[body.inputs[position]] = std::move(operands[position]);
    }
    const auto terms_of = [&](const std::vector<ValueId>& ids) {
        std::vector<Term> found;
        for (const ValueId id : ids) {
            if (id != kNone && body.values[id].kind == ValueKind::Constant) {
                std::string text = value_label(body, id);
                const int strength = text.starts_with('-') ? 6 : Term::kAtom;
                found.push_back({std::move(text), strength});
            } else if (id != kNone) {
                found.push_back(terms[id]);
            }
        }
        return found;
    };
    for (const Node& node : body.nodes) {
        const Body* inner = node.op == "Composite" ? node.body(BodyKind::Scalar) : nullptr;
        std::vector<Term> results;
        if (inner != nullptr) {
            results = expand(model, model.graph_of(*inner), terms_of(node.inputs), most);
        }
        results.resize(node.outputs.size(), apply(node.op, result_dtype(body, node), terms_of(node.inputs)));
        for (std::size_t position = 0; position < node.outputs.size(); ++position) {
            if (node.outputs[position] != kNone) {
                terms[node.outputs[position]] = {shorten(results[position].text, most + 1), results[position].strength};
            }
        }
    }
    return terms_of(body.outputs);
}

std::string unbracketed(const Attribute& attribute) {
    const std::string text = to_string(attribute);
    return attribute.is_list() ? replace_all(text.substr(1, text.size() - 2), ", ", ",") : text;
}

}  // namespace

std::string formula(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    const std::string_view op = node.op == "Composite" ? node.op : node.attributes.peek_text("scalar_op");
    if (op.empty() || (node.op != "Composite" && host_twin(node.op) != "Elemwise")) {
        return "";
    }
    std::vector<Term> operands;
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        operands.push_back({"i" + std::to_string(position)});
    }
    std::string text(node.attributes.peek_text("formula"));  // a text dump may give nothing more
    if (const Body* body = node.body(BodyKind::Scalar); body != nullptr && op == "Composite") {
        text = join(expand(model, model.graph_of(*body), std::move(operands), most), ", ", &Term::text);
    } else if (text.empty()) {
        text = apply(op, result_dtype(graph, node), operands).text;
    }
    return shorten(printable(text), most);
}

std::string op_detail(const Model& model, const Node& node) {
    const Attributes& attributes = node.attributes;
    std::vector<std::string> parts;
    if (const Body* core = node.body(BodyKind::Core); core != nullptr && !model.graph_of(*core).nodes.empty()) {
        parts.push_back(model.graph_of(*core).nodes.back().op);
    }
    if (contains(node.op, "CAReduce") && attributes.has("scalar_op")) {
        parts.push_back(to_lower(canonical_scalar_op(attributes.peek_text("scalar_op"))));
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
    return shorten(printable(join(parts, ", ")), 48);
}

std::string op_label(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    if (std::string text = formula(model, graph, node, most); !text.empty()) {
        return text;
    }
    const std::string detail = op_detail(model, node);
    return shorten(printable(node.op) + (detail.empty() ? "" : "{" + detail + "}"), most);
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
    if (!of.data) {
        const bool blank = of.literal.is_none() && of.type.kind != TypeKind::None;
        return blank ? "constant" : shorten(printable(to_string(of.literal)), 40);
    }
    const std::string contents = of.data->preview(4);
    return contents.empty() ? "constant" : shorten(contents, 40);
}

}  // namespace opscope
