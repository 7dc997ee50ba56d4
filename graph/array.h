#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "graph/type.h"

namespace opscope {

/// The number of elements. Throws InputError for a negative size or an overflow.
std::int64_t element_count(const std::vector<std::int64_t>& shape);

/// An immutable dense array, row-major and little-endian. Copies share the bytes, which may be unaligned.
class Array {
public:
    Array() = default;
    /// Throws InputError unless the bytes fit the shape exactly. Types below 8 bits are packed.
    Array(DType dtype, std::vector<std::int64_t> shape, Bytes bytes);

    static Array of_reals(DType dtype, std::vector<std::int64_t> shape, std::span<const double> values);
    static Array of_integers(DType dtype, std::vector<std::int64_t> shape, std::span<const std::int64_t> values);
    static Array of_strings(std::vector<std::int64_t> shape, const std::vector<std::string>& values);
    /// An array whose file leaves its data out. `digest` may be empty.
    static Array without_data(DType dtype, std::vector<std::int64_t> shape, std::string digest);

    DType dtype() const { return dtype_; }
    const std::vector<std::int64_t>& shape() const { return shape_; }
    std::int64_t size() const { return size_; }
    Type type() const { return tensor_type(dtype_, shape_); }

    bool has_data() const { return has_data_; }
    const Bytes& bytes() const { return bytes_; }
    const std::string& recorded_digest() const { return digest_; }

    /// Whether real_at and integer_at work: there is data, of bool, an 8- to 64-bit integer or a 16- to 64-bit float.
    bool is_numeric() const;
    double real_at(std::int64_t index) const;
    /// Floats are truncated and saturate; uint64 wraps.
    std::int64_t integer_at(std::int64_t index) const;
    std::vector<std::int64_t> integers() const;
    std::vector<std::string> strings() const;

    /// One element, in the shortest form that reads back exactly.
    std::string element_text(std::int64_t index) const;
    /// The same, rounded to five digits.
    std::string brief_text(std::int64_t index) const;
    /// "0.5", "[1, 2, 3]", or "[0.1, 0.2, …]" past `most` elements; empty unless there are numbers or strings.
    std::string preview(std::int64_t most = 5) const;

    bool operator==(const Array& other) const;

private:
    DType dtype_ = DType::Unknown;
    bool has_data_ = false;
    std::int64_t size_ = 0;
    std::vector<std::int64_t> shape_;
    Bytes bytes_;
    std::string digest_;
};

/// An array from the layouts that NumPy also stores: column-major, big-endian.
Array array_from_numpy(DType dtype, std::vector<std::int64_t> shape, Bytes bytes, bool column_major, bool big_endian);

struct NamedArray {
    std::string name;
    Array array;
};

}  // namespace opscope
