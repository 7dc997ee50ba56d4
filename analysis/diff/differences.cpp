#include "analysis/diff/differences.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/diff/stored_values.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/label.h"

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

Difference retyped(Difference difference, const Type& before, const Type& after) {
    difference.before = type_text(before);
    difference.after = type_text(after);
    if (before.dtype != after.dtype && before.rank() == after.rank()) {
        difference.gist = fmt::format("{} {} → {}", difference.what, dtype_name(before.dtype), dtype_name(after.dtype));
        difference.danger = Danger::Precision;
    }
    return difference;
}

std::string attribute_text(const Attribute* value, bool names_a_type) {
    if (value == nullptr) {
        return "not set";
    }
    if (names_a_type && value->is_integer()) {
        return std::string(dtype_name(dtype_from_onnx(value->as_integer())));
    }
    return printable(to_string(*value));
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
                                                        const OpDefinition* reader) const {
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
    if (!of.name.empty()) {
        return quoted(of.name);
    }
    return of.kind == ValueKind::Result ? fmt::format("{} {}", label, of.producer) : label;
}

Difference Differences::changed_data(const Value& before, const Value& after, const OpDefinition* reader) const {
    Difference difference{signers_[1]->is_weight(after, reader) ? "weight" : "constant",
                          after.name.empty() ? "" : quoted(after.name)};
    if (before.data && after.data) {
        return describe_arrays(*before.data, *after.data, std::move(difference));
    }
    const auto text = [&](const Value& value) {
        std::string contents = value.literal.is_none() ? "" : printable(to_string(value.literal));
        contents = value.data ? value.data->preview() : contents;
        const bool shows_type = before.type != after.type || contents.empty();
        return shows_type ? std::string(trim(type_text(value.type) + " " + contents)) : contents;
    };
    difference.before = text(before);
    difference.after = text(after);
    return difference;
}

void Differences::compare_operands(const OperandPairs& pairs, const OpDefinition* reader,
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
            Difference& difference = found.emplace_back(
                Difference{reader != nullptr ? "input" : "output",
                           std::to_string(after.position != SIZE_MAX ? after.position : before.position),
                           describe(0, before.value), describe(1, after.value)});
            std::string_view news = "is another value";
            if (count_changed) {
                news = before.value == kNone ? "is new" : "is gone";
            }
            difference.gist = fmt::format("{} {} {}", difference.what, difference.name, news);
        }
    }
}

const OpDefinition& Differences::definition(std::size_t side, const Node& node) const {
    return signers_[side]->definition(*graphs_[side], node);
}

std::optional<std::int64_t> Differences::axis_from_front(std::size_t side, const Node& node) const {
    const Attribute* axis = definition(side, node).attribute(node, "axis");
    const ValueId input = node.inputs.empty() ? kNone : node.inputs[0];
    if (!definition(side, node).has(Trait::AxisOfInput) || axis == nullptr || !axis->is_integer() || input == kNone) {
        return std::nullopt;
    }
    const int rank = graphs_[side]->values[input].type.rank();
    if (axis->as_integer() >= 0) {
        return axis->as_integer();
    }
    return rank >= 0 ? std::optional(axis->as_integer() + rank) : std::nullopt;
}

bool Differences::mean_the_same(const Node& before, const Node& after, std::string_view name) const {
    const Attribute* old_value = definition(0, before).attribute(before, name);
    const Attribute* new_value = definition(1, after).attribute(after, name);
    const bool has_both = old_value != nullptr && new_value != nullptr;
    if (has_both && signers_[0]->attribute(*old_value) == signers_[1]->attribute(*new_value)) {
        return true;
    }
    if (name == "axis" && axis_from_front(0, before) && axis_from_front(0, before) == axis_from_front(1, after)) {
        return true;
    }
    // An attribute that a version adds has a default that keeps the older meaning.
    const bool old_is_usual = old_value == nullptr || definition(0, before).is_default(name, *old_value);
    const bool new_is_usual = new_value == nullptr || definition(1, after).is_default(name, *new_value);
    const Attribute* old_default = definition(0, before).defaults.find(name);
    const Attribute* new_default = definition(1, after).defaults.find(name);
    const bool default_changed = old_default != nullptr && new_default != nullptr && *old_default != *new_default;
    return old_is_usual && new_is_usual && !default_changed;
}

