#include "analysis/diff/differences.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/digest.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/label.h"
#include "dialects/op_names.h"

namespace opscope {
namespace {

/// Cuts what two long texts have in common, and keeps a little of it around the difference.
void trim_common(std::string& before, std::string& after) {
    constexpr std::size_t kContext = 16;
    constexpr std::size_t kLongest = 80;
    const auto is_inside_character = [](char byte) { return (byte & 0xC0) == 0x80; };
    if (std::max(before.size(), after.size()) > kLongest && before != after) {
        auto start = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
        start -= std::min(start, kContext);
        while (start > 0 && is_inside_character(before[start])) {
            --start;
        }
        for (std::string* text : {&before, &after}) {
            *text = (start > 0 ? "…" : "") + text->substr(start);
        }
    }
    before = shorten(before, kLongest);
    after = shorten(after, kLongest);
}

std::string type_text(Type type) {
    type.on_gpu = false;
    return printable(to_string(type));
}

/// The first elements that differ, in full, or else the digests.
Difference changed_elements(const Array& before, const Array& after, Difference difference) {
    if (before.type() != after.type()) {
        difference.is_retyping = before.size() == 1 && after.size() == 1 && before.is_numeric() && after.is_numeric() &&
                                 static_cast<float>(before.real_at(0)) == static_cast<float>(after.real_at(0));
        difference.before = trim(type_text(before.type()) + " " + before.preview(4));
        difference.after = trim(type_text(after.type()) + " " + after.preview(4));
        return difference;
    }
    difference.before = "digest " + printable(digest(before));
    difference.after = "digest " + printable(digest(after));
    for (std::int64_t index = 0; before.is_numeric() && after.is_numeric() && index < before.size(); ++index) {
        if (before.real_at(index) != after.real_at(index) && before.element_text(index) != after.element_text(index)) {
            const bool brief = before.size() > 1 && before.size() <= 8 && before.preview(8) != after.preview(8);
            const std::string place = before.size() > 1 ? fmt::format("element {}: ", index) : "";
            difference.before = brief ? before.preview(8) : place + before.element_text(index);
            difference.after = brief ? after.preview(8) : after.element_text(index);
            break;
        }
    }
    return difference;
}

}  // namespace

std::string Difference::text() const {
    return fmt::format("{}{} {} → {}", what, name.empty() ? "" : " " + name + ":", before, after);
}

Differences::Differences(Signer& old_signer, Signer& new_signer, const GraphMatch& match)
    : signers_{&old_signer, &new_signer},
      graphs_{&old_signer.model().graphs[match.old_graph], &new_signer.model().graphs[match.new_graph]},
      makers_{vertices_of_values(*graphs_[0]), vertices_of_values(*graphs_[1])},
      partners_(match.partners) {}

std::vector<Differences::Operand> Differences::operands(std::size_t side, const std::vector<ValueId>& values,
                                                        const Node* reader) const {
    std::vector<Operand> found;
    for (const ValueId id : values) {
        Operand& operand = found.emplace_back(Operand{found.size(), id});
        if (id == kNone) {
            continue;
        }
        const Value& value = graphs_[side]->values[id];
        const Skeleton::Vertex maker = makers_[side][id];
        operand.is_constant = maker == kNone;
        operand.is_unpaired = maker != kNone && partners_[side][maker] == kNone;
        if (operand.is_constant) {
            operand.key = signers_[side]->data(value, reader);
        } else {
            const Skeleton::Vertex name = side == 1 && !operand.is_unpaired ? partners_[1][maker] : maker;
            operand.key = Hash().add(operand.is_unpaired ? side + 1 : 0).add(name).add(value.output_index).value();
        }
    }
    return found;
}

Differences::OperandPairs Differences::pair_up(std::vector<Operand> before, std::vector<Operand> after,
                                               bool is_symmetric) {
    if (is_symmetric) {
        // Equal operands first, then constants with constants, then the rest in their order.
        std::array<std::multiset<std::uint64_t>, 2> keys;
        const std::array lists{&before, &after};
        for (std::size_t side = 0; side < 2; ++side) {
            for (const Operand& operand : *lists[side]) {
                keys[side].insert(operand.key);
            }
        }
        for (std::size_t side = 0; side < 2; ++side) {
            std::vector<Operand> equal;
            std::vector<Operand> rest;
            for (const Operand& operand : *lists[side]) {
                const auto twin = keys[1 - side].find(operand.key);
                (twin != keys[1 - side].end() ? equal : rest).push_back(operand);
                if (twin != keys[1 - side].end()) {
                    keys[1 - side].erase(twin);
                }
            }
            std::ranges::stable_sort(equal, {}, &Operand::key);
            std::ranges::stable_partition(rest, &Operand::is_constant);
            equal.insert(equal.end(), rest.begin(), rest.end());
            *lists[side] = std::move(equal);
        }
    }
    OperandPairs pairs;
    for (std::size_t at = 0; at < std::max(before.size(), after.size()); ++at) {
        const Operand absent{SIZE_MAX};
        pairs.emplace_back(at < before.size() ? before[at] : absent, at < after.size() ? after[at] : absent);
    }
    return pairs;
}

std::string Differences::describe(std::size_t side, ValueId value) const {
    if (value == kNone) {
        return "nothing";
    }
    const Value& of = graphs_[side]->values[value];
    const std::string label = value_label(*graphs_[side], value);
    return !of.name.empty()               ? quoted(of.name)
           : of.kind == ValueKind::Result ? fmt::format("{} {}", label, of.producer)
                                          : label;
}

Difference Differences::changed_data(const Value& before, const Value& after, const Node* reader) const {
    Difference difference{signers_[1]->is_weight(after, reader) ? "weight" : "constant",
                          after.name.empty() ? "" : quoted(after.name)};
    if (before.data && after.data) {
        return changed_elements(*before.data, *after.data, std::move(difference));
    }
    for (const auto& [value, text] : {std::pair(&before, &difference.before), {&after, &difference.after}}) {
        *text = value->data                ? value->data->preview()
                : value->literal.is_none() ? ""
                                           : printable(to_string(value->literal));
        *text = before.type != after.type || text->empty() ? std::string(trim(type_text(value->type) + " " + *text))
                                                           : *text;
    }
    return difference;
}

void Differences::compare_operands(const OperandPairs& pairs, const Node* reader,
                                   std::vector<Difference>& found) const {
    for (const auto& [before, after] : pairs) {
        const bool count_changed = before.value == kNone || after.value == kNone;
        if (before.key == after.key ||
            ((before.is_unpaired || after.is_unpaired) && (!count_changed || reader != nullptr))) {
            continue;  // an added or removed node already tells of this
        }
        if (before.is_constant && after.is_constant) {
            found.push_back(changed_data(graphs_[0]->values[before.value], graphs_[1]->values[after.value], reader));
        } else {
            found.push_back({reader != nullptr ? "input" : "output",
                             std::to_string(after.position != SIZE_MAX ? after.position : before.position),
                             describe(0, before.value), describe(1, after.value)});
        }
    }
}

void Differences::compare_attributes(const Node& before, const Node& after, std::vector<Difference>& found) const {
    std::set<std::string_view> names;
    for (const Node* node : {&before, &after}) {
        for (const Attributes::Entry& entry : node->attributes) {
            if (signers_[0]->counts(entry) && (entry.first != "scalar_op" || host_twin(node->op) != "Elemwise")) {
                names.insert(entry.first);
            }
        }
    }
    for (const std::string_view name : names) {
        const Attribute* old_value = before.attributes.find(name);
        const Attribute* new_value = after.attributes.find(name);
        const bool both = old_value != nullptr && new_value != nullptr;
        if (both && signers_[0]->attribute(*old_value) == signers_[1]->attribute(*new_value)) {
            continue;
        }
        Difference difference{after.op == "Constant" ? "constant" : "attribute",
                              after.op == "Constant" ? "" : printable(name)};
        if (both && old_value->is_array() && new_value->is_array()) {
            found.push_back(changed_elements(old_value->as_array(), new_value->as_array(), std::move(difference)));
            continue;
        }
        const auto text = [&](const Attribute* value) {
            const bool is_type = value != nullptr && after.opset > 0 && name == "to" && value->is_integer();
            return value == nullptr ? "not set"
                   : is_type        ? std::string(dtype_name(dtype_from_onnx(value->as_integer())))
                                    : printable(to_string(*value));
        };
        difference.is_retyping = name == "dtype" || name == "acc_dtype";
        difference.before = text(old_value);
        difference.after = text(new_value);
        trim_common(difference.before, difference.after);
        found.push_back(std::move(difference));
    }
}

bool Differences::compare_formula_constants(const Node& before, const Node& after,
                                            std::vector<Difference>& found) const {
    if (before.body(BodyKind::Scalar) == nullptr || after.body(BodyKind::Scalar) == nullptr) {
        return false;
    }
    const Graph& old_body = signers_[0]->model().graph_of(*before.body(BodyKind::Scalar));
    const Graph& new_body = signers_[1]->model().graph_of(*after.body(BodyKind::Scalar));
    std::vector<Difference> constants;
    const auto same_operand = [&](ValueId old_id, ValueId new_id) {
        const Value& old_value = old_body.values[old_id];
        const Value& new_value = new_body.values[new_id];
        if (old_value.data && new_value.data && *old_value.data != *new_value.data) {
            constants.push_back(changed_data(old_value, new_value, nullptr));
        }
        return old_value.kind == new_value.kind && old_value.producer == new_value.producer &&
               (old_value.kind != ValueKind::Input || old_id == new_id);
    };
    const auto same_step = [&](const Node& old_step, const Node& new_step) {
        return old_step.op == new_step.op && old_step.bodies.empty() &&
               std::ranges::count(old_step.inputs, kNone) == 0 && std::ranges::count(new_step.inputs, kNone) == 0 &&
               std::ranges::equal(old_step.inputs, new_step.inputs, same_operand);
    };
    if (!std::ranges::equal(old_body.nodes, new_body.nodes, same_step) || constants.empty()) {
        return false;
    }
    found.insert(found.end(), constants.begin(), constants.end());
    return true;
}

void Differences::compare_formulas(const Node& before, const Node& after, const OperandPairs& pairs,
                                   std::vector<Difference>& found) const {
    std::vector<std::uint64_t> old_operands(before.inputs.size());
    std::vector<std::uint64_t> new_operands(after.inputs.size());
    for (const auto& [old_operand, new_operand] : pairs) {
        if (old_operand.position != SIZE_MAX) {
            old_operands[old_operand.position] = old_operand.key;
        }
        if (new_operand.position != SIZE_MAX) {
            new_operands[new_operand.position] = old_operand.position != SIZE_MAX ? old_operand.key : new_operand.key;
        }
    }
    const auto operation = [&](std::size_t side, const Node& node) {
        const std::string_view op = canonical_scalar_op(node.attributes.peek_text("scalar_op"));
        const bool casts = op == "Cast" && !node.outputs.empty() && !signers_[side]->is_coarse();
        return std::pair(op, casts ? graphs_[side]->values[node.outputs[0]].type.dtype : DType::Unknown);
    };
    const bool both_shown =
        before.attributes.has("scalar_op") && after.attributes.has("scalar_op") && host_twin(after.op) == "Elemwise";
    if ((both_shown && operation(0, before) != operation(1, after)) ||
        signers_[0]->inline_bodies(before, old_operands) != signers_[1]->inline_bodies(after, new_operands)) {
        if (compare_formula_constants(before, after, found)) {
            return;
        }
        const auto text = [&](std::size_t side, const Node& node) {
            const Model& model = signers_[side]->model();
            const Body* core = node.body(BodyKind::Core);
            if (core == nullptr || model.graph_of(*core).nodes.empty()) {
                return op_label(model, *graphs_[side], node, 4000);
            }
            const Node& inner = model.graph_of(*core).nodes.back();
            const auto entry = [](const Attributes::Entry& each) { return each.first + "=" + to_string(each.second); };
            return printable(inner.op + "{" + join(inner.attributes, ", ", entry) + "}");
        };
        Difference difference{"formula", "", text(0, before), text(1, after)};
        if (difference.before == difference.after) {
            difference.after = "the same, with other operands, types or last digits";
            difference.is_retyping = true;
        }
        trim_common(difference.before, difference.after);
        found.push_back(std::move(difference));
    }
}

std::vector<Difference> Differences::of_node(const Node& before, const Node& after) const {
    std::vector<Difference> found;
    // What a body captures shows inside it.
    const auto explicit_operands = [&](std::size_t side, const Node& node) {
        return operands(side, {node.explicit_inputs().begin(), node.explicit_inputs().end()}, &node);
    };
    const OperandPairs pairs = pair_up(explicit_operands(0, before), explicit_operands(1, after),
                                       Signer::is_symmetric(before) && Signer::is_symmetric(after));
    compare_attributes(before, after, found);
    compare_formulas(before, after, pairs, found);
    compare_operands(pairs, &after, found);
    return found;
}

bool Differences::types_differ(const Type& before, const Type& after) const {
    if (before.dtype == DType::Unknown || after.dtype == DType::Unknown) {
        return false;
    }
    return before.shape && after.shape ? signers_[0]->type(before) != signers_[1]->type(after)
                                       : before.dtype != after.dtype;
}

std::vector<Difference> Differences::of_results(const Node& before, const Node& after) const {
    std::vector<Difference> found;
    std::array on_gpu{host_twin(before.op) != before.op, host_twin(after.op) != after.op};
    for (std::size_t at = 0; at < std::min(before.outputs.size(), after.outputs.size()); ++at) {
        if (before.outputs[at] == kNone || after.outputs[at] == kNone) {
            continue;
        }
        const Type& old_type = graphs_[0]->values[before.outputs[at]].type;
        const Type& new_type = graphs_[1]->values[after.outputs[at]].type;
        if (types_differ(old_type, new_type) && found.empty()) {
            found.push_back({"type", "", type_text(old_type), type_text(new_type)});
        }
        if (!signers_[0]->is_coarse()) {
            on_gpu = {on_gpu[0] || old_type.on_gpu, on_gpu[1] || new_type.on_gpu};
        }
    }
    if (on_gpu[0] != on_gpu[1]) {
        found.push_back({"device", "", on_gpu[0] ? "GPU" : "host", on_gpu[1] ? "GPU" : "host"});
    }
    return found;
}

std::vector<Difference> Differences::of_input(const Value& before, const Value& after) const {
    if (types_differ(before.type, after.type)) {
        return {{"input", after.name.empty() ? "" : quoted(after.name), type_text(before.type), type_text(after.type)}};
    }
    if (before.kind == ValueKind::Shared && after.kind == ValueKind::Shared && before.data && after.data &&
        signers_[0]->data(before, nullptr) != signers_[1]->data(after, nullptr)) {
        return {changed_data(before, after, nullptr)};
    }
    return {};
}

std::vector<Difference> Differences::of_outputs() const {
    std::vector<Difference> found;
    // A DOT file does not keep the order of outputs, nor which output of a node each is.
    if (!signers_[0]->is_coarse()) {
        compare_operands(
            pair_up(operands(0, graphs_[0]->outputs, nullptr), operands(1, graphs_[1]->outputs, nullptr), false),
            nullptr, found);
    }
    return found;
}

}  // namespace opscope
