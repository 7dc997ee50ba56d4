#include <algorithm>

#include "base/dynamic_loader.h"
#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/gpu/cuda.h"
#include "exec/gpu/cuda_api.h"

namespace opscope::exec::cuda {
namespace {

struct Nvrtc {
    SharedLibrary library;
    OPSCOPE_NVRTC_FUNCTIONS(OPSCOPE_CUDA_MEMBER)

    /// NVRTC opens this by name, which fails when the toolkit's folder is not on the loader's path.
    explicit Nvrtc(int newest) : library(toolkit_library("the compiler NVRTC", "libnvrtc.so", newest)) {
        const std::string path = library.path("nvrtcVersion");
        load_library(path.substr(0, path.rfind('/') + 1) + "libnvrtc-builtins.so." + version());
    }

    std::string version() const {
        int major = 0;
        int minor = 0;
        nvrtcVersion(&major, &minor);
        return fmt::format("{}.{}", major, minor);
    }
};

void check_nvrtc(int status, const char* call) {
    if (status != 0) {
        fail("NVRTC's {} failed with status {}", call, status);
    }
}

std::string fetch(Handle program, int (*size_of)(Handle, std::size_t*), int (*get)(Handle, char*)) {
    std::size_t size = 0;
    check_nvrtc(size_of(program, &size), "query of a size");
    std::string bytes(size, '\0');
    check_nvrtc(get(program, bytes.data()), "query of a result");
    return bytes;
}

}  // namespace

SharedLibrary toolkit_library(const std::string& what, const std::string& file, int newest) {
    const std::string limit = fmt::format(" of CUDA {}, the newest that this card and its driver can use,", newest);
    return {newest < kNewestToolkit ? what + limit : what + " of the CUDA Toolkit", toolkit_paths(file, newest)};
}

std::string compiler_name(int newest) {
    return "NVRTC " + loaded_once<Nvrtc>(newest).version();
}

std::string architecture_option(int capability, int newest) {
    const auto& api = loaded_once<Nvrtc>(newest);
    int count = 0;
    check_nvrtc(api.nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> known(static_cast<std::size_t>(count));
    check_nvrtc(api.nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
    std::erase_if(known, [&](int other) { return other > capability; });
    if (known.empty()) {
        fail("{} cannot compile for sm_{}; this card needs an older CUDA Toolkit", compiler_name(newest), capability);
    }
    const int best = std::ranges::max(known);
    return fmt::format("--gpu-architecture={}_{}", best == capability ? "sm" : "compute", best);
}

std::string compile(const std::string& source, const std::string& architecture_option, int newest) {
    const auto& api = loaded_once<Nvrtc>(newest);
    Handle program = nullptr;
    check_nvrtc(api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr),
                "nvrtcCreateProgram");
    const std::unique_ptr<Handle, int (*)(Handle*)> destroyer(&program, api.nvrtcDestroyProgram);
    const char* option = architecture_option.c_str();
    if (api.nvrtcCompileProgram(program, 1, &option) != 0) {
        const std::string log = fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
        fail("NVRTC could not compile a kernel: {}", shorten(printable(log.c_str()), 1000));
    }
    return contains(architecture_option, "=sm_") ? fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                                                 : fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
}

std::string_view prelude() {
    return R"(
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned int u32; typedef unsigned long long u64;
#define KERNEL extern "C" __global__ __launch_bounds__(256)
#define FUNCTION static __device__ inline
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define BARRIER __syncthreads()
#define ITEM ((i32)threadIdx.x)
#define GROUP ((i64)blockIdx.x)
#define GROUPS ((i64)gridDim.x)
#define bits_to_float(x) __uint_as_float(x)
#define float_to_bits(x) __float_as_uint(x)
#define bits_to_double(x) __longlong_as_double((i64)(x))
#define double_to_bits(x) ((u64)__double_as_longlong(x))
#define raise_i32(p, x) atomicMax(p, x)
#define exchange_u32(p, old, x) atomicCAS(p, old, x)
#define exchange_u64(p, old, x) atomicCAS(p, old, x)
#define add_float_atomically(p, x) atomicAdd(p, x)
#if __CUDA_ARCH__ >= 600
#define add_double_atomically(p, x) atomicAdd(p, x)
#endif
FUNCTION float from_half(u16 h) { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h)); return x; }
FUNCTION u16 to_half(float x) { u16 h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x)); return h; }
)";
}

}  // namespace opscope::exec::cuda
