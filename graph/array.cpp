#include "graph/array.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

template <class T>
T load(std::string_view bytes, std::int64_t index) {
    T value;
    std::memcpy(&value, bytes.data() + static_cast<std::size_t>(index) * sizeof(T), sizeof(T));
    return value;
}

template <class T>
void append(std::string& bytes, T value, std::size_t size = sizeof(T)) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
}

std::int64_t saturate(double value) {
    if (std::isnan(value)) {
        return 0;
    }
    return value >= 0x1p63 ? std::numeric_limits<std::int64_t>::max()
                           : static_cast<std::int64_t>(std::max(value, -0x1p63));
}

void append_real(std::string& bytes, DType dtype, double value) {
    switch (dtype) {
        case DType::Float64: return append(bytes, value);
        case DType::Float32: return append(bytes, static_cast<float>(value));
        case DType::Float16: return append(bytes, double_to_half(value));
        case DType::BFloat16: return append(bytes, float_to_bfloat16(static_cast<float>(value)));
        case DType::Bool: return append(bytes, value != 0);
        default: return append(bytes, saturate(value), std::min<std::size_t>(dtype_size(dtype), 8));
    }
}

std::string to_row_major(std::string_view bytes, const std::vector<std::int64_t>& shape, std::size_t item) {
    std::vector<std::size_t> strides(shape.size(), item);
    for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
        strides[axis] = strides[axis + 1] * static_cast<std::size_t>(shape[axis + 1]);
    }
    std::string reordered(bytes.size(), '\0');
    std::vector<std::int64_t> index(shape.size());
    std::size_t to = 0;
    for (std::size_t from = 0; from < bytes.size(); from += item) {
        std::memcpy(&reordered[to], &bytes[from], item);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            to += strides[axis];
            if (++index[axis] < shape[axis]) {
                break;
            }
            to -= strides[axis] * static_cast<std::size_t>(shape[axis]);
            index[axis] = 0;
        }
    }
    return reordered;
}

}  // namespace

std::int64_t element_count(const std::vector<std::int64_t>& shape) {
    constexpr std::int64_t kMost = std::int64_t{1} << 55;  // so that the size in bits fits too
    std::int64_t count = 1;
    for (const std::int64_t size : shape) {
        if (size < 0 || __builtin_mul_overflow(count, std::max<std::int64_t>(size, 1), &count) || count > kMost) {
            throw InputError("an array cannot have the shape (" +
                             shorten(join(shape, ", ", [](std::int64_t n) { return std::to_string(n); }), 200) + ")");
        }
    }
    return std::ranges::count(shape, 0) > 0 ? 0 : count;
}

Array::Array(DType dtype, std::vector<std::int64_t> shape, Bytes bytes)
    : dtype_(dtype), has_data_(true), size_(element_count(shape)), shape_(std::move(shape)), bytes_(std::move(bytes)) {
    const std::int64_t needed = (size_ * dtype_bits(dtype) + 7) / 8;
    if (dtype != DType::String && needed != std::ssize(bytes_.view)) {
        throw InputError("an array of " + to_string(type()) + " needs " + plural(needed, "byte") + " but has " +
                         format_count(std::ssize(bytes_.view)));
    }
}

Array Array::of_reals(DType dtype, std::vector<std::int64_t> shape, std::span<const double> values) {
    std::string bytes;
    for (const double value : values) {
        append_real(bytes, dtype, value);
    }
    return {dtype, std::move(shape), Bytes::own(std::move(bytes))};
}

Array Array::of_integers(DType dtype, std::vector<std::int64_t> shape, std::span<const std::int64_t> values) {
    std::string bytes;
    for (const std::int64_t value : values) {
        if (is_integer(dtype)) {
            append(bytes, value, dtype_size(dtype));
        } else {
            append_real(bytes, dtype, static_cast<double>(value));
        }
    }
    return {dtype, std::move(shape), Bytes::own(std::move(bytes))};
}

Array Array::of_strings(std::vector<std::int64_t> shape, const std::vector<std::string>& values) {
    if (element_count(shape) != std::ssize(values)) {
        throw InputError("an array of " + to_string(tensor_type(DType::String, shape)) + " holds " +
                         plural(std::ssize(values), "string"));
    }
    std::string bytes;
    for (const std::string& value : values) {
        append(bytes, static_cast<std::uint32_t>(value.size()));
        bytes += value;
    }
    return {DType::String, std::move(shape), Bytes::own(std::move(bytes))};
}

Array Array::without_data(DType dtype, std::vector<std::int64_t> shape, std::string digest) {
    Array array;
    array.dtype_ = dtype;
    array.size_ = element_count(shape);
    array.shape_ = std::move(shape);
    array.digest_ = std::move(digest);
    return array;
}