void Differences::compare_attributes(const Node& before, const Node& after, std::vector<Difference>& found) const {
    std::set<std::string_view> names;
    for (const auto& [side, node] : {std::pair(0, &before), std::pair(1, &after)}) {
        const OpDefinition& op = definition(side, *node);
        for (const Attributes* attributes : {&node->attributes, &op.defaults}) {
            for (const Attributes::Entry& entry : *attributes) {
                if (signers_[0]->counts(entry) && (entry.first != "scalar_op" || !op.has(Trait::MapsScalarOp))) {
                    names.insert(entry.first);
                }
            }
        }
    }
    const OpDefinition& op = definition(1, after);
    for (const std::string_view name : names) {
        if (mean_the_same(before, after, name)) {
            continue;
        }
        const Attribute* old_value = definition(0, before).attribute(before, name);
        const Attribute* new_value = op.attribute(after, name);
        Difference difference{"attribute", printable(name)};
        if (op.has(Trait::HoldsConstant)) {
            difference = {"constant"};
        }
        if (old_value != nullptr && new_value != nullptr && old_value->is_array() && new_value->is_array()) {
            found.push_back(describe_arrays(old_value->as_array(), new_value->as_array(), std::move(difference)));
            continue;
        }
        const bool names_a_type = op.has(Trait::Casts) && name == "to";
        difference.is_retyping = name == "dtype" || name == "acc_dtype";
        difference.danger = names_a_type || difference.is_retyping ? Danger::Precision : Danger::Behaviour;
        difference.before = attribute_text(old_value, names_a_type);
        difference.after = attribute_text(new_value, names_a_type);
        trim_common(difference.before, difference.after);
        found.push_back(std::move(difference));
    }
}

void Differences::compare_meanings(const Node& before, const Node& after, std::vector<Difference>& found) const {
    const auto clusters = [](const Node& node) { return std::ranges::count_if(node.bodies, &Body::is_cluster); };
    if (clusters(before) != clusters(after) && !signers_[0]->is_coarse()) {
        found.push_back({"inner graphs", "", std::to_string(clusters(before)), std::to_string(clusters(after))});
    }
    const std::string old_domain = signers_[0]->domain(*graphs_[0], before);
    const std::string new_domain = signers_[1]->domain(*graphs_[1], after);
    if (old_domain != new_domain) {
        const auto text = [](const std::string& domain) { return domain.empty() ? "standard" : quoted(domain); };
        found.push_back({"domain", "", text(old_domain), text(new_domain)});
        return;
    }
    const std::string old_variant = signers_[0]->variant(*graphs_[0], before);
    const std::string new_variant = signers_[1]->variant(*graphs_[1], after);
    if (old_variant != new_variant && before.opset != after.opset) {
        const auto text = [](const Node& node, const std::string& variant) {
            return "opset " + std::to_string(node.opset) + (variant.empty() ? "" : " (" + variant + ")");
        };
        found.push_back({.what = "meaning",
                         .before = text(before, old_variant),
                         .after = text(after, new_variant),
                         .danger = Danger::Hidden,
                         .why = "the op is written alike, but is defined otherwise"});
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
        const std::string_view op = scalar_op_name(node);
        const bool casts =
            definition(side, node).has(Trait::Casts) && !node.outputs.empty() && !signers_[side]->is_coarse();
        return std::pair(op, casts ? graphs_[side]->values[node.outputs[0]].type.dtype : DType::Unknown);
    };
    const bool both_shown = before.attributes.has("scalar_op") && after.attributes.has("scalar_op") &&
                            definition(1, after).has(Trait::MapsScalarOp);
    if ((both_shown && operation(0, before) != operation(1, after)) ||
        signers_[0]->inline_bodies(*graphs_[0], before, old_operands) !=
            signers_[1]->inline_bodies(*graphs_[1], after, new_operands)) {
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

Differences::OperandPairs Differences::operand_pairs(const Node& before, const Node& after) const {
    // What a body captures shows inside it.
    const auto explicit_operands = [&](std::size_t side, const Node& node) {
        return operands(side, {node.explicit_inputs().begin(), node.explicit_inputs().end()}, &definition(side, node));
    };
    return pair_up(explicit_operands(0, before), explicit_operands(1, after),
                   signers_[0]->is_symmetric(*graphs_[0], before) && signers_[1]->is_symmetric(*graphs_[1], after));
}

std::vector<Differences::ValuePair> Differences::constant_pairs(const Node& before, const Node& after) const {
    std::vector<ValuePair> pairs;
    for (const auto& [old_operand, new_operand] : operand_pairs(before, after)) {
        if (old_operand.is_constant && new_operand.is_constant && old_operand.key == new_operand.key) {
            pairs.emplace_back(&graphs_[0]->values[old_operand.value], &graphs_[1]->values[new_operand.value]);
        }
    }
    return pairs;
}

std::vector<Difference> Differences::of_node(const Node& before, const Node& after) const {
    std::vector<Difference> found;
    const OperandPairs pairs = operand_pairs(before, after);
    compare_meanings(before, after, found);
    compare_attributes(before, after, found);
    compare_formulas(before, after, pairs, found);
    compare_operands(pairs, &definition(1, after), found);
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
    std::array on_gpu{definition(0, before).has(Trait::OnGpu), definition(1, after).has(Trait::OnGpu)};
    for (std::size_t at = 0; at < std::min(before.outputs.size(), after.outputs.size()); ++at) {
        if (before.outputs[at] == kNone || after.outputs[at] == kNone) {
            continue;
        }
        const Type& old_type = graphs_[0]->values[before.outputs[at]].type;
        const Type& new_type = graphs_[1]->values[after.outputs[at]].type;
        if (types_differ(old_type, new_type) && found.empty()) {
            found.push_back(retyped({"type"}, old_type, new_type));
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
        return {retyped({"input", after.name.empty() ? "" : quoted(after.name)}, before.type, after.type)};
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
