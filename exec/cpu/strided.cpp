#include "exec/cpu/strided.h"

#include <cstring>

#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

/// Fills each row, of at least a vector, with one element. The last vector of a row overlaps the one before it.
template <class T>
void spread_rows(T* target, std::int64_t target_down, const T* source, std::int64_t source_down, std::int64_t rows,
                 std::int64_t columns) {
    using Vector [[gnu::vector_size(32)]] = T;
    constexpr std::int64_t kCount = sizeof(Vector) / sizeof(T);
    for (std::int64_t row = 0; row < rows; ++row, target += target_down) {
        const Vector copies = Vector{} + source[row * source_down];
#pragma GCC unroll 4
        for (std::int64_t at = 0; at + kCount < columns; at += kCount) {
            std::memcpy(target + at, &copies, sizeof copies);
        }
        std::memcpy(target + columns - kCount, &copies, sizeof copies);
    }
}

template <class T>
bool is_worth_spreading(std::int64_t target_step, std::int64_t source_step, std::int64_t count) {
    return target_step == 1 && source_step == 0 && count * sizeof(T) >= 32;
}

template <class T>
void copy_run(T* target, std::int64_t target_step, const T* source, std::int64_t source_step, std::int64_t count) {
    if (target_step == 1 && source_step == 1 && count > 8) {
        std::memcpy(target, source, static_cast<std::size_t>(count) * sizeof(T));
    } else if (is_worth_spreading<T>(target_step, source_step, count)) {
        *source == 0 ? void(std::memset(target, 0, static_cast<std::size_t>(count) * sizeof(T)))
                     : best_build<spread_rows<T>>()(target, 0, source, 0, 1, count);
    } else {
        for (std::int64_t at = 0; at < count; ++at) {
            target[at * target_step] = source[at * source_step];
        }
    }
}

struct Steps {
    std::int64_t down;
    std::int64_t across;
};

template <class T, int kTimes>
void repeat_each(T* target, const T* source, std::int64_t count) {
#pragma omp simd
    for (std::int64_t at = 0; at < count; ++at) {
        for (int time = 0; time < kTimes; ++time) {
            target[at * kTimes + time] = source[at];
        }
    }
}

/// A few columns, such as the components of a mixture, with a broadcast along either axis. False for other layouts.
template <class T>
bool copy_narrow_broadcast(T* target, const T* source, Steps from, std::int64_t rows, std::int64_t columns) {
    if (from.down == 0) {
        copy_run(target, 1, source, from.across, columns);
        for (std::int64_t done = columns; done < rows * columns; done *= 2) {
            std::copy_n(target, std::min(done, rows * columns - done), target + done);
        }
        return true;
    }
    if (from.down == 1 && from.across == 0 && columns >= 2 && columns <= 4) {
        static const std::array kRepeats{best_build<repeat_each<T, 2>>(), best_build<repeat_each<T, 3>>(),
                                         best_build<repeat_each<T, 4>>()};
        kRepeats[columns - 2](target, source, rows);
        return true;
    }
    return false;
}

template <class T>
void copy_matrix(T* target, Steps to, const T* source, Steps from, std::int64_t rows, std::int64_t columns) {
    if (is_worth_spreading<T>(to.across, from.across, columns)) {
        static const auto kSpread = best_build<spread_rows<T>>();
        return kSpread(target, to.down, source, from.down, rows, columns);
    }
    const bool fills_narrow_rows = to.across == 1 && to.down == columns && columns <= 32 && rows >= 8;
    if (fills_narrow_rows && copy_narrow_broadcast(target, source, from, rows, columns)) {
        return;
    }
    if (columns <= 4 && rows > columns) {  // long runs down the columns beat many short ones
        constexpr std::int64_t kBand = 512;
        for (std::int64_t row = 0; row < rows; row += kBand) {
            for (std::int64_t column = 0; column < columns; ++column) {
                copy_run(target + row * to.down + column * to.across, to.down,
                         source + row * from.down + column * from.across, from.down, std::min(kBand, rows - row));
            }
        }
        return;
    }
    // A transposition goes by bands of columns, so that each cache line that it fetches is used up.
    const bool transposes = std::abs(from.across) > 1 || std::abs(to.across) > 1;
    const std::int64_t band = transposes ? 64 : columns;
    for (std::int64_t column = 0; column < columns; column += band) {
        for (std::int64_t row = 0; row < rows; ++row) {
            copy_run(target + row * to.down + column * to.across, to.across,
                     source + row * from.down + column * from.across, from.across, std::min(band, columns - column));
        }
    }
}

}  // namespace