bool Array::is_numeric() const {
    const int bits = dtype_bits(dtype_);
    return has_data_ && (dtype_ == DType::Bool || (is_integer(dtype_) && bits >= 8) || (is_float(dtype_) && bits > 8));
}

double Array::real_at(std::int64_t index) const {
    switch (dtype_) {
        case DType::Float64: return load<double>(bytes_.view, index);
        case DType::Float32: return load<float>(bytes_.view, index);
        case DType::Float16: return half_to_float(load<std::uint16_t>(bytes_.view, index));
        case DType::BFloat16: return bfloat16_to_float(load<std::uint16_t>(bytes_.view, index));
        case DType::UInt64: return static_cast<double>(load<std::uint64_t>(bytes_.view, index));
        default: return static_cast<double>(integer_at(index));
    }
}

std::int64_t Array::integer_at(std::int64_t index) const {
    switch (dtype_) {
        case DType::Bool: return load<std::uint8_t>(bytes_.view, index) != 0 ? 1 : 0;
        case DType::Int8: return load<std::int8_t>(bytes_.view, index);
        case DType::UInt8: return load<std::uint8_t>(bytes_.view, index);
        case DType::Int16: return load<std::int16_t>(bytes_.view, index);
        case DType::UInt16: return load<std::uint16_t>(bytes_.view, index);
        case DType::Int32: return load<std::int32_t>(bytes_.view, index);
        case DType::UInt32: return load<std::uint32_t>(bytes_.view, index);
        case DType::Int64:
        case DType::UInt64: return load<std::int64_t>(bytes_.view, index);
        default: return is_numeric() ? saturate(real_at(index)) : 0;
    }
}

std::vector<std::int64_t> Array::integers() const {
    std::vector<std::int64_t> values;
    for (std::int64_t index = 0; is_numeric() && index < size_; ++index) {
        values.push_back(integer_at(index));
    }
    return values;
}

std::vector<std::string> Array::strings() const {
    std::vector<std::string> values;
    for (std::string_view rest = bytes_.view; dtype_ == DType::String && rest.size() >= 4;) {
        values.emplace_back(rest.substr(4, load<std::uint32_t>(rest, 0)));
        rest.remove_prefix(4 + values.back().size());
    }
    return values;
}

std::string Array::element_text(std::int64_t index) const {
    switch (dtype_) {
        case DType::Bool: return integer_at(index) != 0 ? "true" : "false";
        case DType::UInt64: return std::to_string(static_cast<std::uint64_t>(integer_at(index)));
        case DType::Float64: return format_real(real_at(index));
        default:
            return is_float(dtype_) ? format_real(static_cast<float>(real_at(index)))
                                    : std::to_string(integer_at(index));
    }
}

std::string Array::brief_text(std::int64_t index) const {
    if (!is_float(dtype_)) {
        return element_text(index);
    }
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), real_at(index), std::chars_format::general, 5).ptr;
    return format_real(parse_real({digits.cbegin(), end}).value_or(real_at(index)));
}

std::string Array::preview(std::int64_t most) const {
    if (!is_numeric() && !(has_data_ && dtype_ == DType::String)) {
        return "";
    }
    std::vector<std::string> items = strings();
    items.resize(static_cast<std::size_t>(std::min(size_, most)));
    for (std::size_t index = 0; index < items.size(); ++index) {
        items[index] = is_numeric() ? brief_text(static_cast<std::int64_t>(index)) : quoted(items[index]);
    }
    if (size_ > most) {
        items.emplace_back("…");
    }
    return shape_.empty() ? items[0] : "[" + join(items, ", ") + "]";
}

bool Array::operator==(const Array& other) const {
    return dtype_ == other.dtype_ && shape_ == other.shape_ && has_data_ == other.has_data_ &&
           bytes_.view == other.bytes_.view && digest_ == other.digest_;
}

Array array_from_numpy(DType dtype, std::vector<std::int64_t> shape, Bytes bytes, bool column_major, bool big_endian) {
    Array array(dtype, std::move(shape), std::move(bytes));
    const bool reorder = column_major && array.shape().size() > 1;
    const std::size_t item = dtype_size(dtype);
    if ((!reorder && !big_endian) || item == 0) {
        return array;
    }
    std::string data =
        reorder ? to_row_major(array.bytes().view, array.shape(), item) : std::string(array.bytes().view);
    const std::size_t word = dtype == DType::Complex64 || dtype == DType::Complex128 ? item / 2 : item;
    for (std::size_t at = 0; big_endian && at < data.size(); at += word) {
        std::reverse(data.data() + at, data.data() + at + word);
    }
    return {dtype, array.shape(), Bytes::own(std::move(data))};
}

}  // namespace opscope
