// Unfolding for convolution, and pooling.
#include <cmath>

#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/inside.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

using Triple = Sliding::Triple;

template <class Visit>
void for_each_point(const Triple& sizes, const Visit& visit) {
    for (Triple at{}; at[0] < sizes[0]; ++at[0]) {
        for (at[1] = 0; at[1] < sizes[1]; ++at[1]) {
            for (at[2] = 0; at[2] < sizes[2]; ++at[2]) {
                visit(at);
            }
        }
    }
}

/// For each row of one plane's columns, calls `visit(offset of the row, offset in the plane of its element 0, the
/// part of it that is not padding)`.
template <class Visit>
void for_each_unfolded_row(const Sliding& sliding, const Visit& visit) {
    std::int64_t row = 0;
    for_each_point(sliding.window, [&](const Triple& tap) {
        const std::int64_t x = tap[2] * sliding.dilation[2] - sliding.before[2];
        const Inside inside(x, sliding.stride[2], sliding.output[2], sliding.input[2]);
        for_each_point({sliding.output[0], sliding.output[1], 1}, [&](const Triple& output) {
            const std::int64_t z = output[0] * sliding.stride[0] + tap[0] * sliding.dilation[0] - sliding.before[0];
            const std::int64_t y = output[1] * sliding.stride[1] + tap[1] * sliding.dilation[1] - sliding.before[1];
            const bool real = z >= 0 && z < sliding.input[0] && y >= 0 && y < sliding.input[1];
            visit(row, (z * sliding.input[1] + y) * sliding.input[2] + x, real ? inside.first : 0,
                  real ? inside.last : 0);
            row += sliding.output[2];
        });
    });
}

/// One position of a pooling window.
class Window {
public:
    Window(const Sliding& sliding, const Triple& output) : sliding_(sliding) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t start = output[axis] * sliding_.stride[axis] - sliding_.before[axis];
            const Inside inside(start, sliding_.dilation[axis], sliding_.window[axis], sliding_.input[axis]);
            first_[axis] = start + inside.first * sliding_.dilation[axis];
            counts_[axis] = inside.last - inside.first;
            padded_ *= Inside(0, sliding_.dilation[axis], sliding_.window[axis],
                              sliding_.input[axis] + sliding_.after[axis] - start)
                           .last;
        }
    }

    double divisor(Pooling pooling) const {
        const std::int64_t count = pooling == Pooling::Average ? Sliding::volume(counts_) : padded_;
        return pooling == Pooling::Sum ? 1 : static_cast<double>(count);
    }

    /// Calls `visit` with the offset in the plane of each element that is not padding.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for_each_point(counts_, [&](const Triple& tap) {
            const auto along = [&](int axis) { return first_[axis] + tap[axis] * sliding_.dilation[axis]; };
            visit((along(0) * sliding_.input[1] + along(1)) * sliding_.input[2] + along(2));
        });
    }

private:
    const Sliding& sliding_;
    Triple first_{};
    Triple counts_{};
    std::int64_t padded_ = 1;
};

/// Calls `visit(window, offset of its plane in the input, offset of its result)`, sharing the planes among threads.
template <class Visit>
void for_each_window(ThreadPool& pool, const Progress& progress, const Sliding& sliding, std::int64_t results,
                     const Visit& visit) {
    const std::int64_t each = Sliding::volume(sliding.output);
    const std::int64_t plane_size = Sliding::volume(sliding.input);
    pool.share(each > 0 ? results / each : 0, grain_for(each * Sliding::volume(sliding.window)),
               [&](std::int64_t begin, std::int64_t end, int) {
                   constexpr std::int64_t kTogether = 8;  // planes that share the work of placing a window
                   for (; begin < end; begin += kTogether) {
                       std::int64_t at = 0;
                       for_each_point(sliding.output, [&](const Triple& output) {
                           progress.throw_if_stopped();
                           const Window window(sliding, output);
                           for (std::int64_t plane = begin; plane < std::min(begin + kTogether, end); ++plane) {
                               visit(window, plane * plane_size, plane * each + at);
                           }
                           ++at;
                       });
                   }
               });
}

/// Pools one plane, a row of results at a time: to maxima, or to sums that are divided by `divisors`. `kStep` is the
/// stride along rows, or 0 for any.
template <class T, int kStep, bool kIsMax>
void pool_rows(const Sliding* sliding, T* target, const T* source, const T* divisors) {
    const std::int64_t step = kStep != 0 ? kStep : sliding->stride[2];
    const std::int64_t results = Sliding::volume(sliding->output);
    std::fill_n(target, results, kIsMax ? -INFINITY : 0);
    T* row = target;
    for_each_unfolded_row(*sliding, [&](auto, auto from, auto first, auto last) {
#pragma omp simd simdlen(8)  // rows are short
        for (std::int64_t at = first; at < last; ++at) {
            const T value = source[from + at * step];
            row[at] = kIsMax ? std::max(row[at], value) : row[at] + value;
        }
        row = row + sliding->output[2] == target + results ? target : row + sliding->output[2];
    });
    for (std::int64_t at = 0; !kIsMax && at < results; ++at) {
        target[at] /= divisors[at];
    }
}

