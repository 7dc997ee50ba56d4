#include "diagram/op_cards.h"

#include <algorithm>

#include "base/text.h"
#include "diagram/label_text.h"
#include "diagram/operands.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestCardFormula = 96;
constexpr std::size_t kMostDetails = 8;
constexpr std::size_t kMostTwinsCompared = 64;

/// A shared variable's type leaves open the sizes that its value shows.
Type stored_type(const Value& value) {
    Type type = value.type;
    if (value.data) {
        type.shape = value.data->type().shape;
    }
    return type;
}

class OpCardWriter {
public:
    OpCardWriter(const Diagram& diagram, const ShortTypes& types, ElementId op)
        : hierarchy_(diagram.hierarchy()),
          types_(types),
          op_(op),
          graph_(hierarchy_.graph_of(op)),
          node_(*hierarchy_.node_of(op)),
          definition_(hierarchy_.definition_of(op)) {
        if (!hierarchy_.elements[op].is_group) {
            operands_ = operands_of(diagram, op);
            settings_ = small_constants(hierarchy_.model(), graph_, node_);
        }
        for (std::size_t position = 0; position < operands_.size(); ++position) {
            if (!operands_[position].setting.empty()) {
                settings_[position] = round_numbers(operands_[position].setting);
            }
        }
    }

    /// A constant that differs from one repeat to the next is not passed off as that of all.
    void compare_with(std::span<const ElementId> twins) {
        const std::size_t stride = twins.size() / kMostTwinsCompared + 1;
        for (std::size_t at = 0; at < twins.size() && !settings_.empty(); at += stride) {
            const ElementId twin = twins[twins.size() - 1 - at];
            auto theirs = small_constants(hierarchy_.model(), hierarchy_.graph_of(twin), *hierarchy_.node_of(twin));
            for (auto& [position, text] : settings_) {
                text = !theirs.contains(position) || theirs[position] == text ? text : "varies";
            }
        }
    }

    OpCard card() {
        const std::string computed = formula(hierarchy_.model(), graph_, node_, 3 * kLongestCardFormula);
        card_.title = computed.empty() ? shorten(printable(op_title(definition_, node_)), 60) : with_names(computed);
        if (computed.empty()) {
            add_attributes();
        }
        for (std::size_t position = 0; position < operands_.size(); ++position) {
            add_operand(position, !computed.empty());
        }
        add_held_constant();
        std::erase(card_.details, "");
        if (card_.details.size() > kMostDetails) {
            card_.details.resize(kMostDetails);
            card_.details.emplace_back("…");
        }
        const Value* result = node_.outputs.size() == 1 ? hierarchy_.value_of(op_) : nullptr;
        if (result != nullptr && !result->name.empty() && dialect_of(hierarchy_.model()).names_results) {
            card_.title = shorten(printable(result->name), 40) + " = " + card_.title;
        }
        return std::move(card_);
    }

private:
    std::string with_names(const std::string& computed) {
        std::map<std::size_t, std::string> names = settings_;
        for (std::size_t position = 0; position < operands_.size(); ++position) {
            const Operand& operand = operands_[position];
            if (operand.kind == Operand::Kind::Shape) {
                names[position] = "size";
            } else if (operand.kind == Operand::Kind::Stored) {
                names[position] = operand.name.empty() ? "const" : operand.name;
            } else if (operand.kind == Operand::Kind::Edge) {
                names[position] = operand.name.empty() ? operand.letter : operand.name;
            }
        }
        const std::string text = substitute(round_numbers(computed), names);
        std::erase_if(settings_, [&](const auto& entry) { return !names.contains(entry.first); });
        return shorten(text, kLongestCardFormula);
    }

    void add_attributes() {
        // The shape of a kernel is part of that of its weight.
        const bool has_weight = std::ranges::count(operands_, Operand::Kind::Stored, &Operand::kind) > 0;
        if (!has_weight || !node_.attributes.has("kernel_shape")) {
            card_.details.push_back(op_detail(hierarchy_.model(), graph_, node_));
        }
        if (definition_.detail != nullptr) {
            return;
        }
        for (const char* name : {"strides", "dilations", "group", "mode", "direction"}) {
            const Attribute* attribute = node_.attributes.find(name);
            if (attribute != nullptr && !attribute->is_none() && !definition_.is_default(name, *attribute)) {
                std::string value = to_string(*attribute);
                std::erase_if(value, [](char c) { return c == ' ' || c == '[' || c == ']'; });
                card_.details.push_back(std::string(name) + "=" + shorten(printable(value), 16));
            }
        }
    }

    void add_operand(std::size_t position, bool is_in_formula) {
        const Operand& operand = operands_[position];
        const std::string role = definition_.input_name(position);
        const bool has_role = !role.starts_with("input ") && !is_in_formula;
        if (const auto setting = settings_.find(position); setting != settings_.end()) {
            card_.details.push_back(has_role ? printable(role) + "=" + setting->second : setting->second);
        } else if (operand.kind == Operand::Kind::Stored) {
            const std::string fallback = has_role ? printable(role) : "const";
            const std::string name = operand.name.empty() ? fallback : operand.name;
            card_.details.push_back(name + "[" + types_.bare_text(stored_type(*operand.value)) + "]");
        }
    }

    void add_held_constant() {
        const ValueId result = node_.outputs.empty() ? kNone : node_.outputs[0];
        if (const Array* held = result != kNone ? constant_data(hierarchy_.model(), graph_, result) : nullptr) {
            card_.details.push_back(shorten(round_numbers(printable(held->preview(4))), 40));
        } else if (definition_.has(Trait::HoldsConstant) && !node_.attributes.empty()) {
            card_.details.push_back(shorten(printable(to_string(node_.attributes.begin()->second)), 40));
        }
    }

    const Hierarchy& hierarchy_;
    const ShortTypes& types_;
    ElementId op_;
    const Graph& graph_;
    const Node& node_;
    const OpDefinition& definition_;
    std::vector<Operand> operands_;
    std::map<std::size_t, std::string> settings_;  ///< by position
    OpCard card_;
};

}  // namespace

OpCard op_card(const Diagram& diagram, const ShortTypes& types, ElementId op, std::span<const ElementId> twins) {
    OpCardWriter writer(diagram, types, op);
    writer.compare_with(twins);
    return writer.card();
}

std::string chief_weight(const Diagram& diagram, const ShortTypes& types, ElementId op) {
    const OpKind kind = diagram.hierarchy().definition_of(op).kind;
    if (diagram.hierarchy().elements[op].is_group || (kind != OpKind::LinearAlgebra && kind != OpKind::Indexing)) {
        return "";
    }
    Type largest;
    std::string name;
    for (const Operand& operand : operands_of(diagram, op)) {
        if (operand.kind == Operand::Kind::Stored && stored_type(*operand.value).elements() > largest.elements()) {
            largest = stored_type(*operand.value);
            name = operand.name.empty() ? "W" : operand.name;
        }
    }
    return largest.rank() > 1 ? name + "[" + types.bare_text(largest) + "]" : "";
}

}  // namespace opscope
