#include "exec/gpu/cuda.h"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/gpu/cuda_api.h"

namespace opscope::exec::cuda {
namespace {

struct Cuda {
    SharedLibrary library{"NVIDIA's driver", {"libcuda.so.1"}};
    OPSCOPE_CUDA_FUNCTIONS(OPSCOPE_CUDA_MEMBER)
};

struct Cublas {
    explicit Cublas(int newest) : library(toolkit_library("cuBLAS", "libcublas.so", newest)) {}

    SharedLibrary library;
    OPSCOPE_CUBLAS_FUNCTIONS(OPSCOPE_CUDA_MEMBER)
};

const Cuda& api() {
    static const Cuda kCuda;
    return kCuda;
}

void check(int status, const char* call) {
    if (status != 0) {
        const char* text = nullptr;
        api().cuGetErrorString(status, &text);
        fail("CUDA's {} failed: {} (error {})", call, text != nullptr ? text : "unknown error", status);
    }
}

#define OPSCOPE_CALL(name, ...) check(api().name(__VA_ARGS__), #name)

void check_blas(int status) {
    if (status != 0) {
        fail("cuBLAS failed with status {}{}", status,
             status == kBlasOutOfMemory ? ": the device is out of memory" : "");
    }
}

int attribute(int device, int which) {
    int value = 0;
    OPSCOPE_CALL(cuDeviceGetAttribute, &value, which, device);
    return value;
}

int capability(int device) {
    return 10 * attribute(device, kCapabilityMajor) + attribute(device, kCapabilityMinor);
}

int newest_toolkit(int device) {
    int driver_version = 0;
    OPSCOPE_CALL(cuDriverGetVersion, &driver_version);
    return newest_toolkit_for(driver_version, capability(device));
}

/// One card that lacks its compiler must not hide the others. Opening it tells what it needs.
std::string listed_compiler(int device) {
    const int newest = newest_toolkit(device);
    try {
        return compiler_name(newest);
    } catch (const Failure&) {
        return fmt::format("no NVRTC {}, and {} is too new", newest, compiler_name());
    }
}

Pointer pointer_to(DeviceAddress address) {
    return reinterpret_cast<Pointer>(address.buffer) + static_cast<Pointer>(address.offset);
}

int narrow(std::int64_t size) {
    if (size > INT_MAX) {
        fail("a size of {} is too large for CUDA", size);
    }
    return static_cast<int>(size);
}

/// Holds the device's primary context, which cuBLAS works in too.
class Context {
public:
    explicit Context(int index) {
        OPSCOPE_CALL(cuDeviceGet, &device, index);
        OPSCOPE_CALL(cuDevicePrimaryCtxRetain, &handle, device);
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { api().cuDevicePrimaryCtxRelease_v2(device); }

    int device = 0;
    Handle handle = nullptr;
};

class CudaDriver final : public Driver {
public:
    CudaDriver(DeviceInfo info, int index)
        : info_(std::move(info)),
          context_(index),
          newest_(newest_toolkit(context_.device)),
          option_(architecture_option(capability(context_.device), newest_)) {
        OPSCOPE_CALL(cuCtxSetCurrent, context_.handle);
        OPSCOPE_CALL(cuStreamCreate, &stream_, kNonBlockingStream);
    }

    ~CudaDriver() override {
        api().cuStreamSynchronize(stream_);
        if (blas_ != nullptr) {
            blas().cublasDestroy_v2(blas_);
        }
        std::ranges::for_each(events_, api().cuEventDestroy_v2);
        std::ranges::for_each(modules_, api().cuModuleUnload);
        api().cuStreamDestroy_v2(stream_);
    }

    const DeviceInfo& info() const override { return info_; }
    std::string_view prelude() const override { return cuda::prelude(); }
    std::string options() const override { return option_; }
    std::string compile(const std::string& source) override { return cuda::compile(source, option_, newest_); }

    void* allocate(std::size_t bytes) override {
        Pointer pointer = 0;
        const int status = api().cuMemAlloc_v2(&pointer, bytes);
        check(status == kOutOfMemory ? 0 : status, "cuMemAlloc");
        return status == 0 ? reinterpret_cast<void*>(pointer) : nullptr;  // NOLINT(performance-no-int-to-ptr)
    }

    void deallocate(void* address) override {
        api().cuStreamSynchronize(stream_);  // queued work may still use it
        api().cuMemFree_v2(pointer_to({address}));
    }

    void* load(const std::string& binary) override {
        Handle module = nullptr;
        const int status = api().cuModuleLoadData(&module, binary.c_str());
        if (status == kInvalidImage || status == kNoBinaryForDevice) {
            return nullptr;
        }
        check(status, "cuModuleLoadData");
        modules_.push_back(module);
        Handle function = nullptr;
        OPSCOPE_CALL(cuModuleGetFunction, &function, module, "run");
        return function;
    }

    void launch(void* kernel, std::int64_t groups, std::span<const KernelArgument> arguments) override {
        parameters_.clear();
        for (const KernelArgument& argument : arguments) {
            parameters_.push_back(const_cast<void*>(argument.value));
        }
        OPSCOPE_CALL(cuLaunchKernel, kernel, narrow(groups), 1, 1, kGroupSize, 1, 1, 0, stream_, parameters_.data(),
                     nullptr);
    }

