// Sequences and optionals exist only while lowering, as bundles of the arrays in them.
// So they cannot be inputs or outputs of a graph, a loop or a branch.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

/// The first part of a bundle tells what it stands for.
enum class Form : std::uint8_t {
    List,    ///< the elements follow
    Pieces,  ///< the array that is cut, the optional sizes, the axis, and whether pieces keep the axis
};

Slot make(const Lowering& n, Form form, const Slots& parts) {
    if (&n.graph == &n.model.top() && wants(n, 0) && std::ranges::count(n.graph.outputs, n.node.outputs[0]) > 0) {
        fail("there is no kernel that makes a sequence or an optional an output of the graph");
    }
    return n.b.bundle(Slots{n.b.integer(static_cast<std::int64_t>(form))} + parts);
}

bool has_form(const Builder& b, Slot value, Form form) {
    const Slots& parts = b.program()[value].parts;
    return !parts.empty() && nth(b.constant_integers(parts[0], "form"), 0) == static_cast<std::int64_t>(form);
}

Slots contents(const Lowering& n, Form form = Form::List) {
    if (!has_form(n.b, n.in(0), form)) {
        fail("there is no kernel for a sequence or an optional whose length is known only while running");
    }
    return part(n.b.program()[n.in(0)].parts, 1);
}

/// The constant position in an input, from 0 to `last`; by default `last`.
std::int64_t position(const Lowering& n, std::size_t input, std::int64_t size, std::int64_t last) {
    const std::int64_t given = n.optional(input) ? nth(n.b.constant_integers(n.in(input), "position"), 0) : last;
    const std::int64_t at = given < 0 ? given + size : given;
    if (at < 0 || at > last) {
        fail_index(given, size);
    }
    return at;
}

/// Where each piece starts, then where the last ends. The inputs are those of Form::Pieces.
Integers cuts(const Call& call) {
    const std::int64_t size = call.in(0).dim(call.in(2).integer());
    const bool listed = call.has(1) && call.in(1).rank() > 0;
    const std::int64_t each = call.has(1) && !listed ? std::max<std::int64_t>(call.in(1).integer(), 1) : 1;
    call.require_room({listed ? call.in(1).size() : size / each}, sizeof(std::int64_t));
    Integers starts{0};
    while (listed ? std::ssize(starts) <= call.in(1).size() : starts.back() < size) {
        const std::int64_t entry = listed ? std::ssize(starts) - 1 : 0;
        const std::int64_t length = call.has(1) ? call.in(1).integer(entry) : 1;
        if (length < (listed ? 0 : 1) || (listed && length > size - starts.back())) {
            fail("a piece of size {} does not fit an axis of size {}", length, size);
        }
        starts.push_back(starts.back() + std::min(length, size - starts.back()));
    }
    return starts;
}

Tensor piece(Call& call) {
    const Integers starts = cuts(call);
    const int axis = checked_axis(call.in(2).integer(), call.in(0).rank());
    const std::int64_t count = std::ssize(starts) - 1;
    const std::int64_t given = call.in(4).integer();
    if (given < -count || given >= count) {
        fail_index(given, count);
    }
    const std::int64_t at = given < 0 ? given + count : given;
    const Tensor found = call.in(0).sliced(axis, starts[at], starts[at + 1] - starts[at]);
    return call.has(1) || call.in(3).integer() != 0 ? found : found.at(0, axis);
}

Slot element(const Lowering& n) {
    if (has_form(n.b, n.in(0), Form::Pieces)) {
        const Slots parts = contents(n, Form::Pieces);
        return view(n.b, nth(parts, 0), part(parts, 1) + Slots{n.in(1)}, piece);
    }
    const Slots items = contents(n);
    return items[position(n, 1, std::ssize(items), std::ssize(items) - 1)];
}

Slot length(const Lowering& n) {
    if (!has_form(n.b, n.in(0), Form::Pieces)) {
        return n.b.integer(std::ssize(contents(n)));
    }
    return compute_size(n.b, contents(n, Form::Pieces), {Use::Shape, Use::Host},
                        [](Call& call) { return std::ssize(cuts(call)) - 1; });
}

Slot join_elements(const Lowering& n) {
    const std::int64_t axis = n.attributes.at("axis").as_integer();
    Slots items = contents(n);
    for (Slot& item : items) {
        item = cast(n.b, n.attributes.flag("new_axis") ? expand_dims(n.b, item, {axis}) : item, n.b.dtype(items[0]));
    }
    return concatenate(n.b, items, n.b.integer(axis));
}

/// Since opset 18, a plain array may stand where an optional is expected.
Slots optional_contents(const Lowering& n) {
    if (!n.optional(0)) {
        return {};
    }
    return n.input_type(0).kind == TypeKind::Optional ? contents(n) : Slots{n.in(0)};
}

}  // namespace

void add_sequences(Converters& all) {
    all.add("SequenceEmpty SequenceConstruct Optional", [](const Lowering& n) {
        Slots items = n.inputs;
        std::erase(items, Slot());
        return make(n, Form::List, items);
    });
    all.add("SplitToSequence", [](const Lowering& n) {
        return make(n, Form::Pieces,
                    {n.in(0), n.optional(1), n.b.integer(n.attributes.integer("axis", 0)),
                     n.b.integer(n.attributes.integer("keepdims", 1))});
    });
    all.add("SequenceInsert", [](const Lowering& n) {
        Slots items = contents(n);
        items.insert(items.begin() + position(n, 2, std::ssize(items), std::ssize(items)), n.in(1));
        return make(n, Form::List, items);
    });
    all.add("SequenceErase", [](const Lowering& n) {
        Slots items = contents(n);
        items.erase(items.begin() + position(n, 1, std::ssize(items), std::ssize(items) - 1));
        return make(n, Form::List, items);
    });
    all.add("SequenceAt", element);
    all.add("SequenceLength", length);
    all.add("ConcatFromSequence", join_elements);
    all.add("OptionalHasElement",
            [](const Lowering& n) { return n.b.number(DType::Bool, optional_contents(n).empty() ? 0 : 1); });
    all.add("OptionalGetElement", [](const Lowering& n) { return part(optional_contents(n), 0, 1); });
}

}  // namespace opscope::exec::onnx