template <class T, bool kIsMax>
void pool_planes(ThreadPool& pool, const Progress& progress, Pooling pooling, const Sliding& sliding,
                 const Tensor& result, const Tensor& planes) {
    const auto rows =
        sliding.stride[2] == 2 ? best_build<pool_rows<T, 2, kIsMax>>() : best_build<pool_rows<T, 0, kIsMax>>();
    const std::int64_t each = Sliding::volume(sliding.output);
    std::vector<T> divisors;
    if (!kIsMax && result.size() > 0) {
        for_each_point(sliding.output,
                       [&](const Triple& output) { divisors.push_back(Window(sliding, output).divisor(pooling)); });
    }
    pool.share(each > 0 ? result.size() / each : 0, grain_for(each * Sliding::volume(sliding.window)),
               [&](std::int64_t begin, std::int64_t end, int) {
                   for (std::int64_t plane = begin; plane < end; ++plane) {
                       progress.throw_if_stopped();
                       rows(&sliding, result.data<T>() + plane * each,
                            planes.data<T>() + plane * Sliding::volume(sliding.input), divisors.data());
                   }
               });
}

}  // namespace

void CpuBackend::unfold(const Sliding& sliding, const Tensor& columns, const Tensor& planes) {
    const std::int64_t each = Sliding::volume(sliding.window) * Sliding::volume(sliding.output);
    const std::int64_t step = sliding.stride[2];
    with_item_type(planes.item_size(), [&]<class T>(T) {
        pool_.share(each > 0 ? columns.size() / each : 0, grain_for(each),
                    [&](std::int64_t begin, std::int64_t end, int) {
                        for (std::int64_t plane = begin; plane < end; ++plane) {
                            const T* source = planes.data<T>() + plane * Sliding::volume(sliding.input);
                            T* target = columns.data<T>() + plane * each;
                            for_each_unfolded_row(sliding, [&](auto row, auto from, auto first, auto last) {
                                std::fill(target + row, target + row + first, 0);
                                for (std::int64_t at = first; at < last; ++at) {
                                    target[row + at] = source[from + at * step];
                                }
                                std::fill(target + row + last, target + row + sliding.output[2], 0);
                            });
                        }
                    });
    });
}

void CpuBackend::fold(const Sliding& sliding, const Tensor& planes, const Tensor& columns) {
    const std::int64_t each = Sliding::volume(sliding.window) * Sliding::volume(sliding.output);
    const std::int64_t step = sliding.stride[2];
    std::fill_n(planes.data(), planes.bytes(), std::byte{});
    with_number_type(planes.dtype(), [&]<class T>(T) {
        pool_.share(each > 0 ? columns.size() / each : 0, grain_for(each),
                    [&](std::int64_t begin, std::int64_t end, int) {
                        for (std::int64_t plane = begin; plane < end; ++plane) {
                            const T* source = columns.data<T>() + plane * each;
                            T* target = planes.data<T>() + plane * Sliding::volume(sliding.input);
                            for_each_unfolded_row(sliding, [&](auto row, auto to, auto first, auto last) {
                                for (std::int64_t at = first; at < last; ++at) {
                                    target[to + at * step] += source[row + at];
                                }
                            });
                        }
                    });
    });
}

void CpuBackend::pool(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& positions,
                      const Tensor& planes) {
    with_float_type(planes.dtype(), [&]<class T>(T) {
        // Going by rows also visits the padding, and cannot be stopped inside a plane.
        const bool moderate = Sliding::volume(sliding.output) * Sliding::volume(sliding.window) <= 1 << 28;
        if (!positions && sliding.output[2] >= 4 && moderate) {
            const auto by_rows = pooling == Pooling::Max ? pool_planes<T, true> : pool_planes<T, false>;
            return by_rows(pool_, progress_, pooling, sliding, result, planes);
        }
        const T* source = planes.data<T>();
        T* target = result.data<T>();
        auto* places = positions ? positions.data<std::int64_t>() : nullptr;
        for_each_window(
            pool_, progress_, sliding, result.size(), [&](const Window& window, std::int64_t plane, std::int64_t at) {
                T value = pooling == Pooling::Max ? -INFINITY : 0;
                std::int64_t place = -1;
                if (pooling != Pooling::Max) {
                    window.for_each([&](std::int64_t offset) { value += source[plane + offset]; });
                    value /= static_cast<T>(window.divisor(pooling));
                } else if (places == nullptr) {
                    window.for_each([&](std::int64_t offset) { value = std::max(value, source[plane + offset]); });
                } else {
                    window.for_each([&](std::int64_t offset) {
                        place = place < 0 || source[plane + offset] > value ? plane + offset : place;
                        value = source[place];
                    });
                    places[at] = place;
                }
                target[at] = value;
            });
    });
}

void CpuBackend::pool_gradient(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& planes,
                               const Tensor& pooled, const Tensor& gradient) {
    std::fill_n(result.data(), result.bytes(), std::byte{});
    with_float_type(planes.dtype(), [&]<class T>(T) {
        const T* source = planes.data<T>();
        T* target = result.data<T>();
        for_each_window(
            pool_, progress_, sliding, gradient.size(), [&](const Window& window, std::int64_t plane, std::int64_t at) {
                const bool maximum = pooling == Pooling::Max;
                const T share = gradient.data<T>()[at] / static_cast<T>(maximum ? 1 : window.divisor(pooling));
                const T largest = pooled.data<T>()[at];
                window.for_each([&](std::int64_t offset) {
                    target[plane + offset] += !maximum || source[plane + offset] == largest ? share : 0;
                });
            });
    });
}

}  // namespace opscope::exec
