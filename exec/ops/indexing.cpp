#include "exec/ops/indexing.h"

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/shape.h"

namespace opscope::exec {
namespace {

using Kinds = std::vector<Index::Kind>;

/// The inputs of an indexing kernel, after those that `inputs` and `uses` start with.
struct Operands {
    Slots inputs;
    Uses uses;
    Kinds kinds;
    bool advanced = false;
};

Slot as_indices(Builder& b, Slot indices) {
    if (!is_integer(b.dtype(indices))) {
        fail("indices must be integers, not {}", dtype_name(b.dtype(indices)));
    }
    return cast(b, indices, DType::Int64);
}

Operands operands(Builder& b, const Slots& arrays, const std::vector<Index>& indices) {
    Operands result{arrays, Uses(arrays.size(), Use::Data)};
    result.advanced = std::ranges::count(indices, Index::Kind::Array, &Index::kind) > 0;
    for (const Index& index : indices) {
        // Beside an array, a scalar is an advanced index too, which matters for the order of the result's axes.
        const bool array = index.kind == Index::Kind::Array || (result.advanced && index.kind == Index::Kind::Scalar);
        result.kinds.push_back(array ? Index::Kind::Array : index.kind);
        for (const Slot value : index.values) {
            result.inputs.push_back(array ? as_indices(b, value) : value);
            result.uses.push_back(array ? Use::Data : Use::Host);
        }
    }
    return result;
}

/// An array with the basic indices applied, and what the advanced ones make of it.
class Selection {
public:
    /// `next` is the input that holds the first index.
    void apply(const Call& call, const Tensor& x, const Kinds& kinds, std::size_t next) {
        view = x;
        int axis = 0;
        for (const Index::Kind kind : kinds) {
            if (kind != Index::Kind::NewAxis && axis >= view.rank()) {
                fail("there are too many indices for an array with {} axes", x.rank());
            }
            if (kind == Index::Kind::Slice) {
                apply_slice(call, axis++, next);
                next += 3;
            } else if (kind == Index::Kind::NewAxis) {
                view = view.with_axis_inserted(axis++);
            } else if (kind == Index::Kind::Scalar) {
                view = view.at(call.in(next++).integer(), axis);
            } else {
                add_array(call.in(next++), axis++);
            }
        }
    }

    /// Moves the axis to the front, after those that earlier arrays index.
    void add_array(const Tensor& array, int axis) {
        if (count_ == 0) {
            position_ = axis;
        } else if (axis != last_axis_ + 1) {
            position_ = 0;
        }
        last_axis_ = axis;
        broadcast_into(index_shape_, array.shape());
        view = view.with_axis_moved(axis, count_);
        arrays_[count_++] = &array;
    }

    Dims result_shape() const {
        const Dims& shape = view.shape();
        return shape.part(count_, count_ + position_) + index_shape_ + shape.part(count_ + position_, view.rank());
    }

    /// A view of an array of result_shape() whose leading axes are those of the indices.
    Tensor indices_first(Tensor result) const {
        for (int axis = 0; position_ > 0 && axis < index_shape_.size(); ++axis) {
            result = result.with_axis_moved(position_ + axis, axis);
        }
        return result;
    }

    /// Calls `use` with the index arrays, broadcast to one shape.
    template <class Use>
    void with_arrays(const Use& use) const {
        if (count_ == 1) {
            return use(std::span(arrays_[0], 1));
        }
        std::array<Tensor, kMaxRank> broadcast;
        for (int at = 0; at < count_; ++at) {
            broadcast[at] = arrays_[at]->broadcast_to(index_shape_);
        }
        use(std::span<const Tensor>(broadcast.data(), count_));
    }

    void gather_to_output(Call& call) const {
        const Tensor result = indices_first(call.out(0, view.dtype(), result_shape()));
        with_arrays([&](std::span<const Tensor> arrays) { call.backend().gather(result, view, arrays); });
    }

    Tensor view;

private:
    void apply_slice(const Call& call, int axis, std::size_t first) {
        const auto bound = [&](std::size_t at) {
            return call.has(at) ? std::optional(call.in(at).integer()) : std::nullopt;
        };
        if (call.has(first) || call.has(first + 1) || call.has(first + 2)) {
            view = slice_axis(view, axis, bound(first), bound(first + 1), bound(first + 2).value_or(1));
        }
    }

