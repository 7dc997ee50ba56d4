#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/folds.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

constexpr std::int64_t kTile = 512;

/// Part of one pass over lines: `count` blocks of `length` rows, of which `width` columns are folded.
struct Pass {
    std::int64_t count;
    std::int64_t length;
    std::int64_t width;
    std::int64_t pitch;  ///< between rows
};

template <class Op, class Total, class T>
void fold_columns(Total* totals, const T* rows, std::int64_t length, std::int64_t width, std::int64_t pitch) {
    for (std::int64_t row = 0; row < length; ++row, rows += pitch) {
#pragma omp simd
        for (std::int64_t at = 0; at < width; ++at) {
            totals[at] = static_cast<Total>(Op()(totals[at], static_cast<Total>(rows[at])));
        }
    }
}

/// Writes count × width totals, which are at most kTile.
template <class Op, class Total, class T>
void fold_pass(Total* totals, const T* lines, Pass pass) {
    const auto [count, length, width, pitch] = pass;
    std::fill_n(totals, count * width, identity_of<Op, Total>());
    if (pitch == 1 && length < 8) {  // short rows are folded side by side
        for (std::int64_t at = 0; at < length; ++at) {
            for (std::int64_t line = 0; line < count; ++line) {
                totals[line] = static_cast<Total>(Op()(totals[line], static_cast<Total>(lines[line * length + at])));
            }
        }
        return;
    }
    for (std::int64_t line = 0; line < count; ++line, totals += width, lines += length * pitch) {
        if (pitch == 1) {
            *totals = fold_row<Op, Total>(lines, length);
        } else if (width == pitch && width <= 16 && length >= 64) {  // 16 narrow rows make one that fills vectors
            std::array<Total, 256> wide;
            std::fill_n(wide.data(), 16 * width, identity_of<Op, Total>());
            fold_columns<Op>(wide.data(), lines, length / 16, 16 * width, 16 * width);
            fold_columns<Op>(totals, wide.data(), 16, width, width);
            fold_columns<Op>(totals, lines + length / 16 * 16 * width, length % 16, width, width);
        } else {
            fold_columns<Op>(totals, lines, length, width, pitch);
        }
    }
}

template <class Op, class Total, class T>
class Reducer {
public:
    Reducer(ThreadPool& pool, const Tensor& result, const Tensor& lines)
        : pool_(pool),
          result_(result),
          lines_(lines.data<const T>()),
          outer_(lines.shape()[0]),
          length_(lines.shape()[1]),
          inner_(lines.shape()[2]) {}

    void run() const {
        if (outer_ == 1 && inner_ <= kTile && length_ * inner_ >= 2 * kGrain && length_ >= 4 * kParts) {
            return split_length();
        }
        const std::int64_t tiles = divide_up(inner_, kTile);
        const std::int64_t together = tiles > 1 ? 1 : std::max<std::int64_t>(kTile / inner_, 1);
        pool_.share(
            outer_ * tiles, grain_for(length_ * inner_ / tiles), [&](std::int64_t begin, std::int64_t end, int) {
                std::array<Total, kTile> totals;
                for (std::int64_t at = begin; at < end; at += together) {
                    const std::int64_t line = tiles > 1 ? at / tiles : at;
                    const std::int64_t column = (at - line * tiles) * kTile;
                    const Pass pass{std::min(together, end - at), length_, std::min(kTile, inner_ - column), inner_};
                    fold_(totals.data(), lines_ + line * length_ * inner_ + column, pass);
                    store(line * inner_ + column, totals.data(), pass.count * pass.width);
                }
            });
    }

private:
    /// Fixed, so that the result does not depend on the number of threads.
    static constexpr std::int64_t kParts = 16;

