#include "formats/theano/types.h"

#include "base/text.h"
#include "formats/pickle/numpy.h"

namespace opscope::theano {
namespace {

std::vector<Dim> read_dims(const pickle::Object& type) {
    std::vector<Dim> dims;
    if (const pickle::Object shape = type["shape"]) {
        for (const pickle::Object& size : shape.elements()) {
            dims.push_back({std::max<std::int64_t>(size.integer().value_or(-1), -1)});
        }
    } else {
        for (const pickle::Object& broadcastable : type["broadcastable"].elements()) {
            dims.push_back({broadcastable.integer().value_or(0) != 0 ? 1 : -1});
        }
    }
    return dims;
}

}  // namespace

Type read_type(const pickle::Object& type) {
    const std::string_view name = type.class_name();
    const DType dtype = name == kOldCudaArray ? DType::Float32 : to_dtype(type["dtype"]).value_or(DType::Unknown);
    if (name == "Scalar" || name == "ScalarType") {
        return scalar_type(dtype);
    }
    if (name.starts_with("Sparse")) {
        return {dtype, type["shape"] ? read_dims(type) : std::vector<Dim>(2), TypeKind::Sparse};
    }
    if (type["shape"] || type["broadcastable"]) {
        const bool is_old_cuda = name == kOldCudaArray;
        return {dtype, read_dims(type), TypeKind::Tensor, is_old_cuda || name == "GpuArrayType",
                std::string(is_old_cuda ? kOldCudaArray : "")};
    }
    if (name.starts_with("Random") || name.starts_with("XRandom")) {
        return {.kind = TypeKind::Random};
    }
    if (name == "SliceType" || name == "NoneTypeT") {
        return {.kind = name == "SliceType" ? TypeKind::Slice : TypeKind::None};
    }
    return {.kind = TypeKind::Opaque, .name = std::string(trim(printable(name)))};
}

}  // namespace opscope::theano
