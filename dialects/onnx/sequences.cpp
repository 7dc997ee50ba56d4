// Sequences and optionals.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

using Items = std::vector<Fact>;

void set_sequence(Inference& at, Items items) {
    Fact& result = at.results[0];
    for (std::size_t index = 0; index < items.size(); ++index) {
        result = index == 0 ? type_only(items[0]) : either(result, items[index]);
    }
    result.kind = TypeKind::Sequence;
    // Each insertion copies the list, so only short ones are followed.
    if (std::ssize(items) <= kLongestContents) {
        result.items = std::make_shared<const Items>(std::move(items));
    }
}

Fact element_of(const Fact& sequence) {
    Fact element = type_only(sequence);
    element.kind = TypeKind::Tensor;
    return element;
}

const Items& items_of(const Inference& at) {
    return at.fact(0).items ? *at.fact(0).items : throw Undetermined();
}

/// A position among `count` elements, which may count from the end.
std::ptrdiff_t position(const Inference& at, std::size_t input, std::int64_t count, std::int64_t last) {
    const std::int64_t given = at.has(input) ? number_of(at.scalar(input)) : last;
    const std::int64_t index = given < 0 ? given + count : given;
    return index >= 0 && index <= last ? index : throw Undetermined();
}

void empty_sequence(Inference& at) {
    set_dtype_from(at, "dtype", DType::Float32);
    set_sequence(at, {});
}

void insert(Inference& at) {
    at.results[0] = either(element_of(at.fact(0)), at.fact(1));
    at.results[0].kind = TypeKind::Sequence;
    Items items = items_of(at);
    items.insert(items.begin() + position(at, 2, std::ssize(items), std::ssize(items)), at.fact(1));
    set_sequence(at, std::move(items));
}

void erase(Inference& at) {
    at.results[0] = type_only(at.fact(0));
    Items items = items_of(at);
    items.erase(items.begin() + position(at, 1, std::ssize(items), std::ssize(items) - 1));
    set_sequence(at, std::move(items));
}

void element(Inference& at) {
    at.results[0] = element_of(at.fact(0));
    if (at.fact(0).items) {
        const Items& items = items_of(at);
        at.results[0] = items[position(at, 1, std::ssize(items), std::ssize(items) - 1)];
    } else if (const auto& cut = at.fact(0).contents) {
        const Extent count = divide_up(cut->at(1), cut->at(2));
        const Extent index = select(is_less(at.scalar(1), 0), at.scalar(1) + count, at.scalar(1));
        Extents shape = at.shape(0);
        shape.at(number_of(cut->at(0))) = minimum(cut->at(1) - index * cut->at(2), cut->at(2));
        at.set(shape);
    }
}

void length(Inference& at) {
    at.set({});
    at.results[0].contents = Extents{std::ssize(items_of(at))};
}

void split_to_sequence(Inference& at) {
    at.results[0] = {.dtype = at.fact(0).dtype, .kind = TypeKind::Sequence};
    Extents piece = at.shape(0);
    const std::size_t axis = front_axis(at.integer("axis"), at.rank(0));
    const Extent whole = piece[axis];
    if (!at.has(1)) {
        return at.set(reduced(piece, {at.integer("axis")}, at.integer("keepdims") != 0));
    }
    piece[axis] = Extent::unknown();
    at.set(piece);
    if (at.rank(1) == 0) {
        at.results[0].contents = Extents{static_cast<std::int64_t>(axis), whole, at.scalar(1)};
        return;
    }
    Items items;
    for (const Extent& size : at.elements(1)) {
        piece[axis] = size.rests_on_data() ? Extent::unknown() : size;
        items.push_back({.dtype = at.fact(0).dtype, .shape = piece});
    }
    set_sequence(at, std::move(items));
}

void join_elements(Inference& at) {
    at.set_dtype(at.fact(0).dtype);
    const bool adds_axis = at.integer("new_axis") != 0;
    Items parts = at.fact(0).items ? items_of(at) : Items{element_of(at.fact(0))};
    for (Fact& part : parts) {
        if (adds_axis && part.shape) {
            const std::size_t axis = front_axis(at.integer("axis"), part.rank() + 1);
            part.shape->insert(part.shape->begin() + static_cast<std::ptrdiff_t>(axis), 1);
        }
    }
    if (!at.fact(0).items) {
        parts.emplace_back();  // any number more
    }
    concatenate(at, parts, at.integer("axis"));
}

void make_optional(Inference& at) {
    if (at.has(0)) {
        at.results[0] = at.fact(0);
    }
    at.results[0].kind = TypeKind::Optional;
}

void optional_element(Inference& at) {
    const Fact& given = at.fact(0);
    at.results[0] = given;
    if (given.kind == TypeKind::Optional) {
        // An optional sequence has the same type here as an optional array, so only the file can tell them apart.
        const ValueId result = at.node.outputs[0];
        const bool is_declared_sequence = result != kNone && at.graph.values[result].type.kind == TypeKind::Sequence;
        at.results[0].kind = is_declared_sequence || given.items ? TypeKind::Sequence : TypeKind::Tensor;
    }
}

}  // namespace

void add_sequences(OpTable& all) {
    all.add("SequenceEmpty", {OpKind::Allocation, empty_sequence});
    all.add("SequenceConstruct", {OpKind::Indexing, [](Inference& at) { set_sequence(at, at.facts_from(0)); }});
    all.add("SequenceInsert", {OpKind::Indexing, insert});
    all.add("SequenceErase", {OpKind::Indexing, erase});
    all.add("SequenceAt", {OpKind::Indexing, element});
    all.add("SequenceLength", {OpKind::Shape, length, Trait::IgnoresData});
    all.add("SplitToSequence", {OpKind::Indexing, split_to_sequence, Trait::AxisOfInput});
    all.add("ConcatFromSequence", {OpKind::Indexing, join_elements});
    all.add("Optional", {OpKind::Shape, make_optional});
    all.add("OptionalGetElement", {OpKind::Shape, optional_element});
    all.add("OptionalHasElement", {OpKind::Shape, [](Inference& at) { at.set({}); }});
}

}  // namespace opscope::dialects::onnx
