#include <cmath>
#include <cstring>

#include "exec/cpu/blas.h"
#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

using blas::Matrix;
using blas::Product;

/// Up to this many multiplications, packing the operands as BLAS does costs more than it saves.
constexpr std::int64_t kSmall = 1 << 15;
constexpr std::int64_t kPanelDepth = 128;

template <class T>
struct Lanes {
    using Vector [[gnu::vector_size(32)]] = T;
    static constexpr std::int64_t kCount = 32 / sizeof(T);
};

/// kRows rows of c, one vector wide; only the first `width` lanes are stored.
template <class T, int kRows>
void multiply_tile(const Product<T>& product, Matrix<T> c, Matrix<const T> a, Matrix<const T> b, std::int64_t width) {
    using Vector = typename Lanes<T>::Vector;
    Vector sums[kRows] = {};
    for (std::int64_t k = 0; k < product.depth; ++k) {
        Vector row;
        std::memcpy(&row, b.data + k * b.down, sizeof row);
        for (int at = 0; at < kRows; ++at) {
            sums[at] += row * a.data[at * a.down + k * a.across];
        }
    }
    for (int at = 0; at < kRows; ++at) {
        T* target = c.data + at * c.down;
        Vector result = sums[at] * product.alpha;
        if (width == Lanes<T>::kCount) {
            Vector old{};
            if (product.beta != 0) {
                std::memcpy(&old, target, sizeof old);
            }
            result += old * product.beta;
            std::memcpy(target, &result, sizeof result);
            continue;
        }
        for (std::int64_t lane = 0; lane < width; ++lane) {
            target[lane] = result[lane] + (product.beta != 0 ? product.beta * target[lane] : 0);
        }
    }
}

template <class T>
void multiply_small(const Product<T>* given) {
    constexpr std::int64_t kLanes = Lanes<T>::kCount;
    const Product<T> product = *given;
    std::array<T, kPanelDepth * kLanes> panel;
    for (std::int64_t column = 0; column < product.columns; column += kLanes) {
        const std::int64_t width = std::min(kLanes, product.columns - column);
        Matrix<const T> b = product.b.from(0, column);
        if (width < kLanes || b.across != 1) {
            for (std::int64_t k = 0; k < product.depth; ++k) {
                for (std::int64_t lane = 0; lane < kLanes; ++lane) {
                    panel[k * kLanes + lane] = b.data[k * b.down + std::min(lane, width - 1) * b.across];
                }
            }
            b = {panel.data(), kLanes, 1};
        }
        std::int64_t row = 0;
        for (; row + 8 <= product.rows; row += 8) {
            multiply_tile<T, 8>(product, product.c.from(row, column), product.a.from(row, 0), b, width);
        }
        for (; row + 4 <= product.rows; row += 4) {
            multiply_tile<T, 4>(product, product.c.from(row, column), product.a.from(row, 0), b, width);
        }
        for (; row < product.rows; ++row) {
            multiply_tile<T, 1>(product, product.c.from(row, column), product.a.from(row, 0), b, width);
        }
    }
}

template <class T>
void multiply_one(const Product<T>& product, const Progress& progress) {
    progress.throw_if_stopped();
    if constexpr (std::is_floating_point_v<T>) {
        const std::int64_t work = product.rows * product.columns * product.depth;
        const bool by_vector = product.columns == 1 || product.rows == 1;
        if (product.depth > kPanelDepth || (product.depth > 1 && work > (by_vector ? 256 : kSmall))) {
            return blas::multiply(product);
        }
    }
    Product<T> part = product;
    for (std::int64_t done = 0; done == 0 || done < product.depth; done += kPanelDepth, part.beta = 1) {
        part.depth = std::min(kPanelDepth, product.depth - done);
        part.a = product.a.from(0, done);
        part.b = product.b.from(done, 0);
        best_build<multiply_small<T>>()(&part);
        progress.throw_if_stopped();
    }
}

