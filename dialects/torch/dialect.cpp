// Joins ATen's schemas with the tables in this folder.
#include <algorithm>
#include <array>
#include <mutex>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

constexpr std::string_view kConversions = "to _to_copy type_as prims.convert_element_type prims.device_put";
constexpr std::string_view kDropouts = "dropout feature_dropout alpha_dropout feature_alpha_dropout";

const OpTable& table() {
    static const OpTable kTable = [] {
        OpTable all;
        for (const auto add : {add_control, add_kinds, add_products, add_waits}) {
            add(all);
        }
        return all;
    }();
    return kTable;
}

OpKind kind_by_schema(const Schema& schema) {
    if (among("nondeterministic_seeded", schema.tags)) {
        return OpKind::Random;
    }
    if (among("pointwise", schema.tags) || schema.name.starts_with("special_")) {
        return OpKind::Elementwise;
    }
    if (among("reduction", schema.tags)) {
        return OpKind::Reduction;
    }
    if (among("symbolic", schema.tags) || among("inplace_view", schema.tags) ||
        std::ranges::count(schema.results, "view") > 0) {
        return OpKind::Shape;
    }
    return schema.name.starts_with("linalg_") ? OpKind::LinearAlgebra : OpKind::Other;
}

/// What a node does beyond its op, which only its types or its flags show.
struct Use {
    enum Move : std::uint8_t { Stays, ToHost, ToDevice };

    Move move = Stays;
    bool casts = false;
    bool changes_nothing = false;

    std::size_t number() const { return changes_nothing ? 1 : 2 * (2 * move + (casts ? 1 : 0)); }
    static constexpr std::size_t kCount = 11;
};

Use conversion(const Graph& graph, const Node& node, std::size_t source) {
    const auto exists = [&](const std::vector<ValueId>& ids, std::size_t at) {
        return at < ids.size() && ids[at] < graph.values.size();
    };
    if (!exists(node.inputs, source) || !exists(node.outputs, 0)) {
        return {};
    }
    const Type& from = graph.values[node.inputs[source]].type;
    const Type& to = graph.values[node.outputs[0]].type;
    Use use{.casts = from.dtype != to.dtype};
    if (from.on_gpu != to.on_gpu) {
        use.move = to.on_gpu ? Use::ToDevice : Use::ToHost;
    }
    use.changes_nothing = !use.casts && use.move == Use::Stays;
    return use;
}

/// As `x[:, :]` and `x.expand(x.shape)` do.
bool keeps_shape(const Graph& graph, const Node& node) {
    if (!conversion(graph, node, 0).changes_nothing) {
        return false;
    }
    const auto& shape = graph.values[node.inputs[0]].type.shape;
    return shape && shape == graph.values[node.outputs[0]].type.shape && std::ranges::count(*shape, Dim()) == 0;
}

Use use_of(const Schema& schema, const Graph& graph, const Node& node) {
    if (among(schema.name, kConversions)) {
        return conversion(graph, node, 0);
    }
    if (among(schema.name, "slice expand view reshape")) {
        return {.changes_nothing = keeps_shape(graph, node)};
    }
    if (schema.name == "copy") {
        return {.move = conversion(graph, node, 1).move};
    }
    if (among(schema.name, kDropouts)) {
        const auto is = [&](const char* name, const Attribute& value) {
            return node.attributes.has(name) && node.attributes.at(name) == value;
        };
        return {.changes_nothing = is("train", false) || is("p", 0.0)};
    }
    return {};
}

OpDefinition define(const Schema& schema, std::string_view input_names, const Use& use) {
    const OpDefinition* listed = table().find(schema.name);
    OpDefinition definition = listed != nullptr ? *listed : OpDefinition{kind_by_schema(schema)};
    definition.name = schema.name;
    definition.op = schema.name;
    if (definition.title.empty()) {
        definition.title = replace_all(schema.name, "_operator.", "");
    }
    definition.input_names = input_names;
    definition.defaults = schema.defaults;
    definition.detail = detail_of;
    if (use.casts) {
        definition.kind = OpKind::Elementwise;
        definition.traits.add(Trait::Casts);
    }
    if (use.move != Use::Stays) {
        definition.kind = OpKind::Transfer;
        definition.traits.add(use.move == Use::ToHost ? Trait::CopiesToHost : Trait::CopiesToDevice);
    }
    if (use.changes_nothing) {
        definition.kind = OpKind::Shape;
        definition.traits = {Trait::Relabels, Trait::Bookkeeping};
    }
    if (use.move != Use::Stays && !use.casts && schema.name != "copy") {
        definition.traits.add(Trait::Relabels);
    }
    return definition;
}

/// The places after a list, and those of computed sizes, vary from node to node.
std::string names_of_inputs(const Schema& schema) {
    std::vector<std::string_view> names;
    for (const Formal& formal : schema.arguments) {
        if (formal.kind != Formal::Kind::Other) {
            names.push_back(formal.name);
        }
        if (formal.kind == Formal::Kind::TensorList) {
            return join(names, " ");
        }
    }
    const bool writes = std::ranges::any_of(schema.arguments, &Formal::is_written);
    names.emplace_back(writes ? "base" : "number");
    return join(names, " ");
}

/// The definitions of one overload, each made when first asked for.
struct Overload {
    std::array<std::once_flag, Use::kCount> made;
    std::array<std::unique_ptr<const OpDefinition>, Use::kCount> by_use;
    std::once_flag named;
    std::string input_names;
};

const OpDefinition* find(const Graph& graph, const Node& node) {
    if (node.op.starts_with("higher_order.")) {
        return table().find(node.op);
    }
    const Schema* schema = find_schema(node.op);
    if (schema == nullptr || !node.bodies.empty()) {
        return find_call(node);
    }
    static std::vector<Overload> overloads(schema_count());
    Overload& overload = overloads[schema->number];
    const Use use = use_of(*schema, graph, node);
    std::call_once(overload.made[use.number()], [&] {
        std::call_once(overload.named, [&] { overload.input_names = names_of_inputs(*schema); });
        overload.by_use[use.number()] =
            std::make_unique<const OpDefinition>(define(*schema, overload.input_names, use));
    });
    return overload.by_use[use.number()].get();
}

}  // namespace

constinit const Dialect kDialect{
    .family = Family::Torch,
    .name = "torch",
    .find = find,
    .lacks_gpu_form = [](const OpDefinition&, const Graph&, const Node&) { return std::optional<HostReason>(); },
    .records_types = true,
    .has_optional_values = true,
    .broadcasts_open_axes = false,
    .weights_are_constants = true,
    .promotes_integers = false,
    .names_results = false,
    .usual_batch = 1,
    .advice = {.all_float64 = "convert the inputs and the module with .float()",
               .float64_constant = "convert it with .float(); a tensor that is made from a NumPy array keeps "
                                   "NumPy's float64",
               .float64_creation = "ask it for float32: dtype=torch.float32",
               .host_node = "leave out the .cpu() and do this on the device, or do it after the model has returned",
               .all_on_host = "the program was exported on the CPU; to see them, export it with the module and its "
                              "inputs on the meta device, which needs no GPU"},
    .records_sizes = true,
    .records_modules = true,
    .numbers_nodes = true,
    .scalars_widen_nothing = true,
    .user_writes_copies = true};

}  // namespace opscope::dialects::torch