    void upload(DeviceAddress target, const void* source, std::int64_t bytes) override {
        OPSCOPE_CALL(cuMemcpyHtoDAsync_v2, pointer_to(target), source, bytes, stream_);
    }
    void download(void* target, DeviceAddress source, std::int64_t bytes) override {
        OPSCOPE_CALL(cuMemcpyDtoHAsync_v2, target, pointer_to(source), bytes, stream_);
    }
    void copy(DeviceAddress target, DeviceAddress source, std::int64_t bytes) override {
        OPSCOPE_CALL(cuMemcpyDtoDAsync_v2, pointer_to(target), pointer_to(source), bytes, stream_);
    }
    void finish() override { OPSCOPE_CALL(cuStreamSynchronize, stream_); }

    void prepare_products() override {
        if (blas_ == nullptr) {
            check_blas(blas().cublasCreate_v2(&blas_));
            check_blas(blas().cublasSetStream_v2(blas_, stream_));
        }
    }

    void multiply(const DeviceProduct& product) override {
        prepare_products();
        check_blas(product.dtype == DType::Float32
                       ? multiply<float>(product, blas().cublasSgemm_v2, blas().cublasSgemmStridedBatched)
                       : multiply<double>(product, blas().cublasDgemm_v2, blas().cublasDgemmStridedBatched));
    }

    void begin_span() override { record(); }
    void end_span() override { record(); }

    std::vector<double> take_spans() override {
        std::vector<double> spans;
        for (std::size_t at = 0, recorded = std::exchange(recorded_, 0); at + 1 < recorded; at += 2) {
            float milliseconds = 0;
            OPSCOPE_CALL(cuEventElapsedTime, &milliseconds, events_[at], events_[at + 1]);
            spans.push_back(milliseconds / 1e3);
        }
        return spans;
    }

private:
    const Cublas& blas() const { return loaded_once<Cublas>(newest_); }

    /// cuBLAS is column-major, so it sees each of our matrices transposed. It is asked for cᵀ = bᵀ aᵀ.
    template <class T, class Single, class Batched>
    int multiply(const DeviceProduct& product, Single single, Batched batched) const {
        const auto data = [](const DeviceProduct::Matrix& matrix) {
            return reinterpret_cast<T*>(pointer_to(matrix.address));  // NOLINT(performance-no-int-to-ptr)
        };
        const int first = product.b.transposed ? kBlasTransposed : kBlasAsItIs;
        const int second = product.a.transposed ? kBlasTransposed : kBlasAsItIs;
        const auto alpha = static_cast<T>(product.alpha);
        const auto beta = static_cast<T>(product.beta);
        if (product.batch == 1) {
            return single(blas_, first, second, narrow(product.columns), narrow(product.rows), narrow(product.depth),
                          &alpha, data(product.b), narrow(product.b.leading), data(product.a),
                          narrow(product.a.leading), &beta, data(product.c), narrow(product.c.leading));
        }
        return batched(blas_, first, second, narrow(product.columns), narrow(product.rows), narrow(product.depth),
                       &alpha, data(product.b), narrow(product.b.leading), product.b.batch_stride, data(product.a),
                       narrow(product.a.leading), product.a.batch_stride, &beta, data(product.c),
                       narrow(product.c.leading), product.c.batch_stride, narrow(product.batch));
    }

    void record() {
        if (recorded_ == events_.size()) {
            Handle event = nullptr;
            OPSCOPE_CALL(cuEventCreate, &event, 0);
            events_.push_back(event);
        }
        OPSCOPE_CALL(cuEventRecord, events_[recorded_++], stream_);
    }

    DeviceInfo info_;
    Context context_;
    int newest_;  ///< the toolkit
    std::string option_;
    Handle stream_ = nullptr;
    Handle blas_ = nullptr;
    std::vector<Handle> modules_;
    std::vector<Handle> events_;
    std::size_t recorded_ = 0;
    std::vector<void*> parameters_;
};

}  // namespace

std::vector<DeviceInfo> devices() {
    OPSCOPE_CALL(cuInit, 0);
    int count = 0;
    OPSCOPE_CALL(cuDeviceGetCount, &count);
    if (count == 0) {
        fail("NVIDIA's driver reports no device");
    }
    std::vector<DeviceInfo> found;
    for (int index = 0; index < count; ++index) {
        int device = 0;
        std::array<char, 256> name{};
        std::size_t memory = 0;
        OPSCOPE_CALL(cuDeviceGet, &device, index);
        OPSCOPE_CALL(cuDeviceGetName, name.data(), static_cast<int>(name.size()) - 1, device);
        OPSCOPE_CALL(cuDeviceTotalMem_v2, &memory, device);
        found.push_back({"cuda:" + std::to_string(index),
                         printable(name.data()),
                         "GPU",
                         static_cast<std::int64_t>(memory),
                         attribute(device, kMultiprocessorCount),
                         true,
                         {"cuda", listed_compiler(device), "sm_" + std::to_string(capability(device))}});
    }
    return found;
}

std::unique_ptr<Driver> open(const DeviceInfo& device, int index) {
    return std::make_unique<CudaDriver>(device, index);
}

}  // namespace opscope::exec::cuda
