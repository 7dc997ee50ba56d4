#include "exec/ops/reduce.h"

#include <bit>

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

unsigned mask_of(const Axes& axes, int rank) {
    return axes ? axis_mask(*axes, rank) : (1U << static_cast<unsigned>(rank)) - 1;
}

Dims reduced_shape(const Dims& shape, unsigned mask, bool keep_dims) {
    Dims result;
    for (int axis = 0; axis < shape.size(); ++axis) {
        if (keep_dims || !has_axis(mask, axis)) {
            result.push_back(has_axis(mask, axis) ? 1 : shape[axis]);
        }
    }
    return result;
}

/// The axes outside the mask, then those in it.
Dims masked_last(unsigned mask, int rank) {
    Dims order;
    for (const bool masked : {false, true}) {
        for (int axis = 0; axis < rank; ++axis) {
            if (has_axis(mask, axis) == masked) {
                order.push_back(axis);
            }
        }
    }
    return order;
}

/// The sizes before, in and after the last run of masked axes, which leave the mask. Axes of size 1 do not end a run.
Dims take_last_run(Dims& shape, unsigned& mask) {
    const int end = static_cast<int>(std::bit_width(mask));
    int begin = end;
    while (begin > 0 && (has_axis(mask, begin - 1) || shape[begin - 1] == 1)) {
        --begin;
    }
    const Dims lines{shape.product(0, begin), shape.product(begin, end), shape.product(end, shape.size())};
    std::fill(shape.begin() + begin, shape.begin() + end, 1);
    mask &= (1U << static_cast<unsigned>(begin)) - 1;
    return lines;
}

/// A row-major array with the same reduction. A transposed matrix needs no copy.
Tensor row_major_for_reduction(const Call& call, const Tensor& x, unsigned& mask) {
    if (!x.is_contiguous() && x.rank() == 2 && mask != 0 && x.matrix_transposed().is_contiguous()) {
        mask = (mask >> 1U | mask << 1U) & 3U;
        return x.matrix_transposed();
    }
    return call.contiguous(x);
}

void run_reduce(Call& call, const Reduction& how) {
    const Tensor& x = call.in(0);
    const bool computed = call.has(1) && call.in(1).size() > 0;
    unsigned mask = computed ? axis_mask(call.in(1).to_dims(), x.rank()) : mask_of(how.axes, x.rank());
    const Tensor& result = call.out(0, how.result, reduced_shape(x.shape(), mask, how.keep_dims));
    const bool extreme = how.op == ScalarOp::Max || how.op == ScalarOp::Min;
    if (extreme && !how.allow_empty && x.size() == 0 && result.size() > 0) {
        fail("an empty axis has no {}", how.op == ScalarOp::Max ? "maximum" : "minimum");
    }
    Tensor current = row_major_for_reduction(call, x, mask);
    Dims shape = current.shape();
    do {
        const Dims lines = take_last_run(shape, mask);
        Tensor next = mask == 0 ? result : call.make(how.accumulator, shape);
        call.backend().reduce(how.op, how.accumulator, next, current.restrided(lines, row_major_strides(lines)));
        current = std::move(next);
    } while (mask != 0);
}

/// x as contiguous (outer, length, inner), with `length` along the axis.
Tensor as_lines(const Call& call, const Tensor& x, int axis) {
    return call.contiguous(x).reshaped(around_axis(x.shape(), axis));
}

/// x as a contiguous matrix whose rows run over the masked axes.
Tensor as_rows(const Call& call, const Tensor& x, unsigned mask) {
    const Tensor moved = call.contiguous(x.transposed(masked_last(mask, x.rank())));
    const int kept = x.rank() - std::popcount(mask);
    return moved.reshaped({moved.shape().product(0, kept), moved.shape().product(kept, x.rank())});
}

DType float_work_type(const Builder& b, Slot x) {
    return is_float(b.dtype(x)) ? arithmetic_type(b.dtype(x)) : DType::Float64;
}

}  // namespace

Slot reduce(Builder& b, Slot x, const Reduction& reduction) {
    Reduction how = reduction;
    const DType wanted = how.result == DType::Unknown ? b.dtype(x) : how.result;
    how.accumulator = arithmetic_type(how.accumulator == DType::Unknown ? b.dtype(x) : how.accumulator);
    if (how.accumulator == DType::Bool && !is_bitwise(how.op)) {
        how.op = how.op == ScalarOp::Add || how.op == ScalarOp::Max ? ScalarOp::Or : ScalarOp::And;
    } else if (is_bitwise(how.op) && is_float(how.accumulator)) {
        fail("a bitwise reduction does not take floats");
    }
    const bool widens = arithmetic_type(b.dtype(x)) == DType::Float32 && how.accumulator == DType::Float64;
    x = cast(b, x, widens ? DType::Float32 : how.accumulator);
    how.result = wanted == b.dtype(x) ? wanted : how.accumulator;
    const auto run = [how](Call& call) { run_reduce(call, how); };
    return cast(b,
                b.emit({"reduce", Affinity::Anywhere, {Use::Data, Use::Host}, run}, {x, how.computed_axes}, how.result),
                wanted);
}

