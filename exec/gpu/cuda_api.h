#pragma once

#include <cstddef>

// The parts of the CUDA driver API, NVRTC and cuBLAS that opscope calls, declared here so that it builds without the
// toolkit. Each list gives a function's exported, versioned name and its parameters; all return a status, 0 for
// success. Where the toolkit is installed, the tests compare them with its headers.
namespace opscope::exec::cuda {

using Handle = void*;
using Pointer = unsigned long long;

// clang-format off
#define OPSCOPE_CUDA_FUNCTIONS(X) \
    X(cuInit, unsigned) \
    X(cuDriverGetVersion, int*) \
    X(cuGetErrorString, int, const char**) \
    X(cuDeviceGetCount, int*) \
    X(cuDeviceGet, int*, int) \
    X(cuDeviceGetName, char*, int, int) \
    X(cuDeviceGetAttribute, int*, int, int) \
    X(cuDeviceTotalMem_v2, std::size_t*, int) \
    X(cuDevicePrimaryCtxRetain, Handle*, int) \
    X(cuDevicePrimaryCtxRelease_v2, int) \
    X(cuCtxSetCurrent, Handle) \
    X(cuStreamCreate, Handle*, unsigned) \
    X(cuStreamSynchronize, Handle) \
    X(cuStreamDestroy_v2, Handle) \
    X(cuMemAlloc_v2, Pointer*, std::size_t) \
    X(cuMemFree_v2, Pointer) \
    X(cuMemcpyHtoDAsync_v2, Pointer, const void*, std::size_t, Handle) \
    X(cuMemcpyDtoHAsync_v2, void*, Pointer, std::size_t, Handle) \
    X(cuMemcpyDtoDAsync_v2, Pointer, Pointer, std::size_t, Handle) \
    X(cuModuleLoadData, Handle*, const void*) \
    X(cuModuleGetFunction, Handle*, Handle, const char*) \
    X(cuModuleUnload, Handle) \
    X(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**) \
    X(cuEventCreate, Handle*, unsigned) \
    X(cuEventRecord, Handle, Handle) \
    X(cuEventElapsedTime, float*, Handle, Handle) \
    X(cuEventDestroy_v2, Handle)

#define OPSCOPE_NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion, int*, int*) \
    X(nvrtcGetNumSupportedArchs, int*) \
    X(nvrtcGetSupportedArchs, int*) \
    X(nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, const char* const*) \
    X(nvrtcCompileProgram, Handle, int, const char* const*) \
    X(nvrtcGetProgramLogSize, Handle, std::size_t*) \
    X(nvrtcGetProgramLog, Handle, char*) \
    X(nvrtcGetCUBINSize, Handle, std::size_t*) \
    X(nvrtcGetCUBIN, Handle, char*) \
    X(nvrtcGetPTXSize, Handle, std::size_t*) \
    X(nvrtcGetPTX, Handle, char*) \
    X(nvrtcDestroyProgram, Handle*)

#define OPSCOPE_CUBLAS_FUNCTIONS(X) \
    X(cublasCreate_v2, Handle*) \
    X(cublasDestroy_v2, Handle) \
    X(cublasSetStream_v2, Handle, Handle) \
    X(cublasSgemm_v2, Handle, int, int, int, int, int, const float*, const float*, int, const float*, int, \
      const float*, float*, int) \
    X(cublasDgemm_v2, Handle, int, int, int, int, int, const double*, const double*, int, const double*, int, \
      const double*, double*, int) \
    X(cublasSgemmStridedBatched, Handle, int, int, int, int, int, const float*, const float*, int, long long, \
      const float*, int, long long, const float*, float*, int, long long, int) \
    X(cublasDgemmStridedBatched, Handle, int, int, int, int, int, const double*, const double*, int, long long, \
      const double*, int, long long, const double*, double*, int, long long, int)
// clang-format on

inline constexpr int kOutOfMemory = 2;
inline constexpr int kInvalidImage = 200;
inline constexpr int kNoBinaryForDevice = 209;
inline constexpr int kMultiprocessorCount = 16;
inline constexpr int kCapabilityMajor = 75;
inline constexpr int kCapabilityMinor = 76;
inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr int kBlasAsItIs = 0;
inline constexpr int kBlasTransposed = 1;
inline constexpr int kBlasOutOfMemory = 3;

}  // namespace opscope::exec::cuda

/// Declares a member that is looked up in `library`, an earlier member.
#define OPSCOPE_CUDA_MEMBER(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name);