void Walk::reset(const Tensor& tensor, const Dims& shape) {
    base_ = tensor.data();
    item_size_ = tensor.item_size();
    shape_ = shape;
    strides_.resize(shape.size());
    const int skipped = shape.size() - tensor.rank();
    for (int axis = 0; axis < shape.size(); ++axis) {
        strides_[axis] = axis < skipped || tensor.shape()[axis - skipped] == 1 ? 0 : tensor.strides()[axis - skipped];
    }
    coalesce(shape_, {&strides_, 1});
}

std::byte* Walk::contiguous_range(std::int64_t begin, std::int64_t count) const {
    const bool within_row =
        strides_.back() == 1 && count <= shape_.back() && begin % shape_.back() + count <= shape_.back();
    return within_row ? base_ + offset_at(shape_, strides_, begin) * item_size_ : nullptr;
}

template <class T, bool kWrites>
void Walk::move(std::int64_t begin, std::int64_t count, T* block) const {
    const int last = shape_.size() - 1;
    const std::int64_t width = shape_[last];
    const std::int64_t height = last > 0 ? shape_[last - 1] : 1;
    const Steps steps{last > 0 ? strides_[last - 1] : 0, strides_[last]};
    while (count > 0) {
        // Either the rest of a row, or as many whole rows as fit.
        const std::int64_t column = begin % width;
        const std::int64_t columns = std::min(width - column, count);
        const std::int64_t rows = columns == width ? std::min(count / width, height - begin / width % height) : 1;
        T* elements = reinterpret_cast<T*>(base_) + offset_at(shape_, strides_, begin);
        if constexpr (kWrites) {
            copy_matrix(elements, steps, block, {columns, 1}, rows, columns);
        } else {
            copy_matrix(block, {columns, 1}, elements, steps, rows, columns);
        }
        block += rows * columns;
        begin += rows * columns;
        count -= rows * columns;
    }
}

void Walk::read(std::int64_t begin, std::int64_t count, void* block) const {
    with_item_type(item_size_, [&]<class T>(T) { move<T, false>(begin, count, static_cast<T*>(block)); });
}

void Walk::write(std::int64_t begin, std::int64_t count, const void* block) const {
    with_item_type(item_size_,
                   [&]<class T>(T) { move<T, true>(begin, count, static_cast<T*>(const_cast<void*>(block))); });
}

CopyPlan::CopyPlan(const Dims& shape, const Dims& target_strides, const Dims& source_strides, std::int64_t item_size)
    : shape_(shape), strides_{target_strides, source_strides}, item_size_(item_size) {
    const int last = shape_.size() - 1;
    if (last > 0 && strides_[0][last - 1] == 1 && strides_[0][last] > 1) {  // write along a column-major target
        for (Dims* dims : {&shape_, &strides_[0], &strides_[1]}) {
            std::swap((*dims)[last - 1], (*dims)[last]);
        }
    }
    coalesce(shape_, strides_);
}

template <class T>
void CopyPlan::copy_axis(int axis, std::int64_t size, T* target, const T* source) const {
    const auto& [to, from] = strides_;
    if (axis + 1 == shape_.size()) {
        copy_run(target, to[axis], source, from[axis], size);
    } else if (axis + 2 == shape_.size()) {
        copy_matrix(target, {to[axis], to[axis + 1]}, source, {from[axis], from[axis + 1]}, size, shape_[axis + 1]);
    } else {
        for (std::int64_t at = 0; at < size; ++at) {
            copy_axis(axis + 1, shape_[axis + 1], target + at * to[axis], source + at * from[axis]);
        }
    }
}

void CopyPlan::copy(std::byte* target, const std::byte* source, std::int64_t begin, std::int64_t end) const {
    with_item_type(item_size_, [&]<class T>(T) {
        copy_axis(0, end - begin, reinterpret_cast<T*>(target) + begin * strides_[0][0],
                  reinterpret_cast<const T*>(source) + begin * strides_[1][0]);
    });
}

}  // namespace opscope::exec