    std::array<const Tensor*, kMaxRank> arrays_{};
    int count_ = 0;
    int position_ = 0;  ///< of the indices' axes in the result
    int last_axis_ = 0;
    Dims index_shape_;
};

Slot update_view(Builder& b, const Operands& operands, ScalarOp combine) {
    const DType dtype = b.dtype(operands.inputs[0]);
    ScalarBuilder scalars({dtype, dtype});
    const bool assigns = combine == ScalarOp::Assign;
    const ScalarProgram program = assigns ? ScalarProgram() : scalars.finish({compute(combine, scalars.inputs())});
    const auto run = [kinds = operands.kinds, assigns, program](Call& call) {
        Selection selection;
        selection.apply(call, call.out() = call.writable(0), kinds, 2);
        const Tensor& target = selection.view;
        if (assigns) {
            return call.assign(target, call.in(1));
        }
        const Tensor values = call.in(1).broadcast_to(target.shape());
        call.backend().map(program, std::array{&target, &values}, std::array{&target});
    };
    return b.emit({"update", Affinity::Anywhere, operands.uses, run}, operands.inputs, dtype);
}

void run_nonzero(Call& call) {
    const Tensor mask = call.contiguous(call.in(0));
    const std::span flags(mask.data<const std::uint8_t>(), static_cast<std::size_t>(mask.size()));
    const std::int64_t count = mask.size() - std::ranges::count(flags, 0);
    auto* column = call.out(0, DType::Int64, {mask.rank(), count}).data<std::int64_t>();
    for (std::int64_t position = 0; position < std::ssize(flags) && mask.rank() > 0; ++position) {
        if (flags[position] == 0) {
            continue;
        }
        std::int64_t rest = position;
        for (int axis = mask.rank() - 1; axis > 0; rest /= mask.shape()[axis--]) {
            column[axis * count] = rest % mask.shape()[axis];
        }
        *column++ = rest;
    }
}

/// Each position along the axis, as often as it is repeated.
void run_repeated_positions(Call& call) {
    const std::int64_t length = call.in(0).integer();
    const Tensor repeats = call.in(1).broadcast_to({length});
    std::int64_t total = 0;
    for (std::int64_t at = 0; at < length; ++at) {
        total = checked_sum(total, repeats.integer(at));
        call.throw_if_stopped();
    }
    auto* next = call.out(0, DType::Int64, {total}).data<std::int64_t>();
    for (std::int64_t at = 0; at < length && total > 0; ++at) {
        next = std::fill_n(next, repeats.integer(at), at);
    }
}

}  // namespace

Tensor slice_axis(const Tensor& x, int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                  std::int64_t step) {
    if (step == 0) {
        fail("the step of a slice is zero");
    }
    const std::int64_t size = x.shape()[axis];
    step = std::clamp(step, -size - 1, size + 1);
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const std::int64_t highest = step > 0 ? size : size - 1;
    const auto resolve = [&](std::int64_t at) { return std::clamp(at < 0 ? at + size : at, lowest, highest); };
    const auto [near_end, far_end] = step > 0 ? std::pair(lowest, highest) : std::pair(highest, lowest);
    const std::int64_t first = start ? resolve(*start) : near_end;
    const std::int64_t last = stop ? resolve(*stop) : far_end;
    const std::int64_t span = std::max<std::int64_t>(step > 0 ? last - first : first - last, 0);
    return x.sliced(axis, first, step == 1 ? span : divide_up(span, std::abs(step)), step);
}

Slot index(Builder& b, Slot x, const std::vector<Index>& indices) {
    Operands given = operands(b, {x}, indices);
    const auto run = [kinds = given.kinds, advanced = given.advanced](Call& call) {
        Selection selection;
        selection.apply(call, call.in(0), kinds, 1);
        if (advanced) {
            selection.gather_to_output(call);
        } else {
            call.out() = std::move(selection.view);
        }
    };
    return b.emit(
        {given.advanced ? "gather" : "view", given.advanced ? Affinity::Anywhere : Affinity::View, given.uses, run},
        given.inputs, b.dtype(x));
}

Slot update(Builder& b, Slot x, const std::vector<Index>& indices, Slot values, ScalarOp combine) {
    const DType dtype = b.dtype(x);
    Operands given = operands(b, {x, cast(b, values, dtype)}, indices);
    if (!given.advanced) {
        return update_view(b, given, combine);
    }
    const DType work = combine == ScalarOp::Assign ? dtype : number_type(dtype);
    given.inputs[0] = cast(b, given.inputs[0], work);
    given.inputs[1] = cast(b, given.inputs[1], work);
    const auto run = [kinds = given.kinds, combine](Call& call) {
        Selection selection;
        selection.apply(call, call.out() = call.writable(0), kinds, 2);
        const Tensor spread = selection.indices_first(call.in(1).broadcast_to(selection.result_shape()));
        selection.with_arrays(
            [&](std::span<const Tensor> arrays) { call.backend().scatter(combine, selection.view, spread, arrays); });
    };
    return cast(b, b.emit({"scatter", Affinity::Anywhere, given.uses, run}, given.inputs, work), dtype);
}

Slot take(Builder& b, Slot x, Slot indices, std::int64_t axis) {
    if (const Array* known = b.constant_of(indices); known != nullptr && known->shape().empty()) {
        return view(b, x, {indices}, [axis](Call& call) {
            return call.in(0).at(call.in(1).integer(), checked_axis(axis, call.in(0).rank()));
        });
    }
    const auto run = [axis](Call& call) {
        Selection selection;
        selection.view = call.in(0);
        selection.add_array(call.in(1), checked_axis(axis, call.in(0).rank()));
        selection.gather_to_output(call);
    };
    return b.emit({"gather", Affinity::Anywhere, {Use::Data}, run}, {x, as_indices(b, indices)}, b.dtype(x));
}

std::vector<Index> along_axis(Builder& b, Slot indices, std::int64_t axis, int rank) {
    std::vector<Index> all;
    for (int at = 0; at < rank; ++at) {
        Integers order(static_cast<std::size_t>(rank), -1);
        order[at] = 0;
        const bool indexed = at == checked_axis(axis, rank);
        all.push_back(Index::array(indexed ? indices : dimshuffle(b, positions_along(b, indices, at), order)));
    }
    return all;
}

Slot nonzero(Builder& b, Slot x) {
    return b.emit({"nonzero", Affinity::Host, {Use::Data}, run_nonzero}, {cast(b, x, DType::Bool)}, DType::Int64);
}

Slot repeat(Builder& b, Slot x, Slot repeats, std::int64_t axis) {
    const Slot positions = b.emit({"repeat", Affinity::Metadata, {Use::Host}, run_repeated_positions},
                                  {dimension(b, x, axis), repeats}, DType::Int64);
    return take(b, x, positions, axis);
}

}  // namespace opscope::exec
