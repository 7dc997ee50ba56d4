#include "diagram/operands.h"

#include <algorithm>

#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

constexpr int kMostStepsBack = 8;
constexpr std::size_t kLongestOperandName = 24;

/// The contents of a small constant that an inner input or a helper only hands on. Otherwise empty.
std::string passed_setting(const Hierarchy& hierarchy, ElementId id) {
    const Element& element = hierarchy.elements[id];
    if (element.kind == ElementKind::Input) {
        const std::size_t equals = element.title.rfind(" = ");
        return equals == std::string::npos ? "" : element.title.substr(equals + 3);
    }
    const Node* node = hierarchy.node_of(id);
    if (node == nullptr || node->inputs.empty() || node->inputs[0] == kNone ||
        !hierarchy.definition_of(id).has(Trait::Relabels)) {
        return "";
    }
    const Graph& graph = hierarchy.graph_of(id);
    return is_small_constant(hierarchy.model(), graph, node->inputs[0])
               ? small_constant_text(hierarchy.model(), graph, node->inputs[0])
               : "";
}

/// Follows first inputs through the helpers and the inner inputs that cards hold.
Operand trace_back(const Diagram& diagram, const Connection& connection) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Connection* at = &past_helpers(diagram, connection);
    Operand operand{is_held(diagram, at->from) ? Operand::Kind::Stored : Operand::Kind::Edge};
    operand.value = &hierarchy.value_of(*at);
    for (int step = 0; step < kMostStepsBack && is_held(diagram, at->from) && !hierarchy.incoming[at->from].empty();
         ++step) {
        at = &hierarchy.connections[hierarchy.incoming[at->from].front()];
    }
    if (std::string setting = is_held(diagram, connection.from) ? passed_setting(hierarchy, connection.from) : "";
        !setting.empty()) {
        return {.kind = Operand::Kind::Setting, .value = operand.value, .setting = std::move(setting)};
    }
    const Value& root = hierarchy.value_of(*at);
    const bool is_stored = root.kind == ValueKind::Constant || root.kind == ValueKind::Shared || root.data != nullptr;
    if (operand.kind == Operand::Kind::Stored && !hierarchy.elements[connection.from].is_fixed) {
        operand.kind = Operand::Kind::Shape;
    } else if (operand.kind == Operand::Kind::Stored && is_stored && root.type.dtype != DType::Int64) {
        // A weight that is only turned or restored keeps its name and its stored type.
        const bool keeps_size = root.type.elements() == operand.value->type.elements();
        operand.value = keeps_size || root.kind == ValueKind::Shared ? &root : operand.value;
    }
    if (dialect_of(hierarchy.model()).names_results) {
        operand.name = shorten(printable(operand.value->name), kLongestOperandName);
    }
    return operand;
}

}  // namespace

bool is_held(const Diagram& diagram, ElementId id) {
    return diagram.hierarchy().elements[id].host != kNone && !diagram.view.is_apart[id];
}

const Connection& past_helpers(const Diagram& diagram, const Connection& connection) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Connection* at = &connection;
    while (is_held(diagram, at->from) && hierarchy.elements[at->from].passes_data &&
           hierarchy.input_of(at->from, 0) != nullptr) {
        at = hierarchy.input_of(at->from, 0);
    }
    return *at;
}

std::vector<Operand> operands_of(const Diagram& diagram, ElementId op) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Node& node = *hierarchy.node_of(op);
    std::vector<Operand> operands(node.inputs.size());
    for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
        if (const Connection* connection = hierarchy.input_of(op, position)) {
            operands[position] = trace_back(diagram, *connection);
        } else if (node.inputs[position] != kNone) {
            operands[position] = {.kind = Operand::Kind::Setting,
                                  .value = &hierarchy.graph_of(op).values[node.inputs[position]]};
        }
    }
    const auto is_taken = [&](char letter) {
        return std::ranges::count(operands, std::string(1, letter), &Operand::name) > 0;
    };
    char next = 'a';
    for (std::size_t position = 0; position < operands.size(); ++position) {
        if (operands[position].kind == Operand::Kind::Edge && operands[position].name.empty()) {
            while (next <= 'z' && is_taken(next)) {
                ++next;
            }
            operands[position].letter = next <= 'z' ? std::string(1, next++) : "i" + std::to_string(position);
        }
    }
    return operands;
}

}  // namespace opscope