    void split_length() const {
        std::array<Total, kParts * kTile> partial;
        pool_.share(kParts, grain_for(length_ * inner_ / kParts), [&](std::int64_t begin, std::int64_t end, int) {
            std::array<Total, kTile> totals;
            for (std::int64_t part = begin; part < end; ++part) {
                const std::int64_t first = length_ * part / kParts;
                fold_(totals.data(), lines_ + first * inner_,
                      {1, length_ * (part + 1) / kParts - first, inner_, inner_});
                std::copy_n(totals.data(), inner_, &partial[part * inner_]);
            }
        });
        fold_columns<Op>(partial.data(), partial.data() + inner_, kParts - 1, inner_, inner_);
        store(0, partial.data(), inner_);
    }

    void store(std::int64_t first, const Total* totals, std::int64_t count) const {
        if (result_.dtype() == DType::Float32) {
            std::transform(totals, totals + count, result_.data<float>() + first,
                           [](Total x) { return static_cast<float>(x); });
        } else {
            std::copy_n(totals, count, result_.data<Total>() + first);
        }
    }

    ThreadPool& pool_;
    const Tensor& result_;
    const T* lines_;
    std::int64_t outer_;
    std::int64_t length_;
    std::int64_t inner_;
    void (*fold_)(Total*, const T*, Pass) = best_build<fold_pass<Op, Total, T>>();
};

template <class T>
std::int64_t find_extreme(const T* line, std::int64_t length, std::int64_t step, bool maximum, bool last) {
    std::int64_t best = last ? length - 1 : 0;
    for (std::int64_t seen = 1; seen < length && std::equal_to<>()(line[best * step], line[best * step]); ++seen) {
        const std::int64_t at = last ? length - 1 - seen : seen;
        const bool no_better = maximum ? line[at * step] <= line[best * step] : line[at * step] >= line[best * step];
        best = no_better ? best : at;
    }
    return best;
}

}  // namespace

void CpuBackend::reduce(ScalarOp op, DType accumulator, const Tensor& result, const Tensor& lines) {
    if (result.size() == 0) {
        return;
    }
    if (is_bitwise(op)) {
        return with_bitwise_fold(op, [&]<class Op>(Op) {
            accumulator == DType::Bool ? Reducer<Op, std::uint8_t, std::uint8_t>(pool_, result, lines).run()
                                       : Reducer<Op, std::uint64_t, std::uint64_t>(pool_, result, lines).run();
        });
    }
    with_fold(op, [&]<class Op>(Op) {
        if (accumulator != lines.dtype()) {
            return Reducer<Op, double, float>(pool_, result, lines).run();
        }
        with_number_type(accumulator, [&]<class T>(T) { Reducer<Op, T, T>(pool_, result, lines).run(); });
    });
}

void CpuBackend::arg_reduce(ScalarOp op, bool last, const Tensor& result, const Tensor& lines) {
    const std::int64_t length = lines.shape()[1];
    const std::int64_t inner = lines.shape()[2];
    with_number_type(lines.dtype(), [&]<class T>(T) {
        pool_.share(result.size(), grain_for(length), [&](std::int64_t begin, std::int64_t end, int) {
            for (std::int64_t at = begin; at < end; ++at) {
                const T* line = lines.data<T>() + at / inner * length * inner + at % inner;
                result.data<std::int64_t>()[at] = find_extreme(line, length, inner, op == ScalarOp::Max, last);
            }
        });
    });
}

void CpuBackend::accumulate(ScalarOp op, const Tensor& result, const Tensor& lines) {
    const std::int64_t inner = lines.shape()[2];
    const std::int64_t block = lines.shape()[1] * inner;
    with_number_type(lines.dtype(), [&]<class T>(T) {
        pool_.share(block > 0 ? lines.shape()[0] : 0, grain_for(block), [&](std::int64_t begin, std::int64_t end, int) {
            for (std::int64_t line = begin; line < end; ++line) {
                const T* from = lines.data<T>() + line * block;
                T* to = result.data<T>() + line * block;
                std::copy_n(from, inner, to);
                for (std::int64_t at = inner; at < block; ++at) {
                    to[at] = op == ScalarOp::Add ? to[at - inner] + from[at] : to[at - inner] * from[at];
                }
            }
        });
    });
}

}  // namespace opscope::exec
