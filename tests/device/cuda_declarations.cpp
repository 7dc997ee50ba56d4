// Compiles only if opscope's declarations of NVIDIA's functions and constants agree with the toolkit's headers.
#include <type_traits>

#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#include "exec/gpu/cuda_api.h"

namespace opscope::exec::cuda {
namespace {

/// An int may stand for an enum, and a pointer to void for a handle.
template <class Ours, class Theirs>
constexpr bool stands_for() {
    if constexpr (std::is_enum_v<Theirs>) {
        return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
    } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs> && !std::is_same_v<Ours, Theirs>) {
        using Pointee = std::remove_pointer_t<Theirs>;
        return std::is_same_v<Ours, Handle> ? std::is_class_v<Pointee>
                                            : stands_for<std::remove_pointer_t<Ours>, Pointee>();
    } else {
        return std::is_same_v<Ours, Theirs>;
    }
}

template <class... Ours>
struct Declared {
    template <class Status, class... Theirs>
    static constexpr bool matches(Status (* /*function*/)(Theirs...)) {
        return stands_for<int, Status>() && (stands_for<Ours, Theirs>() && ...);
    }
};

#define OPSCOPE_COMPARE(name, ...) static_assert(Declared<__VA_ARGS__>::matches(decltype (&::name)()), #name);
OPSCOPE_CUDA_FUNCTIONS(OPSCOPE_COMPARE)
OPSCOPE_NVRTC_FUNCTIONS(OPSCOPE_COMPARE)
OPSCOPE_CUBLAS_FUNCTIONS(OPSCOPE_COMPARE)

static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY && kInvalidImage == CUDA_ERROR_INVALID_IMAGE &&
              kNoBinaryForDevice == CUDA_ERROR_NO_BINARY_FOR_GPU);
static_assert(kMultiprocessorCount == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT &&
              kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR &&
              kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(kNonBlockingStream == CU_STREAM_NON_BLOCKING);
static_assert(kBlasAsItIs == CUBLAS_OP_N && kBlasTransposed == CUBLAS_OP_T &&
              kBlasOutOfMemory == CUBLAS_STATUS_ALLOC_FAILED);

}  // namespace
}  // namespace opscope::exec::cuda
