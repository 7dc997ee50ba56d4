// What an Elemwise or a Composite computes, as text.
#include "base/text.h"
#include "dialects/label.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

constexpr int kSum = 4;
constexpr int kProduct = 5;
constexpr int kSigned = 6;
constexpr int kPower = 7;
constexpr int kSquare = 8;
constexpr int kTightest = 9;

/// Text with the binding strength of its outermost operator.
struct Phrase {
    std::string text;
    int strength = kTightest;

    std::string inside(int needed) const { return strength < needed ? "(" + text + ")" : text; }
};

Phrase between(const Infix& infix, const std::vector<Phrase>& operands) {
    const bool groups_from_left = infix.strength == kSum || infix.strength == kProduct;
    Phrase phrase{operands[0].inside(groups_from_left ? infix.strength : infix.strength + 1), infix.strength};
    for (std::size_t at = 1; at < operands.size(); ++at) {
        phrase.text.append(" ").append(infix.symbol).append(" ").append(operands[at].inside(infix.strength + 1));
    }
    return phrase;
}

Phrase applied(std::string_view name, DType result, const std::vector<Phrase>& operands) {
    const OpDefinition* definition = find_scalar_op(name);
    const std::string_view op = definition != nullptr ? definition->op : name;
    if (definition != nullptr && !definition->infix.symbol.empty() && operands.size() >= 2) {
        return between(definition->infix, operands);
    }
    if ((op == "Neg" || op == "Invert") && operands.size() == 1) {
        return {(op == "Neg" ? "-" : "~") + operands[0].inside(kPower), kSigned};
    }
    if (op == "Sqr" && operands.size() == 1) {
        return {operands[0].inside(kTightest) + "²", kSquare};
    }
    const bool names_its_type = op == "Cast" && result != DType::Unknown;
    const std::string function = names_its_type ? std::string(dtype_name(result)) : to_lower(op);
    return {function + "(" + join(operands, ", ", &Phrase::text) + ")"};
}

DType result_dtype(const Graph& graph, const Node& node) {
    return node.outputs.empty() ? DType::Unknown : graph.values[node.outputs[0]].type.dtype;
}

/// Phrases are cut as they grow, since a shared subexpression would double the text at each use.
std::vector<Phrase> expand(const Model& model, const Graph& body, std::vector<Phrase> operands, std::size_t most) {
    std::vector<Phrase> phrases(body.values.size());
    operands.resize(body.inputs.size(), Phrase{"?"});
    for (std::size_t position = 0; position < body.inputs.size(); ++position) {
        phrases[body.inputs[position]] = std::move(operands[position]);
    }
    const auto phrases_of = [&](const std::vector<ValueId>& ids) {
        std::vector<Phrase> found;
        for (const ValueId id : ids) {
            if (body.values[id].kind == ValueKind::Constant) {
                std::string text = value_label(body, id);
                const int strength = text.starts_with('-') ? kSigned : kTightest;
                found.push_back({std::move(text), strength});
            } else {
                found.push_back(phrases[id]);
            }
        }
        return found;
    };
    for (const Node& node : body.nodes) {
        const Body* inner = node.op == "Composite" ? node.body(BodyKind::Scalar) : nullptr;
        std::vector<Phrase> results;
        if (inner != nullptr) {
            results = expand(model, model.graph_of(*inner), phrases_of(node.inputs), most);
        }
        results.resize(node.outputs.size(), applied(node.op, result_dtype(body, node), phrases_of(node.inputs)));
        for (std::size_t position = 0; position < node.outputs.size(); ++position) {
            phrases[node.outputs[position]] = {shorten(results[position].text, most + 1), results[position].strength};
        }
    }
    return phrases_of(body.outputs);
}

}  // namespace

std::string formula_of(const Model& model, const Graph& graph, const Node& node, std::size_t most) {
    const std::string_view op = node.op == "Composite" ? node.op : node.attributes.peek_text("scalar_op");
    if (op.empty()) {
        return "";
    }
    std::vector<Phrase> operands;
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        operands.push_back({"i" + std::to_string(position)});
    }
    std::string text(node.attributes.peek_text("formula"));  // a text dump may give nothing more
    if (const Body* body = node.body(BodyKind::Scalar); body != nullptr && op == "Composite") {
        text = join(expand(model, model.graph_of(*body), std::move(operands), most), ", ", &Phrase::text);
    } else if (text.empty()) {
        text = applied(op, result_dtype(graph, node), operands).text;
    }
    return shorten(printable(text), most);
}

}  // namespace opscope::dialects::theano
