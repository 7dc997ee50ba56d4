#define QT_NO_KEYWORDS  // the executor has members named slots

#include <QTest>
#include <random>

#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/triangles.h"
#include "exec/ops/window.h"

using namespace opscope;
using namespace opscope::exec;

/// Random shapes against the definitions, written as plain loops. Small whole numbers make float sums exact too.
class ProductsTest : public QObject {
    Q_OBJECT

    std::minstd_rand random_{1};
    Progress progress_;
    Memory memory_{host_allocator(), 1 << 30};
    CpuBackend backend_{memory_, 3, progress_};
    /// The back end knows a constant by its storage, so none may be used again.
    std::vector<Tensor> constants_;

    std::int64_t between(std::int64_t least, std::int64_t most) {
        return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
    }
    DType any_byte() { return between(0, 1) == 0 ? DType::Int8 : DType::UInt8; }

    Tensor filled(DType dtype, const Dims& shape) {
        const Tensor tensor(memory_, dtype, shape);
        for (std::int64_t at = 0; at < tensor.size(); ++at) {
            if (dtype == DType::Float32) {
                tensor.data<float>()[at] = static_cast<float>(between(-4, 4));
            } else {
                tensor.data<std::uint8_t>()[at] = static_cast<std::uint8_t>(between(0, 255));
            }
        }
        return tensor;
    }

    Tensor constant(DType dtype, const Dims& shape) {
        constants_.push_back(filled(dtype, shape));
        constants_.back().storage()->is_constant = true;
        return constants_.back();
    }

    /// Row-major, less one zero for every `each` elements, in turn.
    std::vector<double> numbers(const Tensor& tensor, const Tensor& zeros = {}, std::int64_t each = 1) {
        const Tensor flat(memory_, tensor.dtype(), tensor.shape());
        backend_.copy(flat, tensor);
        std::vector<double> all;
        for (std::int64_t at = 0; at < flat.size(); ++at) {
            all.push_back(flat.real(at) - (zeros ? zeros.real(at / each % zeros.size()) : 0));
        }
        return all;
    }

    static std::vector<double> product(const std::vector<double>& a, const std::vector<double>& b, const Dims& shape,
                                       std::int64_t depth) {
        std::vector<double> c(static_cast<std::size_t>(shape.product()));
        for (std::int64_t at = 0; at < std::ssize(c); ++at) {
            for (std::int64_t k = 0; k < depth; ++k) {
                c[at] += a[at / shape[1] * depth + k] * b[k * shape[1] + at % shape[1]];
            }
        }
        return c;
    }

    static Sliding::Triple point(std::int64_t position, const Sliding::Triple& sizes) {
        return {position / sizes[2] / sizes[1], position / sizes[2] % sizes[1], position % sizes[2]};
    }

    /// Negative in the padding.
    static std::int64_t input_position(const Sliding& sliding, std::int64_t output, std::int64_t tap) {
        std::int64_t position = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t at = point(output, sliding.output)[axis] * sliding.stride[axis] +
                                    point(tap, sliding.window)[axis] * sliding.dilation[axis] - sliding.before[axis];
            if (at < 0 || at >= sliding.input[axis]) {
                return -1;
            }
            position = position * sliding.input[axis] + at;
        }
        return position;
    }

    /// `sizes` are the batch, the groups, and the filters and the channels of one group.
    static std::vector<double> convolved(const Sliding& sliding, const Dims& sizes, const std::vector<double>& images,
                                         const std::vector<double>& filters) {
        const std::int64_t outputs = Sliding::volume(sliding.output);
        const std::int64_t taps = Sliding::volume(sliding.window);
        std::vector<double> result(static_cast<std::size_t>(sizes.product(0, 3) * outputs));
        for (std::int64_t at = 0; at < outputs * taps; ++at) {
            const std::int64_t input = input_position(sliding, at / taps, at % taps);
            for (std::int64_t plane = 0; input >= 0 && plane < sizes.product(0, 3); ++plane) {
                for (std::int64_t channel = 0; channel < sizes[3]; ++channel) {
                    result[plane * outputs + at / taps] +=
                        images[(plane / sizes[2] * sizes[3] + channel) * Sliding::volume(sliding.input) + input] *
                        filters[(plane % (sizes[1] * sizes[2]) * sizes[3] + channel) * taps + at % taps];
                }
            }
        }
        return result;
    }

    Sliding any_sliding() {
        const std::int64_t axes = between(1, 3);
        const bool is_plain = between(0, 2) == 0;
        Window window;
        Dims space;
        Dims size;
        for (std::int64_t axis = 0; axis < axes; ++axis) {
            const bool is_long = axis + 1 == axes && axes < 3 && between(0, 2) == 0;
            space.push_back(is_long ? between(90, axes == 1 ? 4000 : 250) : between(1, 24 / axes + 4));
            size.push_back(between(1, 6 - axes));
            window.strides.push_back(is_plain ? 1 : between(1, 3));
            window.dilations.push_back(is_plain ? 1 : between(1, 4));
        }
        for (std::int64_t side = 0; side < 2 * axes; ++side) {
            window.pads.push_back(is_plain ? size[static_cast<int>(side % axes)] / 2 : between(-1, 4));
        }
        return make_sliding(window, space, size);
    }

