// NumPy's indexing, and other ops that pick elements.
#include <algorithm>

#include "base/text.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// One entry between the brackets.
struct Subscript {
    enum class Kind : std::uint8_t { Range, Positions, Mask, NewAxis };
    Kind kind = Kind::NewAxis;
    Slice slice;
    Fact index;
};

/// Reads a node's index inputs, from one position on.
class SubscriptReader {
public:
    SubscriptReader(const Inference& at, std::size_t first) : at_(at), next_(first) {}

    std::vector<Subscript> read() {
        const Attribute* list = at_.attributes.find("idx_list");
        // The ops for one vector of indices carry a constant list in some versions.
        if (list != nullptr && !at_.definition.op.ends_with("Subtensor1")) {
            for (const Attribute& entry : list->as_list()) {
                subscripts_.push_back(entry.as_text() == "?" ? from_input() : from_text(entry.as_text()));
            }
        }
        while (next_ < at_.input_count()) {
            subscripts_.push_back(from_input());
        }
        return subscripts_;
    }

private:
    static Subscript range(std::vector<std::optional<Extent>> bounds) {
        bounds.resize(3);
        return {Subscript::Kind::Range, {bounds[0], bounds[1], bounds[2].value_or(1)}};
    }

    Subscript from_text(std::string_view text) {
        std::vector<std::optional<Extent>> bounds;
        for (const std::string_view word : opscope::split(text, ':')) {
            std::optional<Extent>& bound = bounds.emplace_back(parse_integer(word));
            if (word == "?") {
                bound = at_.has(next_) ? std::optional(at_.scalar(next_)) : std::nullopt;
                ++next_;
            }
        }
        if (bounds.size() > 1) {
            return range(bounds);
        }
        const Extents position{bounds.at(0).value_or(Extent::any_integer())};
        return {Subscript::Kind::Positions, {}, {.shape = Extents(), .contents = position}};
    }

    Subscript from_input() {
        const std::size_t input = next_++;
        if (!at_.has(input)) {
            return {};
        }
        const Fact& given = at_.fact(input);
        if (given.kind != TypeKind::Slice) {
            const bool is_mask = given.dtype == DType::Bool && at_.rank(input) > 0;
            return {is_mask ? Subscript::Kind::Mask : Subscript::Kind::Positions, {}, given};
        }
        return {Subscript::Kind::Range, slice_of(given)};
    }

    const Inference& at_;
    std::size_t next_;
    std::vector<Subscript> subscripts_;
};

/// Works out the shape of x[subscripts].
class Selection {
public:
    Selection(Inference& at, const std::vector<Subscript>& subscripts) : at_(at) {
        const auto is_array = [](const Subscript& each) { return each.index.rank() > 0; };
        has_arrays_ = std::ranges::any_of(subscripts, is_array);
        for (const Subscript& subscript : subscripts) {
            add(subscript);
        }
        shape_ = joined(shape_, part_of(at.shape(0), axis_));
        // Arrays that stand side by side keep their place, and otherwise their axes come first.
        const auto place = static_cast<std::ptrdiff_t>(are_apart_ ? 0 : arrays_at_.value_or(0));
        shape_.insert(shape_.begin() + place, arrays_.begin(), arrays_.end());
    }

    const Extents& shape() const { return shape_; }

private:
    void add(const Subscript& subscript) {
        switch (subscript.kind) {
            case Subscript::Kind::NewAxis: return shape_.push_back(1);
            case Subscript::Kind::Range: return add_range(subscript.slice);
            case Subscript::Kind::Positions: return add_positions(subscript.index);
            case Subscript::Kind::Mask: break;
        }
        for (const Extent& size : *subscript.index.shape) {
            at_.same(at_.size(0, axis_++), size, "the sizes of the array and of the mask");
        }
        add_array({total_of(subscript.index)});
    }

    void add_range(const Slice& slice) {
        const Extent size = at_.size(0, axis_);
        shape_.push_back(slice.length(size));
        const bool has_fixed_start = slice.start.value_or(0).number() >= 0;
        if (has_fixed_start && slice.stop && slice.stop->number() >= 0 && slice.step.is(1)) {
            reaches(size, *slice.stop, false);
        }
        ++axis_;
    }

    void add_positions(const Fact& index) {
        const Extent size = at_.size(0, axis_);
        at_.indexes(index, size);
        if (const auto position = index.rank() == 0 && index.contents ? index.contents->at(0).number() : std::nullopt) {
            if (*position >= 0) {
                reaches(size, Extent(*position) + 1, true);
            } else {
                at_.require({Constraint::Kind::AtLeast, size + *position, 0});
            }
        }
        if (has_arrays_) {
            add_array(index.shape ? *index.shape : throw Undetermined());
        }
        ++axis_;
    }

    void reaches(const Extent& size, const Extent& end, bool must_fit) {
        at_.require({Constraint::Kind::AtLeast, size, end, must_fit});
        if (axis_ == 0) {
            at_.takes_fixed_part();
        }
    }

    void add_array(const Extents& shape) {
        are_apart_ = are_apart_ || arrays_at_.value_or(shape_.size()) != shape_.size();
        arrays_at_ = shape_.size();
        arrays_ = at_.broadcast(arrays_, shape);
    }

    Inference& at_;
    std::int64_t axis_ = 0;
    Extents shape_;
    bool has_arrays_ = false;
    Extents arrays_;
    std::optional<std::size_t> arrays_at_;
    bool are_apart_ = false;
};

