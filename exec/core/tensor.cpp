#include "exec/core/tensor.h"

#include <cstring>

#include "base/input_file.h"

namespace opscope::exec {
namespace {

template <class T>
T load(const std::byte* address) {
    return *reinterpret_cast<const T*>(address);
}

const std::byte* element(const Tensor& tensor, std::int64_t position) {
    if (position >= tensor.size()) {
        fail("an array of shape {} has no element {}", to_string(tensor.shape()), position);
    }
    return tensor.data() + offset_at(tensor.shape(), tensor.strides(), position) * tensor.item_size();
}

/// Finds strides that give the same elements another shape, one run of evenly spaced axes at a time.
bool restride(Dims old_shape, Dims old_strides, const Dims& shape, Dims& strides) {
    coalesce(old_shape, {&old_strides, 1});
    int run = old_shape.size() - 1;
    std::int64_t covered = 1;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
        if (covered == old_shape[run] && run > 0) {
            --run;
            covered = 1;
        }
        strides[axis] = old_strides[run] * covered;
        covered *= shape[axis];
        if (covered > old_shape[run]) {
            return false;
        }
    }
    return true;
}

}  // namespace

bool is_supported(DType dtype) {
    return dtype == DType::Bool || (is_integer(dtype) && dtype_bits(dtype) >= 8) ||
           (is_float(dtype) && dtype_bits(dtype) >= 16);
}

Dims row_major_strides(const Dims& shape) {
    Dims strides = shape;
    std::int64_t stride = 1;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
        strides[axis] = stride;
        stride *= shape[axis];
    }
    return strides;
}

void fail_index(std::int64_t index, std::int64_t size) {
    fail("index {} is out of range for an axis of size {}", index, size);
}

void Tensor::allocate(Memory& memory, DType dtype, const Dims& shape) {
    if (dtype != dtype_) {
        item_size_ = static_cast<std::uint8_t>(dtype_size(dtype));
        dtype_ = dtype;
    }
    storage_ = StorageRef(memory.acquire(checked_size(shape) * item_size_));
    offset_ = 0;
    const int rank = shape.size();
    shape_.resize(rank);
    strides_.resize(rank);
    std::int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
        shape_[axis] = shape[axis];
        strides_[axis] = stride;
        stride *= shape[axis];
    }
}

Tensor Tensor::of_array(Memory& memory, const Array& array) {
    if (!is_supported(array.dtype())) {
        fail("there are no kernels for {}", dtype_name(array.dtype()));
    }
    const Dims shape(array.shape());
    const std::string_view bytes = array.bytes().view;
    const std::size_t item = dtype_size(array.dtype());
    if (checked_size(shape) == 0 || reinterpret_cast<std::uintptr_t>(bytes.data()) % item != 0) {
        Tensor copy(memory, array.dtype(), shape);
        std::ranges::copy(bytes, copy.data<char>());
        release_pages(array.bytes());
        return copy;
    }
    Tensor tensor;
    tensor.storage_ = StorageRef(memory.borrow(bytes.data(), std::ssize(bytes), array.bytes().owner));
    tensor.dtype_ = array.dtype();
    tensor.item_size_ = static_cast<std::uint8_t>(item);
    return tensor.with_layout(shape, row_major_strides(shape));
}

bool Tensor::is_contiguous() const {
    std::int64_t expected = 1;
    bool even = true;
    for (int axis = rank() - 1; axis >= 0; --axis) {
        even = even && (shape_[axis] == 1 || strides_[axis] == expected);
        expected *= shape_[axis];
    }
    return even || expected == 0;
}

bool Tensor::is_uniform() const {
    for (int axis = 0; axis < rank(); ++axis) {
        if (shape_[axis] != 1 && strides_[axis] != 0) {
            return false;
        }
    }
    return true;
}

bool Tensor::is_exclusive() const {
    for (int axis = 0; axis < rank(); ++axis) {
        if (strides_[axis] == 0 && shape_[axis] > 1) {
            return false;
        }
    }
    return storage()->references == 1 && storage()->size_class != 0;
}

std::int64_t Tensor::integer(std::int64_t position) const {
    const std::byte* address = element(*this, position);
    switch (dtype_) {
        case DType::Int64:
        case DType::UInt64: return load<std::int64_t>(address);
        case DType::Int32: return load<std::int32_t>(address);
        case DType::UInt32: return load<std::uint32_t>(address);
        case DType::Int16: return load<std::int16_t>(address);
        case DType::UInt16: return load<std::uint16_t>(address);
        case DType::Int8: return load<std::int8_t>(address);
        case DType::UInt8:
        case DType::Bool: return load<std::uint8_t>(address);
        default: break;
    }
    const double value = real(position);
    if (!(value > -9e18 && value < 9e18)) {
        fail("{} is not usable as an integer", value);
    }
    return static_cast<std::int64_t>(value);
}

double Tensor::real(std::int64_t position) const {
    const std::byte* address = element(*this, position);
    switch (dtype_) {
        case DType::Float64: return load<double>(address);
        case DType::Float32: return load<float>(address);
        case DType::Float16: return half_to_float(load<std::uint16_t>(address));
        case DType::BFloat16: return bfloat16_to_float(load<std::uint16_t>(address));
        case DType::UInt64: return static_cast<double>(load<std::uint64_t>(address));
        default: return static_cast<double>(integer(position));
    }
}