private Q_SLOTS:
    void a_convolution_is_its_definition() {
        for (int round = 0; round < 300; ++round) {
            const Sliding sliding = any_sliding();
            const bool is_large = round % 10 == 0;
            const Dims sizes{is_large ? 1 : between(1, 2), is_large ? 1 : between(1, 3),
                             is_large ? between(90, 130) : between(1, 15), between(1, 9)};
            const Dims images_shape = Dims{sizes[0], sizes[1] * sizes[3]} + Dims(sliding.input);
            const Dims filters_shape = Dims{sizes[1] * sizes[2], sizes[3]} + Dims(sliding.window);
            const Dims result_shape = Dims{sizes[0], filters_shape[0]} + Dims(sliding.output);
            const std::int64_t outputs = std::max<std::int64_t>(Sliding::volume(sliding.output), 1);

            const Tensor images = filled(DType::Float32, images_shape);
            const Tensor filters = filled(DType::Float32, filters_shape);
            const Tensor bias = filled(DType::Float32, {filters_shape[0]});
            const Tensor result = filled(DType::Float32, result_shape);
            backend_.host_products().convolve(sliding, sizes[1], result, images, filters, bias);
            QVERIFY2(numbers(result, bias, outputs) == convolved(sliding, sizes, numbers(images), numbers(filters)),
                     qPrintable(QString::number(round)));

            const DType image_type = any_byte();
            const DType filter_type = any_byte();
            const Quantized x{filled(image_type, images_shape), filled(image_type, {1})};
            const Quantized w{constant(filter_type, filters_shape), filled(filter_type, {filters_shape[0]})};
            const Tensor sums(memory_, DType::Int32, result_shape);
            backend_.host_products().convolve(sliding, sizes[1], sums, x, w);
            const std::vector<double> weights = numbers(w.codes, w.zeros, w.codes.size() / w.zeros.size());
            QVERIFY2(numbers(sums) == convolved(sliding, sizes, numbers(x.codes, x.zeros), weights),
                     qPrintable(QString::number(round)));
        }
    }

    void filters_without_channels_give_their_bias() {
        const Sliding sliding{
            .input = {1, 1, 3}, .output = {1, 1, 4}, .window = {1, 1, 1 << 30}, .after = {0, 0, 1 << 30}};
        const Tensor bias = filled(DType::Float32, {2});
        const Tensor result = filled(DType::Float32, {1, 2, 4});
        backend_.host_products().convolve(sliding, 1, result, filled(DType::Float32, {1, 0, 3}),
                                          filled(DType::Float32, {2, 0, 1 << 30}), bias);
        QVERIFY(numbers(result, bias, 4) == std::vector<double>(8));
    }

    void a_product_of_bytes_is_exact() {
        for (int round = 0; round < 100; ++round) {
            const Dims shape{between(1, round % 10 == 0 ? 500 : 30), between(1, 130)};
            const std::int64_t depth = between(0, round % 10 == 1 ? 5000 : 70);
            const DType left = any_byte();
            const DType right = any_byte();
            const Quantized a{filled(left, {shape[0], depth}), filled(left, {shape[0]})};
            const Quantized b{round % 2 == 0 ? constant(right, {depth, shape[1]})
                                             : filled(right, {shape[1], depth}).matrix_transposed(),
                              filled(right, {shape[1]})};
            const Tensor c(memory_, DType::Int32, shape);
            const std::vector<double> wanted =
                product(numbers(a.codes, a.zeros, depth), numbers(b.codes, b.zeros), shape, depth);
            for (int call = 0; call < 2; ++call) {
                backend_.host_products().multiply(c, a, b);
                QVERIFY2(numbers(c) == wanted, qPrintable(QString::number(round)));
            }
        }
    }

    void each_view_of_a_constant_has_its_own_product() {
        const Tensor weights = constant(DType::Float32, {1500, 1500});
        for (int round = 0; round < 60; ++round) {
            const Dims shape{between(1, 20), between(32, 200)};
            const std::int64_t depth = between(128, 1400);
            const Tensor whole = round % 2 == 0 ? weights : weights.matrix_transposed();
            const Tensor b = whole.sliced(0, between(0, 99), depth).sliced(1, between(0, 99), shape[1]);
            const Tensor a = filled(DType::Float32, {shape[0], depth});
            const Tensor c = filled(DType::Float32, shape);
            const std::int64_t beta = between(0, 1);
            std::vector<double> wanted = product(numbers(a), numbers(b), shape, depth);
            std::ranges::transform(wanted, numbers(c), wanted.begin(),
                                   [&](double sum, double old) { return sum + beta * old; });
            backend_.gemm(c, a, b, 1, beta);
            QVERIFY2(numbers(c) == wanted, qPrintable(QString::number(round)));
        }
    }

    /// With ones on the diagonal, every step is exact.
    void factoring_and_solving_undo_a_product() {
        for (int round = 0; round < 40; ++round) {
            const std::int64_t order = between(1, 130);
            const Tensor upper = filled(DType::Float32, {order, order});
            for (std::int64_t row = 0; row < order; ++row) {
                std::fill_n(upper.at(row).data<float>(), row, 0);
                upper.at(row).data<float>()[row] = 1;
            }
            const auto times = [&](const Tensor& a, const Tensor& b) {
                const Tensor c(memory_, DType::Float32, b.shape());
                std::ranges::copy(product(numbers(a), numbers(b), b.shape(), order), c.data<float>());
                return c;
            };
            const Tensor square = times(upper.matrix_transposed(), upper);
            QVERIFY(factor_by_halves(backend_, square));
            for (std::int64_t row = 0; row < order; ++row) {
                QVERIFY(numbers(square.at(row).sliced(0, row, order - row)) ==
                        numbers(upper.at(row).sliced(0, row, order - row)));
            }
            const bool lower = round % 2 == 0;
            const Tensor triangle = lower ? upper.matrix_transposed() : upper;
            const Tensor solution = filled(DType::Float32, {order, between(1, 40)});
            const Tensor right = times(triangle, solution);
            solve_by_halves(backend_, triangle, lower, round % 3 == 0, right);
            QVERIFY(numbers(right) == numbers(solution));
        }
    }

    void narrow_weights_are_their_scaled_codes() {
        for (int round = 0; round < 90; ++round) {
            const Dims shape{between(1, round % 2 == 0 ? 3 : 20), between(1, 110)};
            const std::int64_t depth = between(1, 600);
            NarrowMatrix b{.bits = 2 << (round % 3), .block = 16 << between(0, 4)};
            const std::int64_t blocks = divide_up(depth, b.block);
            b.codes = constant(DType::UInt8, {shape[1], blocks * b.block * b.bits / 8});
            b.scales = constant(DType::Float32, {shape[1], blocks});
            if (round >= 30) {
                b.zeros = round < 60 ? filled(DType::Float32, b.scales.shape())
                                     : constant(DType::UInt8, {shape[1], divide_up(blocks * b.bits, 8)});
            }
            const auto code = [&](const Tensor& bytes, std::int64_t column, std::int64_t at) {
                return static_cast<double>(bytes.at(column).integer(at * b.bits / 8) >> (at * b.bits % 8) &
                                           ((1 << b.bits) - 1));
            };
            std::vector<double> weights;
            for (std::int64_t at = 0; at < depth * shape[1]; ++at) {
                const std::int64_t column = at % shape[1];
                const std::int64_t block = at / shape[1] / b.block;
                double zero = 1 << (b.bits - 1);
                if (b.zeros) {
                    zero = round < 60 ? b.zeros.at(column).real(block) : code(b.zeros, column, block);
                }
                weights.push_back((code(b.codes, column, at / shape[1]) - zero) * b.scales.at(column).real(block));
            }
            const Tensor a = filled(DType::Float32, {shape[0], depth});
            const Tensor c = filled(DType::Float32, shape);
            backend_.host_products().multiply(c, a, b);
            QVERIFY2(numbers(c) == product(numbers(a), weights, shape, depth), qPrintable(QString::number(round)));
        }
    }
};

QTEST_APPLESS_MAIN(ProductsTest)
#include "products_test.moc"
