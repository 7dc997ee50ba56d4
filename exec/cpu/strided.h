#pragma once

#include "exec/core/tensor.h"

// Moving elements between layouts.
namespace opscope::exec {

/// The elements of a view, in the row-major order of a shape that it broadcasts to. Does not own them.
class Walk {
public:
    void reset(const Tensor& tensor, const Dims& shape);

    std::byte* address(std::int64_t position) const {
        return base_ + offset_at(shape_, strides_, position) * item_size_;
    }
    /// The address of a range that happens to be contiguous, or null.
    std::byte* contiguous_range(std::int64_t begin, std::int64_t count) const;
    void read(std::int64_t begin, std::int64_t count, void* block) const;
    void write(std::int64_t begin, std::int64_t count, const void* block) const;

private:
    template <class T, bool kWrites>
    void move(std::int64_t begin, std::int64_t count, T* block) const;

    std::byte* base_ = nullptr;
    std::int64_t item_size_ = 0;
    Dims shape_;
    Dims strides_;
};

/// A copy between two layouts of one shape, planned once and applied at any addresses.
class CopyPlan {
public:
    CopyPlan(const Dims& shape, const Dims& target_strides, const Dims& source_strides, std::int64_t item_size);

    /// The work is divided by the first of the merged axes.
    std::int64_t parts() const { return shape_[0]; }
    void copy(std::byte* target, const std::byte* source, std::int64_t begin, std::int64_t end) const;
    void copy(std::byte* target, const std::byte* source) const { copy(target, source, 0, parts()); }

private:
    template <class T>
    void copy_axis(int axis, std::int64_t size, T* target, const T* source) const;

    Dims shape_;
    std::array<Dims, 2> strides_;
    std::int64_t item_size_;
};

}  // namespace opscope::exec
