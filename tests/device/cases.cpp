#include "tests/device/cases.h"

#include <cmath>
#include <numeric>

#include "base/hash.h"

namespace opscope::exec::testing {
namespace {

using Op = ScalarOp;
using Formulas = std::function<Scalars(const Scalars&)>;

void map(Rig& rig, const std::vector<Tensor>& inputs, const Formulas& formulas) {
    std::vector<DType> types;
    std::vector<const Tensor*> operands;
    Dims shape;
    for (const Tensor& input : inputs) {
        types.push_back(input.dtype());
        operands.push_back(&input);
        broadcast_into(shape, input.shape());
    }
    ScalarBuilder builder(types);
    const ScalarProgram program = builder.finish(formulas(builder.inputs()));
    std::vector<Tensor> outputs;
    outputs.reserve(program.outputs.size());
    for (std::size_t at = 0; at < program.outputs.size(); ++at) {
        operands.push_back(&outputs.emplace_back(rig.result(program.output_type(at), shape)));
    }
    rig.backend.map(program, std::span(operands).first(inputs.size()), std::span(operands).subspan(inputs.size()));
}

Formulas each_op(Op first, Op last) {
    return [=](const Scalars& v) {
        Scalars results;
        for (Op op = first; op <= last; op = static_cast<Op>(static_cast<int>(op) + 1)) {
            if (!is_bitwise(op) || !is_float(v[0].dtype())) {
                results.push_back(compute(op, info_of(op).arity == 1 ? Scalars{v[0]} : v));
            }
        }
        return results;
    };
}

void float_ops(Rig& rig, DType dtype) {
    const Tensor x = rig.of(dtype, {0, -0.5, 0.25, 1, -1, 1.5, 2.5, -3.25, 1e-6, 8.5, 0.9, HUGE_VAL, NAN});
    const Tensor y = rig.of(dtype, {2, -0.75, 3}).with_axis_inserted(1);
    map(rig, {x.sliced(0, 0, 11), y}, each_op(Op::Less, Op::RoundAway));
    map(rig, {x, y}, each_op(Op::Sqrt, Op::Trigamma));
}

void integer_ops(Rig& rig) {
    for (const DType dtype : {DType::Int64, DType::UInt64, DType::Int8}) {
        const double low = dtype == DType::UInt64 ? 0 : -5;
        map(rig, {rig.random(dtype, {9, 1}, 20 * low, 100), rig.random(dtype, {20}, low, 6)},
            each_op(Op::Less, Op::Abs));
    }
    map(rig, {rig.random(DType::Bool, {9, 1}, 0, 2), rig.random(DType::Bool, {7}, 0, 2)}, each_op(Op::Less, Op::Not));
}

void casts(Rig& rig) {
    map(rig, {rig.random(DType::Float32, {3, 11}, 0, 100).matrix_transposed()}, [](const Scalars& v) {
        Scalars results;
        for (const DType dtype : {DType::Bool, DType::Int8, DType::UInt8, DType::Int16, DType::UInt16, DType::Int32,
                                  DType::UInt32, DType::Int64, DType::UInt64, DType::Float16, DType::BFloat16}) {
            results.insert(results.end(), {v[0].to(dtype), v[0].to(dtype).to(DType::Float32)});
        }
        return results;
    });
}

void casts_out_of_range(Rig& rig, DType from) {
    const Tensor x =
        rig.of(from, {-0.9, -1,     -200.5,  300,  70'000, -70'000, 0x1p31 - 128, 0x1p31,   -0x1p31,   3e9, -3e9,
                      5e9,  0x1p63, -0x1p63, 1e19, -1e19,  0x1p64,  1e30,         HUGE_VAL, -HUGE_VAL, NAN});
    map(rig, {x}, [](const Scalars& v) {
        Scalars results;
        for (const DType dtype : {DType::Int8, DType::UInt8, DType::Int16, DType::UInt16, DType::Int32, DType::UInt32,
                                  DType::Int64, DType::UInt64}) {
            results.push_back(v[0].to(dtype));
        }
        return results;
    });
}

/// A quotient or a root that is one ulp too small gives another whole number.
void whole_quotients(Rig& rig) {
    map(rig, {rig.random(DType::Int32, {60, 1}, 1, 2000), rig.random(DType::Int32, {50}, 1, 2000)},
        [](const Scalars& v) {
            const Scalar first = v[0].to(DType::Float32);
            const Scalar second = v[1].to(DType::Float32);
            return Scalars{(first * second / second).to(DType::Int32), square_root(first * first).to(DType::Int32)};
        });
}

void layouts(Rig& rig) {
    const Formulas formula = [](const Scalars& v) {
        return Scalars{select(v[0] > 0, v[0] * v[1], v[0].builder().position().to(DType::Float32))};
    };
    const Tensor x = rig.random(DType::Float32, {70'003});
    map(rig, {x, rig.random(DType::Float32, {})}, formula);
    map(rig, {x.sliced(0, 1, 50), x.sliced(0, 200, 50, -3)}, formula);
    map(rig, {x.sliced(0, 0, 0), x.at(0)}, formula);
    std::vector<Tensor> many;
    while (many.size() < 36) {
        many.push_back(rig.random(DType::Float32, many.size() % 2 == 0 ? Dims{3, 1} : Dims{5}));
    }
    map(rig, many, [](const Scalars& v) { return Scalars{std::accumulate(v.begin() + 1, v.end(), v[0])}; });
}

/// Arrays large enough for the kernels that take four elements at a time, and views that just miss those.
void large_layouts(Rig& rig) {
    const Formulas formula = [](const Scalars& v) {
        return Scalars{v[0] * v[1] + v[0].builder().position().to(DType::Float32) * 1e-3, v[0] > v[1]};
    };
    const Tensor x = rig.random(DType::Float32, {3, 700, 136});
    map(rig, {x, rig.random(DType::Float32, {136})}, formula);
    map(rig, {x.sliced(2, 4, 128), rig.random(DType::Float32, {700, 1})}, formula);
    map(rig, {x.sliced(2, 3, 128), rig.random(DType::Float32, {700, 1})}, formula);
    map(rig, {rig.random(DType::Float32, {2100, 130}).sliced(1, 0, 128), rig.random(DType::Float32, {128})}, formula);
    const std::array indices{rig.random(DType::Int64, {2100}, -700, 700)};
    for (const Tensor& table : {x.at(1).sliced(1, 4, 128), x.at(1).sliced(1, 2, 128),
                                rig.random(DType::Float32, {700, 130}).sliced(1, 0, 128)}) {
        rig.backend.gather(rig.result(x.dtype(), {2100, 128}), table, indices);
    }
}

void scalar_loop(Rig& rig) {
    map(rig, {rig.random(DType::Float32, {300}, 0.01, 2)}, [](const Scalars& v) {
        return v[0].builder().loop({v[0], v[0].like(0)}, v[0] < 1, [](const Scalars& now) {
            return Scalars{now[0] * 2, now[1] + 1, now[0] < 0.5};
        });
    });
}

void copies(Rig& rig) {
    const Tensor x = rig.random(DType::Int16, {3, 45, 70}, -99, 99);
    for (const Tensor& view : {x, x.matrix_transposed(), x.at(1).matrix_transposed(), x.sliced(1, 40, 9, -2),
                               x.at(2, 1).broadcast_to({2, 3, 70})}) {
        rig.backend.copy(rig.result(x.dtype(), view.shape()), view);
    }
}

const std::array<Dims, 9> kLines{{{1, 100'000, 1},
                                  {300, 10, 1},
                                  {5, 1000, 1},
                                  {2, 33, 70},
                                  {2, 20'001, 3},
                                  {7, 1, 2},
                                  {20'000, 17, 1},
                                  {3, 1100, 90},
                                  {2, 0, 3}}};

void reductions(Rig& rig) {
    for (const Dims& shape : kLines) {
        const auto reduce = [&](Op op, DType dtype, DType accumulator, double low, double high) {
            rig.backend.reduce(op, accumulator, rig.result(dtype, {shape[0], shape[2]}),
                               rig.random(dtype, shape, low, high));
        };
        reduce(Op::Add, DType::Float32, DType::Float32, 0, 1);
        reduce(Op::Max, DType::Float32, DType::Float32, -9, -1);
        reduce(Op::Min, DType::Int64, DType::Int64, 5, 1000);
        reduce(Op::And, DType::Bool, DType::Bool, 0.98, 2);
    }
}

void wide_reductions(Rig& rig) {
    rig.backend.reduce(Op::Add, DType::Float64, rig.result(DType::Float32, {1}), rig.random(DType::Float32, kLines[0]));
    rig.backend.reduce(Op::Mul, DType::Float64, rig.result(DType::Float64, {300}),
                       rig.random(DType::Float64, kLines[1]));
}

void along_lines(Rig& rig) {
    for (const Dims& shape : std::span(kLines).first(8)) {
        const Dims kept{shape[0], shape[2]};
        rig.backend.arg_reduce(Op::Max, false, rig.result(DType::Int64, kept), rig.random(DType::Float32, shape));
        rig.backend.arg_reduce(Op::Min, true, rig.result(DType::Int64, kept), rig.random(DType::Int64, shape));
        rig.backend.arg_reduce(Op::Max, false, rig.result(DType::Int64, kept), rig.random(DType::Int64, shape, 0, 900));
        rig.backend.accumulate(Op::Add, rig.result(DType::Int64, shape), rig.random(DType::Int64, shape, -9, 99));
    }
    rig.backend.accumulate(Op::Add, rig.result(DType::Float32, kLines[2]), rig.random(DType::Float32, kLines[2], 0, 1));
    const Tensor holed = rig.of(DType::Float32, {1, NAN, 7, NAN, 7, 0}).reshaped({1, 6, 1});
    for (const bool last : {false, true}) {
        rig.backend.arg_reduce(Op::Max, last, rig.result(DType::Int64, {1}), holed);
    }
}

void rows(Rig& rig) {
    for (const Dims& shape : {Dims{70, 10}, Dims{3, 2500}, Dims{2, 1}, Dims{2, 9000}, Dims{2200, 120}}) {
        const auto random = [&](const Dims& of) { return rig.random(DType::Float32, of, -9, 9); };
        const auto result = [&](const Dims& of) { return rig.result(DType::Float32, of); };
        const Tensor x = random(shape);
        rig.backend.softmax(false, result(shape), x);
        rig.backend.softmax(true, result(shape), x);
        rig.backend.normalize(
            {result(shape), result({shape[0]}), result({shape[0]}), random({shape[1]}), random({shape[1]}), 1e-2}, x);
        rig.backend.normalize({result(shape), result({shape[0]}), result({shape[0]}), {}, {}, 1e-5, false}, x);
    }
}

void indexing(Rig& rig) {
    const Tensor x = rig.random(DType::Float32, {6, 5, 4});
    const std::array indices{rig.random(DType::Int64, {400}, -6, 6),
                             rig.random(DType::Int64, {}, 0, 5).broadcast_to({400})};
    rig.backend.gather(rig.result(x.dtype(), {400, 5, 4}), x, std::span(indices).first(1));
    rig.backend.gather(rig.result(x.dtype(), {4, 400}).matrix_transposed(), x, indices);
    for (const auto& [combine, dtype] :
         {std::pair(Op::Assign, DType::Int8), {Op::Add, DType::Float32}, {Op::Max, DType::Int64}}) {
        const Tensor target = rig.results.emplace_back(rig.random(dtype, x.shape()));
        rig.backend.scatter(combine, target, rig.random(dtype, {400, 4}, 0, 99), indices);
    }
}

void wide_scatter(Rig& rig) {
    const Tensor target = rig.results.emplace_back(rig.random(DType::Float64, {6, 4}));
    const std::array indices{rig.random(DType::Int64, {400}, -6, 6)};
    rig.backend.scatter(Op::Add, target, rig.random(DType::Float64, {400, 4}), indices);
}

void products(Rig& rig, DType dtype) {
    const auto matrices = [&](Dims batch, std::int64_t height, std::int64_t width, bool column_major) {
        const Tensor padded =
            rig.random(dtype, batch + (column_major ? Dims{width, height + 2} : Dims{height, width + 2}));
        const Tensor view = padded.sliced(padded.rank() - 1, 1, column_major ? height : width);
        return std::pair(padded, column_major ? view.matrix_transposed() : view);
    };
    for (unsigned layout = 0; layout < 16; ++layout) {
        const Dims batch = has_axis(layout, 3) ? Dims{3} : Dims();
        const auto [whole, c] = matrices(batch, 5, 7, has_axis(layout, 0));
        rig.results.push_back(whole);
        rig.backend.gemm(c, matrices(batch, 5, 4, has_axis(layout, 1)).second,
                         matrices({}, 4, 7, has_axis(layout, 2)).second.broadcast_to(batch + Dims{4, 7}), 1.5,
                         layout % 3);
    }
    rig.backend.gemm(rig.result(dtype, {6, 1}), rig.random(dtype, {6, 9}), rig.random(dtype, {9, 1}), 1, 0);
    rig.backend.gemm(rig.result(dtype, {1, 1}), rig.random(dtype, {1, 9}), rig.random(dtype, {9, 1}), 1, 0);
}

void windows(Rig& rig) {
    const Sliding planar{{1, 6, 9}, {1, 3, 9}, {1, 3, 2}, {1, 2, 1}, {1, 1, 1}, {0, 1, 0}, {0, 0, 1}};
    rig.backend.unfold(planar, rig.result(DType::Float32, {5, 6, 27}), rig.random(DType::Float32, {5, 54}));
    const Sliding sliding{{3, 7, 9}, {2, 4, 8}, {2, 3, 2}, {1, 2, 1}, {1, 1, 2}, {0, 1, 1}, {0, 1, 0}};
    const DType dtype = DType::Float32;
    const Tensor planes = rig.random(dtype, {4, 189});
    rig.backend.unfold(sliding, rig.result(dtype, {4, 12, 64}), planes);
    rig.backend.fold(sliding, rig.result(dtype, planes.shape()), rig.random(dtype, {4, 12, 64}));
    for (const Pooling pooling : {Pooling::Max, Pooling::Sum, Pooling::Average, Pooling::AverageWithPadding}) {
        const Tensor pooled = rig.result(dtype, {4, 64});
        rig.backend.pool(pooling, sliding, pooled,
                         pooling == Pooling::Max ? rig.result(DType::Int64, {4, 64}) : Tensor(), planes);
        rig.backend.pool_gradient(pooling, sliding, rig.result(dtype, planes.shape()), planes, pooled,
                                  rig.random(dtype, {4, 64}));
    }
}

}  // namespace

Tensor Rig::place(const Array& array) const {
    Tensor value = Tensor::of_array(host_.memory(), array);
    Tensor copy = make(value.dtype(), value.shape());
    device_ != nullptr ? device_->upload(copy, value) : host_.copy(copy, value);
    return copy;
}

Tensor Rig::random(DType dtype, const Dims& shape, double low, double high) {
    std::vector<double> values(static_cast<std::size_t>(shape.product()));
    for (double& value : values) {
        value = low + (high - low) * static_cast<double>(Hash().add(++drawn_).value() >> 11U) * 0x1p-53;
        value = is_float(dtype) ? value : std::floor(value);
    }
    return place(Array::of_reals(dtype, shape.vector(), values));
}

Tensor Rig::of(DType dtype, const std::vector<double>& values) {
    return place(Array::of_reals(dtype, {std::ssize(values)}, values));
}

Tensor Rig::on_host(const Tensor& tensor) const {
    Tensor copy(host_.memory(), tensor.dtype(), tensor.shape());
    device_ != nullptr ? device_->download(copy, tensor) : host_.copy(copy, tensor);
    return copy;
}

std::vector<Case> device_cases() {
    return {{"float32 ops", [](Rig& rig) { float_ops(rig, DType::Float32); }},
            {"float64 ops", [](Rig& rig) { float_ops(rig, DType::Float64); }},
            {"integer ops", integer_ops},
            {"casts", casts},
            {"float32 casts out of range", [](Rig& rig) { casts_out_of_range(rig, DType::Float32); }},
            {"float64 casts out of range", [](Rig& rig) { casts_out_of_range(rig, DType::Float64); }},
            {"whole quotients", whole_quotients},
            {"layouts", layouts},
            {"large layouts", large_layouts},
            {"scalar loop", scalar_loop},
            {"copies", copies},
            {"reductions", reductions},
            {"float64 reductions", wide_reductions},
            {"along lines", along_lines},
            {"rows", rows},
            {"indexing", indexing},
            {"float64 scatter", wide_scatter},
            {"windows", windows},
            {"float32 products", [](Rig& rig) { products(rig, DType::Float32); }},
            {"float64 products", [](Rig& rig) { products(rig, DType::Float64); }}};
}

std::string difference(const Case& test, Backend& host, Accelerator& device) {
    Rig wanted(host, nullptr);
    Rig found(host, &device);
    test.run(wanted);
    test.run(found);
    for (std::size_t at = 0; at < wanted.results.size(); ++at) {
        const Tensor& expected = wanted.results[at];
        const Tensor actual = found.on_host(found.results[at]);
        const double rounding = actual.dtype() == DType::Float64 ? 1e-11 : 3e-5;
        const double tolerance = is_float(actual.dtype()) ? rounding : 0;
        for (std::int64_t position = 0; position < expected.size(); ++position) {
            const double a = actual.real(position);
            const double b = expected.real(position);
            if (a != b && !(std::isnan(a) && std::isnan(b)) &&
                !(std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b)))) {
                return fmt::format("result {}, element {}: {} on the device, {} on the CPU", at, position, a, b);
            }
        }
    }
    return {};
}

}  // namespace opscope::exec::testing
