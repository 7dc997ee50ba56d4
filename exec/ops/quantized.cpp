#include "exec/ops/quantized.h"

#include <bit>

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/matmul.h"

namespace opscope::exec {
namespace {

bool are_bytes(const Builder& b, const Codes& codes) {
    const DType dtype = b.dtype(codes.values);
    return (dtype == DType::Int8 || dtype == DType::UInt8) && (!codes.zeros || b.dtype(codes.zeros) == dtype);
}

/// All four have the batch axes of c.
void multiply_each(const Call& call, const Tensor& c, const Quantized& a, const Quantized& b) {
    if (c.rank() == 2) {
        return call.backend().host_products().multiply(c, {call.contiguous(a.codes), a.zeros.at(0, 1)},
                                                       {b.codes, b.zeros.at(0)});
    }
    for (std::int64_t at = 0; at < c.dim(0); ++at) {
        multiply_each(call, c.at(at), {a.codes.at(at), a.zeros.at(at)}, {b.codes.at(at), b.zeros.at(at)});
    }
}

void run_integer_matmul(Call& call) {
    const bool row = call.in(0).rank() == 1;
    const bool column = call.in(2).rank() == 1;
    const Tensor& a = row ? call.in(0).with_axis_inserted(0) : call.in(0);
    const Tensor& b = column ? call.in(2).with_axis_inserted(1) : call.in(2);
    Tensor& result = call.out(0, DType::Int32, product_shape(a, b));
    const Dims batch = result.shape().part(0, result.rank() - 2);
    const Tensor a_zeros = zeros_of(call, 1, a.dtype(), batch + Dims{a.dim(-2), 1});
    if (result.size() > 0 && b.rank() == 2 &&
        (!call.has(3) || call.in(3).rank() <= 2)) {  // one tall product is faster than many
        const std::int64_t rows = a.shape().product(0, a.rank() - 1);
        multiply_each(call, result.reshaped({rows, b.dim(1)}),
                      {call.reshaped(a, {rows, a.dim(-1)}), call.reshaped(a_zeros, {rows, 1})},
                      {b, zeros_of(call, 3, b.dtype(), {1, b.dim(1)})});
    } else if (result.size() > 0) {
        multiply_each(call, result, {a.broadcast_to(batch + Dims{a.dim(-2), a.dim(-1)}), a_zeros},
                      {b.broadcast_to(batch + Dims{b.dim(-2), b.dim(-1)}),
                       zeros_of(call, 3, b.dtype(), batch + Dims{1, b.dim(-1)})});
    }
    if (row) {
        result = result.at(0, result.rank() - 2);
    }
    if (column) {
        result = result.at(0, result.rank() - 1);
    }
}

}  // namespace

bool suits_host_products(const Builder& b, const Codes& x, const Codes& y) {
    return b.program().target == Place::Host && are_bytes(b, x) && are_bytes(b, y);
}

Tensor zeros_of(const Call& call, std::size_t input, DType dtype, const Dims& shape) {
    if (call.has(input)) {
        return call.in(input).broadcast_to(shape);
    }
    const Tensor zero = call.make(dtype, {});
    *zero.data<std::uint8_t>() = 0;
    return zero.broadcast_to(shape);
}

Slot quantize_to_bytes(Builder& b, Slot x, Slot scale, Slot zero) {
    if (b.program().target != Place::Host || b.dtype(x) != DType::Float32) {
        return {};
    }
    const auto run = [](Call& call) {
        call.backend().host_products().quantize(call.out(0, DType::UInt8, call.in(0).shape()),
                                                call.contiguous(call.in(0)), static_cast<float>(call.in(1).real()),
                                                static_cast<float>(call.in(2).real()));
    };
    return b.emit({"quantize", Affinity::Host, {Use::Data}, run}, {x, scale, zero}, DType::UInt8);
}

Slot integer_matmul(Builder& b, const Codes& x, const Codes& y) {
    if (!suits_host_products(b, x, y)) {
        return {};
    }
    return b.emit({"integer_matmul", Affinity::Host, {Use::Data}, run_integer_matmul},
                  {x.values, x.zeros, y.values, y.zeros}, DType::Int32);
}

Slot narrow_matmul(Builder& b, Slot x, const Codes& weights, Slot scales, std::int64_t columns, int bits,
                   std::int64_t block) {
    const bool has_float_zeros = weights.zeros && is_float(b.dtype(weights.zeros));
    const bool has_usual_zeros = !weights.zeros || has_float_zeros || b.dtype(weights.zeros) == DType::UInt8;
    const bool has_usual_blocks =
        block >= 16 && block <= 1 << 20 && std::has_single_bit(static_cast<std::uint64_t>(block));
    if (b.program().target != Place::Host || b.dtype(weights.values) != DType::UInt8 || !has_usual_zeros ||
        !has_usual_blocks || arithmetic_type(b.dtype(x)) != DType::Float32) {
        return {};
    }
    const auto run = [=](Call& call) {
        const Tensor& given = call.in(0);
        const std::int64_t depth = given.dim(-1);
        const std::int64_t blocks = divide_up(depth, block);
        const auto by_column = [&](std::size_t input, std::int64_t each) {
            return call.contiguous(call.in(input)).reshaped({checked_size({columns}), each});
        };
        const NarrowMatrix matrix{
            by_column(1, blocks * block * bits / 8), by_column(2, blocks),
            call.has(3) ? by_column(3, has_float_zeros ? blocks : divide_up(blocks * bits, 8)) : Tensor(), bits, block};
        const Dims leading = given.shape().part(0, given.rank() - 1);
        const Tensor& result = call.out(0, DType::Float32, leading + Dims{columns});
        if (result.size() > 0) {
            call.backend().host_products().multiply(result.reshaped({leading.product(), columns}),
                                                    call.contiguous(given).reshaped({leading.product(), depth}),
                                                    matrix);
        }
    };
    const Slot zeros = has_float_zeros ? cast(b, weights.zeros, DType::Float32) : weights.zeros;
    return b.emit({"narrow_matmul", Affinity::Host, {Use::Data}, run},
                  {cast(b, x, DType::Float32), weights.values, cast(b, scales, DType::Float32), zeros}, DType::Float32);
}

}  // namespace opscope::exec
