// Quantised ops. A device takes integer products in float64, where they are exact.
#include "exec/onnx/quantization.h"

#include "exec/onnx/families.h"
#include "exec/onnx/layers.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"
#include "graph/narrow_types.h"

namespace opscope::exec::onnx {
namespace {

constexpr DType kExact = DType::Float64;

/// Constants of fewer than 8 bits, as weights often are, become int8.
Slot unpacked(Builder& b, Slot x) {
    const Array* packed = b.constant_of(x);
    const bool is_packed = packed != nullptr && is_integer(packed->dtype()) && is_narrow(packed->dtype());
    return is_packed ? b.constant(widened(*packed)) : x;
}

Slot or_zero(Builder& b, Slot zero_point, DType dtype) {
    return zero_point ? zero_point : b.number(dtype, 0);
}

/// A scale or a zero point, which may be one for each position or each block along the axis, ready to broadcast.
Slot spread(const Lowering& n, Slot parameter, Slot x) {
    Builder& b = n.b;
    const std::int64_t axis = n.attributes.integer("axis", 1);
    const std::int64_t block = n.attributes.integer("block_size", 0);
    if (!parameter || block <= 0) {
        return parameter ? align(b, parameter, x, axis) : parameter;
    }
    return take(b, parameter, map(b, ScalarOp::Div, {positions_along(b, x, axis), b.integer(block)}), axis);
}

/// The result has the type of the zero point.
Slot quantize(Builder& b, Slot x, Slot scale, Slot zero_point) {
    return map(b, {x, scale, zero_point}, [](const Scalars& v) {
        const Scalar steps = round_even(v[0].to(DType::Float32) / v[1].to(DType::Float32));
        return saturate(steps + v[2].to(DType::Float32), v[2].dtype());
    });
}

Slot dequantize(Builder& b, Slot x, Slot scale, Slot zero_point) {
    return map(b, {x, scale, or_zero(b, zero_point, b.dtype(x))}, [](const Scalars& v) {
        return (v[0].to(DType::Float32) - v[2].to(DType::Float32)) * v[1].to(DType::Float32);
    });
}

Slot quantize_node(const Lowering& n) {
    const Slot zero_point =
        or_zero(n.b, spread(n, n.optional(2), n.in(0)), dtype_attribute(n, "output_dtype", DType::UInt8));
    return quantize(n.b, n.in(0), spread(n, n.in(1), n.in(0)), zero_point);
}

Slot dequantize_node(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = unpacked(b, n.in(0));
    return cast(b, dequantize(b, x, spread(n, n.in(1), x), spread(n, unpacked(b, n.optional(2)), x)),
                dtype_attribute(n, "output_dtype", b.dtype(n.in(1))));
}

/// The uint8 values, their scale and their zero point.
Slots quantize_by_range(Builder& b, Slot x) {
    const Slots parameters =
        map_many(b, {fold(b, ScalarOp::Min, x, {}, false), fold(b, ScalarOp::Max, x, {}, false)}, [](const Scalars& v) {
            const Scalar least = smaller(v[0], v[0].like(0));
            const Scalar range = larger(v[1], v[1].like(0)) - least;
            const Scalar scale = select(range > 0, range / range.like(255), range.like(1));
            return Scalars{scale, saturate(round_even(-least / scale), DType::UInt8)};
        });
    const Slot on_host = quantize_to_bytes(b, x, parameters[0], parameters[1]);
    return Slots{on_host ? on_host : quantize(b, x, parameters[0], parameters[1])} + parameters;
}

Slot centred(Builder& b, Slot x, Slot zero_point) {
    return map(b, {x, or_zero(b, zero_point, b.dtype(x))},
               [](const Scalars& v) { return v[0].to(kExact) - v[1].to(kExact); });
}

/// A vector of parameters of a left operand has one for each row.
Slot by_row(Builder& b, Slot parameter) {
    const auto shape = [](Call& call) {
        const Tensor& given = call.in(0);
        if (given.size() == 1) {
            return Dims();
        }
        return given.rank() == 1 ? Dims{given.size(), 1} : given.shape();
    };
    return parameter ? reshape_by(b, {parameter}, shape) : parameter;
}

Slot integer_product(Builder& b, Slot x, Slot x_zero, Slot y, Slot y_zero) {
    const Slot row_zeros = by_row(b, x_zero);
    const Slot on_host = integer_matmul(b, {x, row_zeros}, {y, y_zero});
    return on_host ? on_host : matmul(b, centred(b, x, row_zeros), centred(b, y, y_zero));
}

Slot integer_convolution(const Lowering& n, Slot x, Slot x_zero, Slot filters, Slot filter_zero, Slot bias) {
    Builder& b = n.b;
    if (const Slot sums =
            convolve_integers(b, {x, x_zero}, {filters, filter_zero}, window_of(n), n.attributes.integer("group", 1))) {
        return bias ? map(b, ScalarOp::Add, {sums, align(b, bias, sums, 1)}) : sums;
    }
    return convolution(n, centred(b, x, x_zero),
                       centred(b, filters, filter_zero ? align(b, filter_zero, filters, 0) : Slot()), bias);
}

/// Integer sums as the real numbers that they stand for.
Slot rescale(Builder& b, Slot sums, Slot first_scale, Slot second_scale) {
    return map(b, {sums, first_scale, second_scale}, [](const Scalars& v) {
        return v[0].to(DType::Float32) * (v[1].to(DType::Float32) * v[2].to(DType::Float32));
    });
}

Slot requantize(Builder& b, Slot sums, Slot first_scale, Slot second_scale, Slot scale, Slot zero_point) {
    return map(b, {sums, first_scale, second_scale, scale, zero_point}, [](const Scalars& v) {
        const Scalar factor = v[1].to(DType::Float32) * v[2] / v[3];
        return saturate(round_even(v[0].to(DType::Float32) * factor) + v[4].to(DType::Float32), v[4].dtype());
    });
}

Slot quantized_convolution(const Lowering& n) {
    const Slot sums = integer_convolution(n, n.in(0), n.in(2), n.in(3), n.in(5), n.optional(8));
    return requantize(n.b, sums, n.in(1), align(n.b, n.in(4), sums, 1), n.in(6), n.in(7));
}

Slot quantized_gemm(const Lowering& n) {
    Builder& b = n.b;
    const double alpha = n.attributes.real("alpha", 1);
    if (n.optional(6) && alpha != 1) {
        fail("there is no kernel for a bias together with alpha");
    }
    const Slot x = transposed_if(n, n.in(0), "transA");
    const Slot y = transposed_if(n, n.in(3), "transB");
    Slot sums = add_optional(b, integer_product(b, x, n.in(2), y, n.in(5)), n.optional(6));
    if (alpha != 1) {
        sums = map(b, {sums}, [alpha](const Scalars& v) { return v[0].to(kExact) * alpha; });
    }
    return n.optional(7) ? requantize(b, sums, n.in(1), n.in(4), n.in(7), n.in(8)) : rescale(b, sums, n.in(1), n.in(4));
}

/// The real values of the input at this position, whose scale and zero point follow it.
Slot real_input(const Lowering& n, std::size_t position) {
    return dequantize(n.b, n.in(position), n.in(position + 1), n.optional(position + 2));
}

/// Quantises by the scale at this position, and the zero point that follows it.
Slot quantized_result(const Lowering& n, Slot x, std::size_t position) {
    return quantize(n.b, x, n.in(position), or_zero(n.b, n.optional(position + 1), n.b.dtype(n.in(0))));
}

Slot quantized_pool(const Lowering& n) {
    if (n.attributes.flag("channels_last")) {
        fail("there is no kernel for channels_last");
    }
    const Slot x = real_input(n, 0);
    return quantized_result(n, n.attributes.has("kernel_shape") ? average_pool(n, x) : global_average_pool(n.b, x), 3);
}

/// The last axis of bytes as one of the narrower numbers in them, lowest bits first.
Slot split_bytes(Builder& b, Slot bytes, std::int64_t bits) {
    Integers shifts;
    for (std::int64_t shift = 0; shift < 8; shift += bits) {
        shifts.push_back(shift);
    }
    return map(b, {expand_dims(b, bytes, {-1}), b.integers(shifts)}, [bits](const Scalars& v) {
        return (compute(ScalarOp::ShiftRight, {v[0], v[1]}) & v[1].like((1 << bits) - 1)).to(DType::UInt8);
    });
}

/// A product with weights of a few bits, which have a scale and a zero point for each block of each column.
Slot narrow_product(const Lowering& n) {
    Builder& b = n.b;
    refuse_inputs(n, {4});
    const std::int64_t bits = n.attributes.integer("bits", 4);
    if (bits != 2 && bits != 4 && bits != 8) {
        fail("there is no kernel for weights of {} bits", bits);
    }
    const std::int64_t columns = n.attributes.at("N").as_integer();
    const std::int64_t block = n.attributes.at("block_size").as_integer();
    if (const Slot on_host =
            narrow_matmul(b, n.in(0), {n.in(1), n.optional(3)}, n.in(2), columns, static_cast<int>(bits), block)) {
        return cast(b, add_optional(b, on_host, n.optional(5)), b.dtype(n.in(0)));
    }
    const auto shaped = [&](Slot x, std::int64_t last) { return reshape(b, x, b.integers({columns, -1, last})); };
    const auto first = [&](Slot x, Slot count) { return index(b, x, {Index::slice(), Index::slice({}, count)}); };
    const Slot scales = shaped(n.in(2), 1);
    Slot zero_points = b.number(DType::UInt8, 1 << (bits - 1));
    if (n.optional(3)) {
        const Slot given = is_float(b.dtype(n.in(3))) ? n.in(3) : split_bytes(b, n.in(3), bits);
        zero_points = first(shaped(given, 1), dimension(b, scales, 1));
    }
    const Slot codes = shaped(split_bytes(b, n.in(1), bits), block);
    const Slot weights = first(flatten(b, dequantize(b, codes, scales, zero_points), 1), dimension(b, n.in(0), -1));
    return cast(b, add_optional(b, matmul(b, n.in(0), transpose(b, weights, {1, 0})), n.optional(5)), b.dtype(n.in(0)));
}

/// ONNX Runtime's own ops, which its quantiser and its optimiser write.
void add_runtime_ops(Converters& all) {
    all.add("com.microsoft.QLinearAdd com.microsoft.QLinearMul", [](const Lowering& n) {
        const ScalarOp op = n.node.op == "QLinearAdd" ? ScalarOp::Add : ScalarOp::Mul;
        return quantized_result(n, map(n.b, op, {real_input(n, 0), real_input(n, 3)}), 6);
    });
    all.add("com.microsoft.QLinearSigmoid", [](const Lowering& n) {
        return quantized_result(n, map(n.b, {real_input(n, 0)}, [](const Scalars& v) { return sigmoid(v[0]); }), 3);
    });
    all.add("com.microsoft.QLinearLeakyRelu", [](const Lowering& n) {
        const auto leak = [&](const Scalars& v) {
            return select(v[0] < 0, v[0] * n.attributes.real("alpha", 0.01), v[0]);
        };
        return quantized_result(n, map(n.b, {real_input(n, 0)}, leak), 3);
    });
    all.add("com.microsoft.QLinearAveragePool com.microsoft.QLinearGlobalAveragePool", quantized_pool);
    all.add("com.microsoft.QLinearConcat", [](const Lowering& n) {
        Slots parts;
        for (std::size_t at = 2; at < n.inputs.size(); at += 3) {
            parts.push_back(real_input(n, at));
        }
        return quantize(n.b, concatenate(n.b, parts, n.b.integer(n.attributes.integer("axis", 0))), n.in(0), n.in(1));
    });
    all.add("com.microsoft.MatMulNBits", narrow_product);
    all.add("com.microsoft.QGemm", quantized_gemm);
    all.add("com.microsoft.MatMulIntegerToFloat", [](const Lowering& n) {
        const Slot sums = integer_product(n.b, n.in(0), n.optional(4), n.in(1), n.optional(5));
        return add_optional(n.b, rescale(n.b, sums, n.in(2), n.in(3)), n.optional(6));
    });
    all.add("com.microsoft.DynamicQuantizeMatMul", [](const Lowering& n) {
        const Slots x = quantize_by_range(n.b, n.in(0));
        const Slot sums = integer_product(n.b, x[0], x[2], n.in(1), n.optional(3));
        return add_optional(n.b, rescale(n.b, sums, x[1], n.in(2)), n.optional(4));
    });
}

}  // namespace

Quantized dynamically_quantized(Builder& b, Slot x) {
    const Slots parts = quantize_by_range(b, x);
    return {parts[0], parts[1], parts[2]};
}

Slot real_values(Builder& b, const Quantized& x) {
    return dequantize(b, x.values, x.scale, x.zero_point);
}

Slot real_product(Builder& b, const Quantized& x, const Quantized& y) {
    return rescale(b, integer_product(b, x.values, x.zero_point, y.values, y.zero_point), x.scale, y.scale);
}

void add_quantization(Converters& all) {
    all.add("QuantizeLinear com.microsoft.QuantizeLinear", quantize_node);
    all.add("DequantizeLinear com.microsoft.DequantizeLinear", dequantize_node);
    all.add("DynamicQuantizeLinear", [](const Lowering& n) { return quantize_by_range(n.b, n.in(0)); });
    all.add("MatMulInteger", [](const Lowering& n) {
        return cast(n.b, integer_product(n.b, n.in(0), n.optional(2), n.in(1), n.optional(3)), DType::Int32);
    });
    all.add("ConvInteger", [](const Lowering& n) {
        return cast(n.b, integer_convolution(n, n.in(0), n.optional(2), n.in(1), n.optional(3), {}), DType::Int32);
    });
    all.add("QLinearMatMul", [](const Lowering& n) {
        const Slot sums = integer_product(n.b, n.in(0), n.in(2), n.in(3), n.in(5));
        return requantize(n.b, sums, by_row(n.b, n.in(1)), n.in(4), n.in(6), n.in(7));
    });
    all.add("QLinearConv", quantized_convolution);
    add_runtime_ops(all);
}

}  // namespace opscope::exec::onnx
