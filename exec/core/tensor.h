#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "exec/core/dims.h"
#include "exec/core/memory.h"
#include "graph/array.h"

namespace opscope::exec {

/// Whether tensors can hold the type: bool, the integers of 8 to 64 bits and the floats of 16 to 64 bits.
bool is_supported(DType dtype);

/// A counted reference to a Storage.
class StorageRef {
public:
    StorageRef() = default;
    explicit StorageRef(Storage* adopted) : storage_(adopted) {}
    StorageRef(const StorageRef& other) : storage_(other.storage_) {
        if (storage_ != nullptr) {
            ++storage_->references;
        }
    }
    StorageRef(StorageRef&& other) noexcept : storage_(std::exchange(other.storage_, nullptr)) {}
    StorageRef& operator=(StorageRef other) noexcept {
        std::swap(storage_, other.storage_);
        return *this;
    }
    ~StorageRef() {
        if (storage_ != nullptr && --storage_->references == 0) {
            storage_->memory->release(storage_);
        }
    }

    Storage* get() const { return storage_; }

private:
    Storage* storage_ = nullptr;
};

/// A strided view of a Storage, on the host or on a device. Copies share the elements.
/// The views work wherever the elements are; reading them needs the host.
class Tensor {
public:
    Tensor() = default;
    /// Row-major, with unspecified contents.
    Tensor(Memory& memory, DType dtype, const Dims& shape) { allocate(memory, dtype, shape); }
    /// Shares the array's bytes where they are aligned.
    static Tensor of_array(Memory& memory, const Array& array);
    void allocate(Memory& memory, DType dtype, const Dims& shape);

    /// False for an absent or a freed value.
    explicit operator bool() const { return storage() != nullptr; }
    void reset() { storage_ = StorageRef(); }

    DType dtype() const { return dtype_; }
    std::int64_t item_size() const { return item_size_; }
    const Dims& shape() const { return shape_; }
    /// In elements; zero along a broadcast axis, negative along a reversed one.
    const Dims& strides() const { return strides_; }
    int rank() const { return shape_.size(); }
    /// `axis` may count from the end. Fails when there is no such axis.
    std::int64_t dim(std::int64_t axis) const { return shape_[checked_axis(axis, rank())]; }
    std::int64_t size() const { return shape_.product(); }
    std::int64_t bytes() const { return size() * item_size_; }
    /// In elements, from the start of the storage.
    std::int64_t offset() const { return offset_; }
    Storage* storage() const { return storage_.get(); }
    bool on_device() const { return storage()->memory->on_device(); }

    bool is_contiguous() const;
    /// Whether every element lies at the same address.
    bool is_uniform() const;
    /// Whether nothing else can see the elements, and no two of them share an address.
    bool is_exclusive() const;

    template <class T = std::byte>
    T* data() const {
        return reinterpret_cast<T*>(static_cast<std::byte*>(storage()->address) + offset_ * item_size_);
    }
    /// The element at a row-major position, converted. Fails when there is none.
    std::int64_t integer(std::int64_t position = 0) const;
    double real(std::int64_t position = 0) const;
    /// All elements, as a shape.
    Dims to_dims() const;
    /// A copy, which no Memory counts.
    Array to_array() const;

    /// Fails unless every element lies inside the storage.
    Tensor restrided(const Dims& shape, const Dims& strides, std::int64_t shift = 0) const;
    /// `order` must be a permutation of the axes.
    Tensor transposed(const Dims& order) const;
    Tensor with_axis_moved(int from, int to) const;
    Tensor with_axis_inserted(int axis) const;
    /// Swaps the last two axes.
    Tensor matrix_transposed() const { return with_axis_moved(checked_axis(-2, rank()), rank() - 1); }
    /// Fails unless the range lies inside the axis.
    Tensor sliced(int axis, std::int64_t start, std::int64_t count, std::int64_t step = 1) const;
    /// `axis` may count from the end.
    Tensor reversed(std::int64_t axis) const {
        return sliced(checked_axis(axis, rank()), dim(axis) - 1, dim(axis), -1);
    }
    /// Drops the axis. `index` may count from the end; fails when it is out of range.
    Tensor at(std::int64_t index, int axis = 0) const;
    /// With size 1 along each broadcast axis, for a loop that need see an element only once.
    Tensor without_repeats() const;
    /// By NumPy's rules; fails when they do not allow it.
    Tensor broadcast_to(const Dims& shape) const;
    /// Absent when the strides allow no such view. Fails when the sizes differ.
    Tensor reshaped(const Dims& shape) const;

private:
    Tensor with_layout(const Dims& shape, const Dims& strides) const;

    StorageRef storage_;
    std::int64_t offset_ = 0;
    DType dtype_ = DType::Unknown;
    std::uint8_t item_size_ = 0;
    Dims shape_;
    Dims strides_;
};

Dims row_major_strides(const Dims& shape);

[[noreturn]] void fail_index(std::int64_t index, std::int64_t size);

/// Calls `action` with a zero of the unsigned type that has this many bytes, for code that only moves elements.
template <class Action>
decltype(auto) with_item_type(std::int64_t item_size, const Action& action) {
    switch (item_size) {
        case 1: return action(std::uint8_t{});
        case 2: return action(std::uint16_t{});
        case 4: return action(std::uint32_t{});
        default: return action(std::uint64_t{});
    }
}

/// Calls `action` with a zero of float or double.
template <class Action>
decltype(auto) with_float_type(DType dtype, const Action& action) {
    return dtype == DType::Float32 ? action(float{}) : action(double{});
}

/// The same for an arithmetic type other than bool.
template <class Action>
decltype(auto) with_number_type(DType dtype, const Action& action) {
    switch (dtype) {
        case DType::Float32: return action(float{});
        case DType::Float64: return action(double{});
        case DType::UInt64: return action(std::uint64_t{});
        default: return action(std::int64_t{});
    }
}

}  // namespace opscope::exec
