// Softmax and layer normalisation, each in one visit to a row while it is in the cache.
#include <cmath>

#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/folds.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

constexpr std::int64_t kBand = 1024;

template <class T, class Function>
void transform_row(T* result, const T* row, std::int64_t width, const Function& function) {
#pragma omp simd
    for (std::int64_t at = 0; at < width; ++at) {
        result[at] = function(row[at], at);
    }
}

/// The sum of the exponentials of a row that may be longer than the scratch.
template <class T>
double sum_exponentials(BlockFunction exp, const T* row, std::int64_t width, T* scratch) {
    double sum = 0;
    for (std::int64_t at = 0; at < width; at += kBand) {
        apply_block(exp, scratch, row + at, std::min(kBand, width - at));
        sum += fold_row<std::plus<>, T>(scratch, std::min(kBand, width - at));
    }
    return sum;
}

/// Short rows go through exp together, which keeps its vectors full.
template <class T>
void softmax_rows(T* result, const T* rows, std::int64_t count, std::int64_t width, bool logarithm, BlockFunction exp) {
    std::array<T, kBand> scratch;
    const std::int64_t together = std::max<std::int64_t>(kBand / width, 1);
    for (std::int64_t done = 0; done < count; done += together, result += together * width, rows += together * width) {
        const std::int64_t size = std::min(together, count - done) * width;
        for (std::int64_t at = 0; at < size; at += width) {
            const T largest = fold_row<Maximum, T>(rows + at, width);
            transform_row(result + at, rows + at, width, [largest](T x, std::int64_t) { return x - largest; });
        }
        T* powers = logarithm ? scratch.data() : result;
        const bool fits = !logarithm || size <= kBand;
        if (fits) {
            apply_block(exp, powers, result, size);
        }
        for (std::int64_t at = 0; at < size; at += width) {
            const T sum = fits ? fold_row<std::plus<>, T>(powers + at, width)
                               : static_cast<T>(sum_exponentials(exp, result, width, scratch.data()));
            const T scale = logarithm ? 1 : 1 / sum;
            const T shift = logarithm ? std::log(sum) : 0;
            transform_row(result + at, result + at, width, [=](T x, std::int64_t) { return x * scale - shift; });
        }
    }
}

template <class T>
void normalize_rows(const Backend::Normalization* how, const T* rows, std::int64_t width, std::int64_t begin,
                    std::int64_t end) {
    const T* scale = how->scale ? how->scale.data<T>() : nullptr;
    const T* bias = how->bias ? how->bias.data<T>() : nullptr;
    for (std::int64_t number = begin; number < end; ++number) {
        const T* row = rows + number * width;
        T* result = how->result.data<T>() + number * width;
        const T mean = how->centre ? fold_row<std::plus<>, T>(row, width) / static_cast<T>(width) : 0;
        const T squares =
            fold_items<std::plus<>, T>(width, [=](std::int64_t at) { return (row[at] - mean) * (row[at] - mean); });
        const T inverse = 1 / std::sqrt(squares / static_cast<T>(width) + static_cast<T>(how->epsilon));
        how->mean.data<T>()[number] = mean;
        how->inverse_deviation.data<T>()[number] = inverse;
        transform_row(result, row, width, [=](T x, std::int64_t) { return (x - mean) * inverse; });
        if (scale != nullptr) {
            transform_row(result, result, width, [=](T x, std::int64_t at) { return x * scale[at]; });
        }
        if (bias != nullptr) {
            transform_row(result, result, width, [=](T x, std::int64_t at) { return x + bias[at]; });
        }
    }
}

}  // namespace

void CpuBackend::softmax(bool logarithm, const Tensor& result, const Tensor& rows) {
    const std::int64_t width = rows.shape()[1];
    if (width == 0) {
        return;
    }
    const BlockFunction exp = math_function(ScalarOp::Exp, rows.dtype());
    with_float_type(rows.dtype(), [&]<class T>(T) {
        pool_.share(rows.shape()[0], grain_for(4 * width), [&](std::int64_t begin, std::int64_t end, int) {
            best_build<softmax_rows<T>>()(result.data<T>() + begin * width, rows.data<T>() + begin * width, end - begin,
                                          width, logarithm, exp);
        });
    });
}

void CpuBackend::normalize(const Normalization& how, const Tensor& rows) {
    const std::int64_t width = rows.shape()[1];
    with_float_type(rows.dtype(), [&]<class T>(T) {
        pool_.share(rows.shape()[0], grain_for(2 * width), [&](std::int64_t begin, std::int64_t end, int) {
            best_build<normalize_rows<T>>()(&how, rows.data<T>(), width, begin, end);
        });
    });
}

}  // namespace opscope::exec
