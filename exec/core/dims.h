#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "exec/core/failure.h"

namespace opscope::exec {

using Integers = std::vector<std::int64_t>;

inline constexpr int kMaxRank = 10;

/// A shape, strides or axes, held without allocating. Growing past kMaxRank is a Failure.
class Dims {
public:
    Dims() = default;
    Dims(std::initializer_list<std::int64_t> values) { append(values); }
    explicit Dims(std::span<const std::int64_t> values) { append(values); }
    static Dims filled(int count, std::int64_t value);
    /// 0, 1, ..., count - 1.
    static Dims counting(int count);

    int size() const { return static_cast<int>(size_); }
    bool empty() const { return size_ == 0; }
    std::int64_t& operator[](std::int64_t at) { return values_[at]; }
    std::int64_t operator[](std::int64_t at) const { return values_[at]; }
    std::int64_t* begin() { return values_.data(); }
    std::int64_t* end() { return begin() + size_; }
    const std::int64_t* begin() const { return values_.data(); }
    const std::int64_t* end() const { return begin() + size_; }
    std::int64_t back() const { return values_[size_ - 1]; }

    void push_back(std::int64_t value) {
        if (size_ == kMaxRank) {
            fail("an array would have more than {} axes", kMaxRank);
        }
        values_[size_++] = value;
    }
    void append(std::span<const std::int64_t> values) {
        for (const std::int64_t value : values) {
            push_back(value);
        }
    }
    void insert(int at, std::int64_t value) {
        push_back(value);
        std::rotate(begin() + at, end() - 1, end());
    }
    void erase(int at) {
        for (--size_; at < size_; ++at) {
            values_[at] = values_[at + 1];
        }
    }
    void resize(int count) { size_ = count; }

    /// Fails unless the positions exist.
    Dims part(int from, int to) const {
        if (from < 0 || from > to || to > size_) {
            fail("an array with {} axes has too few for it", size());
        }
        return Dims(std::span(begin() + from, begin() + to));
    }
    std::int64_t product(int from, int to) const {
        std::int64_t result = 1;
        for (int at = from; at < to; ++at) {
            result *= values_[at];
        }
        return result;
    }
    std::int64_t product() const { return product(0, size()); }
    Integers vector() const { return {begin(), end()}; }

    bool operator==(const Dims& other) const {
        bool same = size_ == other.size_;
        for (int at = 0; same && at < size_; ++at) {
            same = values_[at] == other.values_[at];
        }
        return same;
    }
    friend Dims operator+(Dims first, const Dims& second) {
        first.append(second);
        return first;
    }

private:
    std::array<std::int64_t, kMaxRank> values_{};
    std::int64_t size_ = 0;
};

/// "(3, 4)".
std::string to_string(const Dims& dims);

/// The number of elements. Fails for a negative size, and for a shape too large to index or, if empty, to loop over.
std::int64_t checked_size(const Dims& shape);

/// The sum of two sizes, which fails as checked_size does. Sums of many would otherwise wrap round.
inline std::int64_t checked_sum(std::int64_t first, std::int64_t second) {
    return checked_size({checked_size({first}) + checked_size({second})});
}

/// Replaces a size of -1 so that the shape has this many elements. Fails when no size does.
Dims with_free_size(Dims shape, std::int64_t elements);

/// The number of elements before, along and after an axis.
inline Dims around_axis(const Dims& shape, int axis) {
    return {shape.product(0, axis), shape[axis], shape.product(axis + 1, shape.size())};
}

/// A position in [0, rank) from one that may count from the end.
inline int checked_axis(std::int64_t axis, int rank) {
    if (axis < -rank || axis >= rank) {
        fail("axis {} is out of range for an array with {} axes", axis, rank);
    }
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// Bit k is set for each axis k. Fails for an axis that is out of range or repeated.
unsigned axis_mask(std::span<const std::int64_t> axes, int rank);
inline bool has_axis(unsigned mask, int axis) {
    return (mask >> static_cast<unsigned>(axis) & 1U) != 0;
}

/// Widens `shape` so that `other` broadcasts to it, by NumPy's rules.
void broadcast_into(Dims& shape, const Dims& other);

/// Drops axes of size 1, and merges neighbours that every operand steps through evenly. Leaves at least one axis.
void coalesce(Dims& shape, std::span<Dims> strides);

/// The offset of the element at a row-major position.
inline std::int64_t offset_at(const Dims& shape, const Dims& strides, std::int64_t position) {
    std::int64_t offset = 0;
    for (int axis = shape.size() - 1; axis > 0; --axis) {
        offset += position % shape[axis] * strides[axis];
        position /= shape[axis];
    }
    return shape.empty() ? 0 : offset + position * strides[0];
}

/// The index of the element at a row-major position.
Dims index_of(std::int64_t position, const Dims& shape);

/// The position in an array of shape `own` that broadcasting to `whole` shows at `position`.
std::int64_t position_before_broadcast(const Dims& own, const Dims& whole, std::int64_t position);

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t by) {
    return (count + by - 1) / by;
}

}  // namespace opscope::exec