Dims Tensor::to_dims() const {
    Dims values;
    for (std::int64_t at = 0, count = size(); at < count; ++at) {
        values.push_back(integer(at));
    }
    return values;
}

Array Tensor::to_array() const {
    std::string copy(static_cast<std::size_t>(bytes()), '\0');
    const std::int64_t run = is_contiguous() ? size() : 1;
    for (std::int64_t at = 0, count = size(); at < count; at += run) {
        std::memcpy(copy.data() + at * item_size_, element(*this, at), static_cast<std::size_t>(run * item_size_));
    }
    return {dtype_, shape_.vector(), Bytes::own(std::move(copy))};
}

Tensor Tensor::with_layout(const Dims& shape, const Dims& strides) const {
    Tensor view = *this;
    view.shape_ = shape;
    view.strides_ = strides;
    return view;
}

Tensor Tensor::restrided(const Dims& shape, const Dims& strides, std::int64_t shift) const {
    Tensor view = with_layout(shape, strides);
    view.offset_ += shift;
    // Floating point cannot wrap round, and is exact for any array that fits a memory.
    auto lowest = static_cast<double>(view.offset_);
    double highest = lowest;
    double count = 1;
    for (int axis = 0; axis < shape.size(); ++axis) {
        const double reach = static_cast<double>(shape[axis] - 1) * static_cast<double>(strides[axis]);
        lowest += std::min(reach, 0.0);
        highest += std::max(reach, 0.0);
        count *= std::max(static_cast<double>(shape[axis]), 0.0);
    }
    if (const bool ordinary = count > 0 && count < 0x1p50; !ordinary && checked_size(shape) == 0) {
        return view;
    }
    if (lowest < 0 || highest * item_size_ >= static_cast<double>(storage()->bytes)) {
        fail("a view of shape {} reaches outside an array of shape {}", to_string(shape), to_string(shape_));
    }
    return view;
}

Tensor Tensor::transposed(const Dims& order) const {
    Tensor view = *this;
    for (int axis = 0; axis < rank(); ++axis) {
        view.shape_[axis] = shape_[order[axis]];
        view.strides_[axis] = strides_[order[axis]];
    }
    return view;
}

Tensor Tensor::with_axis_moved(int from, int to) const {
    Tensor view = *this;
    const int step = from < to ? 1 : -1;
    for (int axis = from; axis != to; axis += step) {
        std::swap(view.shape_[axis], view.shape_[axis + step]);
        std::swap(view.strides_[axis], view.strides_[axis + step]);
    }
    return view;
}

Tensor Tensor::with_axis_inserted(int axis) const {
    Tensor view = *this;
    view.shape_.insert(axis, 1);
    view.strides_.insert(axis, axis < rank() ? shape_[axis] * strides_[axis] : 1);
    return view;
}

Tensor Tensor::sliced(int axis, std::int64_t start, std::int64_t count, std::int64_t step) const {
    const auto size = static_cast<std::uint64_t>(dim(axis));
    const auto outside = [size](std::int64_t at) { return static_cast<std::uint64_t>(at) >= size; };
    if (count != 0 && (outside(count - 1) || outside(start) || outside(start + (count - 1) * step))) {
        fail("{} elements from position {} on do not fit an axis of size {}", count, start, size);
    }
    Tensor view = *this;
    view.offset_ += count > 0 ? start * strides_[axis] : 0;
    view.shape_[axis] = count;
    view.strides_[axis] *= count > 1 ? step : 1;
    return view;
}

Tensor Tensor::at(std::int64_t index, int axis) const {
    const std::int64_t size = dim(axis);
    if (index < -size || index >= size) {
        fail_index(index, size);
    }
    Tensor view = *this;
    view.offset_ += (index < 0 ? index + size : index) * strides_[axis];
    view.shape_.erase(axis);
    view.strides_.erase(axis);
    return view;
}

Tensor Tensor::without_repeats() const {
    Tensor view = *this;
    for (int axis = 0; axis < rank(); ++axis) {
        view.shape_[axis] = strides_[axis] == 0 ? std::min<std::int64_t>(shape_[axis], 1) : shape_[axis];
    }
    return view;
}

Tensor Tensor::broadcast_to(const Dims& shape) const {
    checked_size(shape);
    Tensor view = *this;
    view.shape_ = shape;
    view.strides_.resize(shape.size());
    // Like NumPy's assignment, this also drops leading axes of size 1.
    for (int back = 1; back <= std::max(rank(), shape.size()); ++back) {
        const std::int64_t size = back <= rank() ? shape_[rank() - back] : 1;
        const int axis = shape.size() - back;
        if (size != 1 && (axis < 0 || size != shape[axis])) {
            fail("shape {} does not broadcast to {}", to_string(shape_), to_string(shape));
        }
        if (axis >= 0) {
            view.strides_[axis] = size == 1 ? 0 : strides_[rank() - back];
        }
    }
    return view;
}

Tensor Tensor::reshaped(const Dims& shape) const {
    if (checked_size(shape) != size()) {
        fail("cannot give the {} elements of shape {} the shape {}", size(), to_string(shape_), to_string(shape));
    }
    Dims strides = row_major_strides(shape);
    return is_contiguous() || restride(shape_, strides_, shape, strides) ? with_layout(shape, strides) : Tensor();
}

}  // namespace opscope::exec
