#include "formats/torch/graph_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/word_list.h"
#include "dialects/definition.h"
#include "dialects/validate.h"

namespace opscope::torch {
namespace {

using dialects::torch::Formal;
using dialects::torch::Schema;

std::string op_of(const Document& node) {
    constexpr std::string_view kPrefix = "torch.ops.";
    const std::string& target = text_of(node.at("target"));
    return target.starts_with(kPrefix) ? target.substr(kPrefix.size()) : target;
}

bool holds_graph(const Document& node) {
    return std::ranges::any_of(node.at("inputs"),
                               [](const Document& input) { return input.at("arg").contains("as_graph"); });
}

Array number_array(const Attribute& number) {
    if (number.is_real()) {
        return Array::of_reals(DType::Float64, {}, std::array{number.as_real()});
    }
    return Array::of_integers(number.is_bool() ? DType::Bool : DType::Int64, {}, std::array{number.as_integer()});
}

std::string relative_scope(const std::string& scope, const std::string& outer) {
    if (scope == outer) {
        return "";
    }
    return !outer.empty() && scope.starts_with(outer + "/") ? scope.substr(outer.size() + 1) : scope;
}

}  // namespace

GraphReader::GraphReader(Reading& reading, const Document& source, std::int64_t depth)
    : tensors(graph, reading.expansion), reading_(reading), source_(source), depth_(depth) {
    check_nesting(depth, reading.limits);
}

const Document* GraphReader::meta_of(const std::string& name) const {
    return name.empty() ? nullptr : member(source_.at("tensor_values"), name);
}

Type GraphReader::type_named(const std::string& name) const {
    if (const Document* meta = meta_of(name)) {
        return within([&] { return "the tensor " + quoted(name); }, [&] { return reading_.sizes.type_of(*meta); });
    }
    for (const auto& [key, dtype] : {std::pair("sym_int_values", DType::Int64),
                                     {"sym_float_values", DType::Float64},
                                     {"sym_bool_values", DType::Bool}}) {
        if (const Document* values = member(source_, key); values != nullptr && values->contains(name)) {
            return scalar_type(dtype);
        }
    }
    return {.kind = TypeKind::Opaque, .name = "object"};
}

GraphReader::Id GraphReader::add_input(const std::string& name, std::string shown_name) {
    const ValueId value = graph.add_input(std::move(shown_name), type_named(name));
    reading_.expansion.add(graph.values[value]);
    by_name_[name] = inputs_.emplace_back(tensors.add(value));
    return inputs_.back();
}

GraphReader::Id GraphReader::tensor_named(const std::string& name) {
    if (const auto known = by_name_.find(name); known != by_name_.end()) {
        return known->second;
    }
    const Id stored = find_stored ? find_stored(name, trace_) : kNone;
    if (stored == kNone) {
        throw InputError(quoted(name) + " is read, but nothing before makes it");
    }
    by_name_[name] = stored;
    return stored;
}

GraphReader::Id GraphReader::tensor_for(const Argument& argument) {
    if (argument.is_reference()) {
        return tensor_named(argument.references[0]);
    }
    const Attribute& literal = argument.literal;
    Value constant{.kind = ValueKind::Constant};
    if (literal.is_real() || literal.is_integer() || literal.is_bool()) {
        constant.data = std::make_shared<const Array>(number_array(literal));
        constant.type = scalar_type(constant.data->dtype());
    } else {
        constant.type.kind = literal.is_none() ? TypeKind::None : TypeKind::Opaque;
        constant.literal = literal;
    }
    reading_.expansion.add(constant);
    return tensors.add(graph.add_leaf(std::move(constant)));
}

void GraphReader::read_nodes() {
    for (const Document& item : source_.at("nodes")) {
        const auto place = [&, index = graph.nodes.size()] {
            const Document* target = member(item, "target");
            const bool is_named = target != nullptr && target->is_string();
            return fmt::format("node {}{}", index, is_named ? " (" + shorten(printable(op_of(item)), 80) + ")" : "");
        };
        within(place, [&] { read_node(item); });
    }
    trace_ = kNone;
}

void GraphReader::read_node(const Document& item) {
    check_node_count(++reading_.nodes, reading_.limits);
    Draft draft{{.op = op_of(item)}};
    for (const Document& output : item.at("outputs")) {
        for (const Argument& result : read_argument(output).items()) {
            draft.results.push_back(result.is_reference() ? result.references[0] : "");
        }
    }
    if (std::ranges::all_of(draft.results, &std::string::empty)) {
        draft.results.clear();
    }
    if (const Document* name = member(item, "name")) {
        draft.node.name = text_of(*name);
    } else if (!draft.results.empty()) {
        draft.node.name = draft.results[0];
    }
    trace_ = reading_.origins.trace_of(item.at("metadata"));
    draft.node.trace = trace_;
    draft.node.scope = relative_scope(scope_of(item.at("metadata")), outer_scope_);
    if (holds_graph(item)) {
        read_holder(item, draft);
    } else {
        read_operator(item, draft);
    }
}

void GraphReader::read_operator(const Document& item, Draft& draft) {
    const Schema* schema = dialects::torch::find_schema(draft.node.op);
    place_arguments(schema, item, draft);
    // The tensors that share memory with a written one come after all places for arguments.
    const auto needs_all_places = [](const Formal& formal) {
        return formal.is_written || formal.kind == Formal::Kind::TensorList;
    };
    const bool keeps_places = schema != nullptr && std::ranges::any_of(schema->arguments, needs_all_places);
    while (!keeps_places && !draft.operands.empty() && draft.operands.back() == kNone) {
        draft.operands.pop_back();
    }
    commit(draft);
    if (schema != nullptr) {
        track_memory(*schema, draft);
    } else if (draft.results.empty()) {
        track_unknown_writes(draft);
    }
}

void GraphReader::place_arguments(const Schema* schema, const Document& item, Draft& draft) {
    std::vector<std::pair<std::string, Argument>> given;
    for (const Document& input : item.at("inputs")) {
        const std::string& name = text_of(input.at("name"));
        if (name == dialects::torch::kAliases) {
            given.emplace_back(name + "_", read_argument(input.at("arg")));
        } else {
            given.emplace_back(name.empty() ? fmt::format("arg{}", given.size()) : name,
                               read_argument(input.at("arg")));
        }
    }
    const auto take = [&](std::string_view name) {
        const auto found = std::ranges::find_if(given, [&](const auto& entry) { return entry.first == name; });
        return found != given.end() ? std::exchange(found->second, {}) : Argument();
    };
    const auto add_operand = [&](const Argument& argument) {
        if (draft.operands.empty() && argument.is_reference()) {
            draft.first_operand = argument.references[0];
        }
        draft.operands.push_back(argument.is_reference() ? tensor_for(argument) : kNone);
    };
    const auto add_attribute = [&](std::string_view name, const Argument& argument) {
        if (!argument.literal.is_none()) {
            draft.node.attributes.set(std::string(name), argument.literal);
        }
        for (const std::string& reference : argument.references) {
            draft.operands.push_back(tensor_named(reference));
        }
    };
    const auto formals = schema != nullptr ? std::span(schema->arguments) : std::span<const Formal>();
    for (const Formal& formal : formals) {
        const Argument argument = formal.kind != Formal::Kind::Other ? take(formal.name) : Argument();
        if (formal.kind == Formal::Kind::Tensor) {
            add_operand(argument);
            add_attribute(formal.name, {argument.is_reference() ? Attribute() : argument.literal});
        } else if (argument.literal.is_list()) {
            std::ranges::for_each(argument.items(), add_operand);
            add_attribute(formal.name, {argument.literal.as_list().size()});
        }
    }
    for (const Formal& formal : formals) {
        add_attribute(formal.name, take(formal.name));
    }
    for (const auto& [name, argument] : given) {
        add_attribute(name, argument);
    }
}

void GraphReader::commit(Draft& draft) {
    for (const Id operand : draft.operands) {
        draft.node.inputs.push_back(operand != kNone ? tensors.current(operand) : kNone);
    }
    reading_.expansion.add(draft.node);
    graph.nodes.push_back(std::move(draft.node));
    for (const std::string& name : draft.results) {
        if (name.empty()) {
            graph.nodes.back().outputs.push_back(kNone);
            continue;
        }
        const ValueId value = graph.add_result(type_named(name));
        reading_.expansion.add(graph.values[value]);
        by_name_[name] = tensors.add(value);
    }
}

/// The schema says that `to` and `reshape` give views, but they copy where they must.
GraphReader::Sharing GraphReader::sharing_of(const Schema& schema, const Draft& draft) const {
    const Node& node = graph.nodes.back();
    const Document* from = meta_of(draft.first_operand);
    const Document* to = draft.results.empty() ? nullptr : meta_of(draft.results[0]);
    const bool gives_input =
        contains(schema.name, "dropout") && definition_of(reading_.model, graph, node).has(Trait::Relabels);
    const bool may_view = among("inplace_view", schema.tags) || std::ranges::count(schema.results, "view") > 0 ||
                          among(schema.name, "type_as unsafe_split unsafe_chunk");
    if (from == nullptr || to == nullptr || (!may_view && !gives_input)) {
        return Sharing::Copy;
    }
    const bool converts = among(schema.name, "to type_as contiguous pin_memory");
    if (!converts && !among(schema.name, "reshape reshape_as flatten ravel")) {
        return Sharing::View;
    }
    const auto device = [](const Document& meta) {
        const Document* index = member(meta.at("device"), "index");
        return std::pair(text_of(meta.at("device").at("type")), index != nullptr ? whole_number(*index) : 0);
    };
    if (dtype_of(from->at("dtype")) != dtype_of(to->at("dtype")) || device(*from) != device(*to) ||
        node.attributes.flag("copy")) {
        return Sharing::Copy;
    }
    const std::optional<Layout> before = layout_of(*from);
    const std::optional<Layout> after = layout_of(*to);
    if (!before || !after) {
        return Sharing::Unknown;
    }
    return before->walks_like(*after) ? Sharing::View : Sharing::Copy;
}

/// An op of the user's that returns nothing is there for what it writes, so what follows depends on it.
void GraphReader::track_unknown_writes(const Draft& draft) {
    for (std::uint32_t position = 0; position < draft.operands.size(); ++position) {
        const Value& operand = graph.values[graph.nodes.back().inputs[position]];
        if (operand.type.kind == TypeKind::Tensor && operand.kind != ValueKind::Constant) {
            tensors.write(draft.operands[position], position, graph.add_result(operand.type));
        }
    }
}

void GraphReader::track_memory(const Schema& schema, const Draft& draft) {
    Node& node = graph.nodes.back();
    if (const Document* input = schema.name == "as_strided" ? meta_of(draft.first_operand) : nullptr) {
        const std::optional<Layout> layout = layout_of(*input);
        if (const auto order = layout ? layout->dense_order() : std::nullopt) {
            node.attributes.set(dialects::torch::kMemoryOrder, Attribute::of_integers(*order));
        }
    }
    if (const Sharing sharing = sharing_of(schema, draft); sharing != Sharing::Copy) {
        for (std::uint32_t output = 0; output < node.outputs.size(); ++output) {
            if (node.outputs[output] != kNone) {
                node.views.push_back({output, 0});
                by_name_[draft.results[output]] =
                    tensors.add_view(node.outputs[output], draft.operands[0], sharing == Sharing::View);
            }
        }
        if (among("inplace_view", schema.tags)) {
            by_name_[draft.first_operand] = by_name_[draft.results[0]];
        }
        return;
    }
    for (const Formal& formal : schema.arguments) {
        const auto written = formal.is_written ? positions_of(schema, node, formal.name) : dialects::torch::Positions();
        const std::size_t result =
            std::ranges::find(schema.results, "=" + std::string(formal.name)) - schema.results.begin();
        const bool is_returned = result < std::min(schema.results.size(), draft.results.size()) && written.count == 1 &&
                                 !draft.results[result].empty();
        for (auto at = static_cast<std::uint32_t>(written.first);
             at < std::min(written.first + written.count, draft.operands.size()); ++at) {
            const Id tensor = draft.operands[at];
            if (tensor == kNone) {
                continue;
            }
            tensors.write(tensor, at,
                          is_returned ? node.outputs[result] : graph.add_result(graph.values[node.inputs[at]].type));
            if (is_returned) {
                by_name_[draft.results[result]] = tensor;
            }
        }
    }
}

}  // namespace opscope::torch