Slot arg_reduce(Builder& b, Slot x, ScalarOp op, const Axes& axes, bool keep_dims, bool last) {
    const auto run = [=](Call& call) {
        const Tensor& input = call.in(0);
        const unsigned mask = mask_of(axes, input.rank());
        const Tensor lines = std::has_single_bit(mask) ? as_lines(call, input, std::countr_zero(mask))
                                                       : as_rows(call, input, mask).with_axis_inserted(2);
        if (lines.shape()[1] == 0) {
            fail("an empty axis has no {}", op == ScalarOp::Max ? "maximum" : "minimum");
        }
        const Tensor& result = call.out(0, DType::Int64, reduced_shape(input.shape(), mask, keep_dims));
        call.backend().arg_reduce(op, last, result, lines);
    };
    return b.emit({"arg_reduce", Affinity::Anywhere, {Use::Data}, run}, {cast(b, x, number_type(b.dtype(x)))},
                  DType::Int64);
}

Slot accumulate(Builder& b, Slot x, ScalarOp op, Slot axis) {
    const auto run = [op](Call& call) {
        const Tensor& input = call.in(0);
        const Tensor lines = as_lines(call, input, checked_axis(call.in(1).integer(), input.rank()));
        call.backend().accumulate(op, call.out(0, input.dtype(), input.shape()), lines);
    };
    const DType work = number_type(b.dtype(x));
    return cast(b,
                b.emit({"accumulate", Affinity::Anywhere, {Use::Data, Use::Host}, run}, {cast(b, x, work), axis}, work),
                b.dtype(x));
}

Slot softmax(Builder& b, Slot x, const Axes& axes, bool logarithm) {
    const auto run = [=](Call& call) {
        const Tensor& input = call.in(0);
        const bool expiring = call.can_overwrite(0);
        const unsigned mask = mask_of(axes, input.rank());
        const Tensor rows = as_rows(call, input, mask);
        const Tensor result = expiring || rows.is_exclusive() ? rows : call.make(rows.dtype(), rows.shape());
        call.backend().softmax(logarithm, result, rows);
        const Dims order = masked_last(mask, input.rank());
        Dims back = order;
        for (int axis = 0; axis < order.size(); ++axis) {
            back[order[axis]] = axis;
        }
        call.out() = result.reshaped(input.transposed(order).shape()).transposed(back);
    };
    const DType work = float_work_type(b, x);
    const Slot result = b.emit({"softmax", Affinity::Anywhere, {Use::Data}, run}, {cast(b, x, work)}, work);
    return is_float(b.dtype(x)) ? cast(b, result, b.dtype(x)) : result;
}

Slots layer_normalize(Builder& b, Slot x, Slot scale, Slot bias, std::int64_t first_axis, double epsilon, bool centre) {
    const auto run = [=](Call& call) {
        const Tensor& input = call.in(0);
        const int first = checked_axis(first_axis, input.rank());
        const Dims row_shape = input.shape().part(first, input.rank());
        const Dims statistics = input.shape().part(0, first) + Dims::filled(row_shape.size(), 1);
        const auto per_column = [&](std::size_t at) {
            return call.has(at) ? call.contiguous(call.in(at).broadcast_to(row_shape)) : Tensor();
        };
        const Backend::Normalization how{call.out(0, input.dtype(), input.shape()),
                                         call.out(1, input.dtype(), statistics),
                                         call.out(2, input.dtype(), statistics),
                                         per_column(1),
                                         per_column(2),
                                         epsilon,
                                         centre};
        call.backend().normalize(how, call.contiguous(input).reshaped({statistics.product(), row_shape.product()}));
    };
    const DType work = float_work_type(b, x);
    const Slots inputs{cast(b, x, work), scale ? cast(b, scale, work) : scale, bias ? cast(b, bias, work) : bias};
    Slots results = b.emit({"normalize", Affinity::Anywhere, {Use::Data}, run}, inputs, std::vector(3, work));
    results[0] = cast(b, results[0], b.dtype(x));
    return results;
}

}  // namespace opscope::exec
