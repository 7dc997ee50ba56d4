#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/dtype.h"

namespace opscope {

/// One axis: a size, a name such as "batch", or neither.
struct Dim {
    std::int64_t size = -1;
    std::string symbol;

    bool known() const { return size >= 0; }
    bool operator==(const Dim&) const = default;
};

enum class TypeKind : std::uint8_t {
    Tensor,
    Scalar,    ///< Theano's ScalarType, as opposed to a tensor with no axes
    Sparse,    ///< a sparse matrix
    Sequence,  ///< a list of tensors; dtype and shape describe an element
    Optional,  ///< a tensor that may be absent
    Random,    ///< the state of a random generator
    Slice,
    None,
    Opaque,  ///< anything else; `name` says what
};

/// The arrays of Theano's first GPU back end, which hold only float32.
inline constexpr std::string_view kOldCudaArray = "CudaNdarrayType";

/// What is known of a value before running. A broadcastable Theano axis has size 1.
struct Type {
    DType dtype = DType::Unknown;
    std::optional<std::vector<Dim>> shape;  ///< absent when even the rank is unknown
    TypeKind kind = TypeKind::Tensor;
    bool on_gpu = false;  ///< the file records that the value lives on a GPU
    std::string name;     ///< of an opaque type; kOldCudaArray for a tensor of that back end

    /// -1 when unknown.
    int rank() const { return shape ? static_cast<int>(shape->size()) : -1; }
    /// Absent unless every axis is known and the product fits.
    std::optional<std::int64_t> elements() const;
    std::optional<std::int64_t> bytes() const;
    bool operator==(const Type&) const = default;
};

/// A negative size stands for an unknown one.
Type tensor_type(DType dtype, const std::vector<std::int64_t>& sizes);
Type scalar_type(DType dtype);

/// "float32[?,8]", "gpu float32[batch,3]", "int64[]", "scalar int64", "float32[...]" (rank unknown), "rng".
std::string to_string(const Type& type);

/// The inverse of to_string; a bare "float32" is "float32[]". Throws InputError.
Type parse_type(std::string_view text);

}  // namespace opscope