/// The positions that a subscript picks on an axis.
Integers positions_of(const Subscript& subscript, std::int64_t size) {
    const std::optional<Extents> picked = subscript.kind == Subscript::Kind::Range
                                              ? subscript.slice.of(extents_of(first_axes(size)))
                                              : subscript.index.contents;
    if (!picked || subscript.kind == Subscript::Kind::Mask) {
        throw Undetermined();
    }
    Integers positions;
    for (const Extent& position : *picked) {
        positions.push_back(static_cast<std::int64_t>(front_axis(number_of(position), size)));
    }
    return positions;
}

Extents picked_contents(const Fact& array, std::vector<Subscript> subscripts) {
    std::erase_if(subscripts, [](const Subscript& each) { return each.kind == Subscript::Kind::NewAxis; });
    subscripts.resize(array.shape->size(), {Subscript::Kind::Range});
    Integers offsets{0};
    for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
        const std::int64_t size = number_of((*array.shape)[axis]);
        const Integers positions = positions_of(subscripts[axis], size);
        Integers longer;
        for (const std::int64_t offset : offsets) {
            for (const std::int64_t position : positions) {
                longer.push_back(offset * size + position);
            }
        }
        offsets = std::move(longer);
    }
    Extents picked;
    for (const std::int64_t offset : offsets) {
        picked.push_back(array.contents->at(offset));
    }
    return picked;
}

void subtensor(Inference& at) {
    keep_type(at);
    at.results[0].source = at.fact(0).source;
    const std::vector<Subscript> subscripts = SubscriptReader(at, 1).read();
    at.set(Selection(at, subscripts).shape());
    // Arrays on several axes are taken together, and not one after another.
    const bool has_array = std::ranges::any_of(subscripts, [](const Subscript& each) { return each.index.rank() > 0; });
    if (at.fact(0).contents && !at.fact(0).contents->empty() && (!has_array || at.rank(0) == 1)) {
        at.results[0].contents = picked_contents(at.fact(0), subscripts);
    }
}

void update(Inference& at) {
    keep_type(at);
    infer_same_shape(at);
    const std::vector<Subscript> subscripts = SubscriptReader(at, 2).read();
    at.broadcast(Selection(at, subscripts).shape(), at.shape(1));

    // Graphs change one size of a shape in this way.
    const bool sets_one = at.attributes.flag("set_instead_of_inc") && subscripts.size() == 1 &&
                          subscripts[0].index.rank() == 0 && subscripts[0].index.contents;
    if (std::optional<Extents> contents = at.fact(0).contents; contents && sets_one && at.rank(0) == 1) {
        const std::int64_t position = number_of(subscripts[0].index.contents->at(0));
        (*contents)[front_axis(position, std::ssize(*contents))] = at.scalar(1);
        at.results[0].contents = std::move(contents);
    }
}

void make_slice(Inference& at) {
    at.results[0].items = std::make_shared<const std::vector<Fact>>(at.facts_from(0));
}

/// Theano gives one matrix, and its successors a vector for each axis.
void nonzero(Inference& at) {
    const Extent count = Extent::unknown();
    at.set_all(at.declared_rank() == 2 ? Extents{at.rank(0), count} : Extents{count});
}

void permute_rows(Inference& at) {
    at.set(at.broadcast(at.shape(0), at.shape(1)));
}

void choose(Inference& at) {
    at.indexes(at.fact(0), at.size(1, 0));
    at.set(at.broadcast(at.shape(0), part_of(at.shape(1), 1)));
}

/// The last input holds the sizes.
void ravel_indices(Inference& at) {
    Extents result;
    for (std::size_t input = 0; input + 1 < at.input_count(); ++input) {
        result = at.broadcast(result, at.shape(input));
    }
    at.set(result);
}

}  // namespace

Slice slice_of(const Fact& given) {
    std::vector<std::optional<Extent>> bounds;
    for (const Fact& bound : given.items ? *given.items : std::vector<Fact>(3)) {
        const Extent value = bound.contents ? bound.contents->at(0) : Extent::any_integer();
        bounds.push_back(bound.kind == TypeKind::None ? std::nullopt : std::optional(value));
    }
    bounds.resize(3);
    return {bounds[0], bounds[1], bounds[2].value_or(1)};
}

void add_indexing(OpTable& all) {
    constexpr OpKind kKind = OpKind::Indexing;
    all.add("Subtensor", {kKind, subtensor, {Trait::Picks, Trait::Views}, "x index"});
    all.add("AdvancedSubtensor AdvancedSubtensor1 AdvancedBooleanSubtensor", {kKind, subtensor, {}, "x index"});
    all.add("IncSubtensor AdvancedIncSubtensor AdvancedIncSubtensor1 AdvancedBooleanIncSubtensor",
            {kKind, update, {}, "x values index"});
    all.add("MakeSlice", {kKind, make_slice, {}, "start stop step"});
    all.add("Nonzero", {kKind, nonzero});
    all.add("PermuteRowElements", {kKind, permute_rows, {}, "x order inverse"});
    all.add("Choose", {kKind, choose, {}, "index choices"});
    all.add("UnravelIndex", {kKind, [](Inference& at) { at.set_all(at.shape(0)); }, {}, "index shape"});
    all.add("RavelMultiIndex", {kKind, ravel_indices});
}

}  // namespace opscope::dialects::theano