template <class T>
Matrix<T> matrix_of(const Tensor& x) {
    return {x.data<T>(), x.strides()[x.rank() - 2], x.strides()[x.rank() - 1]};
}

/// Threads take whole products of a batch, or else bands of the longer side of c.
template <class T>
void multiply_all(ThreadPool& pool, const Progress& progress, const Product<T>& whole, std::int64_t batch,
                  const std::array<std::int64_t, 3>& steps) {
    constexpr std::int64_t kWorthAThread = 1 << 19;
    constexpr std::int64_t kLongestCall = std::int64_t{1} << 35;
    constexpr std::int64_t kNarrowestBand = 1024;
    const std::int64_t work = whole.rows * whole.columns * std::max<std::int64_t>(whole.depth, 8);
    if (batch == 1 && work < 2 * kWorthAThread) {
        return multiply_one(whole, progress);
    }
    const std::int64_t shares = batch >= 2 * pool.threads() || work < 2 * kWorthAThread ? 1 : pool.threads();
    const bool by_rows = whole.rows >= whole.columns;
    const std::int64_t side = by_rows ? whole.rows : whole.columns;
    // BLAS cannot be stopped, so a share that would take seconds is cut up, into bands that still keep it efficient.
    const std::int64_t pieces = std::min(work / shares / kLongestCall, side / shares / kNarrowestBand);
    const std::int64_t bands = shares * std::max<std::int64_t>(pieces, 1);
    const std::int64_t band = divide_up(side, 8 * bands) * 8;
    pool.share(batch * bands, kWorthAThread * bands / work, [&](std::int64_t begin, std::int64_t end, int) {
        for (std::int64_t at = begin; at < end; ++at) {
            const std::int64_t first = at % bands * band;
            Product<T> product = whole;
            product.c.data += at / bands * steps[0] + first * (by_rows ? product.c.down : product.c.across);
            product.a.data += at / bands * steps[1] + (by_rows ? first * product.a.down : 0);
            product.b.data += at / bands * steps[2] + (by_rows ? 0 : first * product.b.across);
            (by_rows ? product.rows : product.columns) = std::min(band, side - first);
            if (first < side) {
                multiply_one(product, progress);
            }
        }
    });
}

template <class T>
void gemm_of(ThreadPool& pool, const Progress& progress, const Tensor& c, const Tensor& a, const Tensor& b,
             double alpha, double beta) {
    Product<T> product{c.dim(-2),
                       c.dim(-1),
                       a.dim(-1),
                       matrix_of<T>(c),
                       matrix_of<const T>(a),
                       matrix_of<const T>(b),
                       static_cast<T>(alpha),
                       static_cast<T>(beta)};
    std::array steps{c.strides()[0], a.strides()[0], b.strides()[0]};
    if (product.columns == 1 ? product.c.down == 1 : product.c.across != 1) {
        product = {product.columns,        product.rows,           product.depth, product.c.transposed(),
                   product.b.transposed(), product.a.transposed(), product.alpha, product.beta};
        std::swap(steps[1], steps[2]);
    }
    multiply_all(pool, progress, product, c.rank() == 3 ? c.shape()[0] : 1, steps);
}

}  // namespace

void CpuBackend::gemm(const Tensor& c, const Tensor& a, const Tensor& b, double alpha, double beta) {
    if (c.size() == 0) {
        return;
    }
    if (alpha == 1 && (beta == 0 || beta == 1) && products_.multiply_by_constant(c, a, b, beta == 1)) {
        return;
    }
    if (is_float(c.dtype())) {
        with_float_type(c.dtype(), [&]<class T>(T) { gemm_of<T>(pool_, progress_, c, a, b, alpha, beta); });
    } else if (!(std::abs(alpha) < 0x1p63 && std::abs(beta) < 0x1p63)) {
        fail("the factors {} and {} do not suit a product of integers", alpha, beta);
    } else {
        gemm_of<std::int64_t>(pool_, progress_, c, a, b, alpha, beta);
    }
}

}  // namespace opscope::exec
