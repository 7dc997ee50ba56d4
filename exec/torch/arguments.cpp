#include "exec/torch/arguments.h"

#include "base/text.h"
#include "base/word_list.h"
#include "exec/onnx/converters.h"
#include "exec/torch/aliases.h"

namespace opscope::exec::torch {
namespace {

/// The recorded type of the result, or opscope's own choice of memory and device, stands in for these.
constexpr std::string_view kWithoutEffect =
    "dtype layout device pin_memory memory_format non_blocking copy cudnn_enabled cudnn_enable implicit sparse_grad "
    "scale_grad_by_freq sparse half_to_float aliases memory_order";

const dialects::torch::Schema& schema_of(const Node& node) {
    const dialects::torch::Schema* schema = dialects::torch::find_schema(node.op);
    if (schema == nullptr) {
        fail("its arguments are not known");
    }
    return *schema;
}

}  // namespace

Arguments::Arguments(const Lowering& lowering) : n(lowering), b(lowering.b), schema_(schema_of(lowering.node)) {}

dialects::torch::Positions Arguments::positions(std::string_view name) const {
    read_.emplace(name);
    return positions_of(schema_, n.node, name);
}

bool Arguments::has(std::string_view name) const {
    const auto [first, count] = positions(name);
    return n.definition.attribute(n.node, name) != nullptr || (count > 0 && n.optional(first));
}

const Attribute& Arguments::literal(std::string_view name) const {
    const Attribute* given = n.definition.attribute(n.node, name);
    if (type(name) != nullptr) {
        fail("its argument {} must be a constant", name);
    }
    if (given == nullptr) {
        fail("its argument {} is missing", name);
    }
    return *given;
}

bool Arguments::is(std::string_view name, double number) const {
    return has(name) && type(name) == nullptr && real(name) == number;
}

const Type* Arguments::type(std::string_view name, std::size_t item) const {
    const auto [first, count] = positions(name);
    return item < count && n.optional(first + item) ? &n.input_type(first + item) : nullptr;
}

Slot Arguments::number(const Attribute& given) const {
    if (given.is_real()) {
        return b.number(DType::Float64, given.as_real());
    }
    return given.is_bool() ? b.number(DType::Bool, given.as_real()) : b.integer(given.as_integer());
}

Slot Arguments::value(std::string_view name) const {
    return type(name) != nullptr ? n.in(positions(name).first) : number(literal(name));
}

Slots Arguments::list(std::string_view name) const {
    auto [next, count] = positions(name);
    const Attribute* given = n.definition.attribute(n.node, name);
    if (given == nullptr || !given->is_list()) {
        return part(n.inputs, next, count);
    }
    Slots items;
    for (const Attribute& item : given->as_list()) {
        items.push_back(item.is_text() ? n.in(next++) : number(item));
    }
    return items;
}

Slot Arguments::sizes(std::string_view name) const {
    return positions(name).count == 0 ? b.integers(literal(name).as_integers()) : make_shape(b, list(name));
}

void Arguments::ignore(std::string_view names) const {
    for (const std::string_view name : opscope::split(names, ' ')) {
        read_.emplace(name);
    }
}

void Arguments::refuse_unread() const {
    const auto require_read = [&](std::string_view name) {
        if (!read_.contains(name) && !among(name, kWithoutEffect)) {
            fail("there is no kernel for its argument {}", quoted(name));
        }
    };
    for (const auto& [name, given] : n.attributes) {
        if (!n.definition.is_default(name, given)) {
            require_read(name);
        }
    }
    for (const dialects::torch::Formal& formal : schema_.arguments) {
        const auto [first, count] = positions_of(schema_, n.node, formal.name);
        if (count > 0 && n.optional(first) && !formal.is_written) {
            require_read(formal.name);
        }
    }
}

Slots as_onnx(const Arguments& a, std::string op, Attributes attributes, const Slots& inputs, std::size_t outputs) {
    constexpr int kOpset = 22;
    const Node node{.op = std::move(op),
                    .opset = kOpset,
                    .attributes = std::move(attributes),
                    .inputs = std::vector<ValueId>(inputs.size(), kNone),
                    .outputs = part(a.n.node.outputs, 0, outputs)};
    return (*onnx_converters().find(node.op))(a.n.of(node, inputs));
}

void AtenConverters::add_converter(std::string_view names, const std::function<Slots(const Arguments&)>& convert) {
    all_.add(names, [convert](const Lowering& n) {
        require_tracked_aliases(n);
        const Arguments arguments(n);
        Slots results = convert(arguments);
        arguments.refuse_unread();
        return with_aliases(n, std::move(results));
    });
}

}  // namespace opscope::exec::torch
