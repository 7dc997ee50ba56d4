#include "exec/gpu/opencl.h"

#include <algorithm>
#include <utility>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clblast_c.h>

#include "base/dynamic_loader.h"
#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/core/shared_library.h"

namespace opscope::exec::opencl {
namespace {

const SharedLibrary& loader() {
    static const SharedLibrary kLoader = [] {
        set_default_variable("POCL_SIGFPE_HANDLER",
                             "0");  // PoCL's handler would also hide the host's divisions by zero
        return SharedLibrary("the OpenCL loader", {"libOpenCL.so.1"});
    }();
    return kLoader;
}

const SharedLibrary& clblast() {
    static const SharedLibrary kClblast("CLBlast", {"libclblast.so.1", "libclblast.so"});
    return kClblast;
}

/// The function of that name, looked up once.
#define OPSCOPE_FIND(library, name)                                           \
    ([] {                                                                     \
        static auto* const kFunction = library().find<decltype(name)>(#name); \
        return kFunction;                                                     \
    }())
#define OPSCOPE_CL(name) OPSCOPE_FIND(loader, name)
#define OPSCOPE_CL_CALL(name, ...) check(OPSCOPE_CL(name)(__VA_ARGS__), #name)

bool is_out_of_memory(cl_int status) {
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
           status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        fail("OpenCL's {} failed with error {}{}", call, status,
             is_out_of_memory(status) ? ": the device is out of memory or of other resources" : "");
    }
}

/// Owns an OpenCL object.
template <class Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, cl_int (*)(Object)>;

template <class Query>
std::string query_text(const Query& query) {
    std::size_t size = 0;
    check(query(0, nullptr, &size), "query");
    std::string text(size, '\0');
    check(query(size, text.data(), nullptr), "query");
    return printable(trim(text.c_str()));
}

std::string text_of(cl_device_id device, cl_device_info which) {
    return query_text([&](auto... rest) { return OPSCOPE_CL(clGetDeviceInfo)(device, which, rest...); });
}

template <class T>
T number_of(cl_device_id device, cl_device_info which) {
    T value{};
    OPSCOPE_CL_CALL(clGetDeviceInfo, device, which, sizeof(T), static_cast<void*>(&value),
                    nullptr);  // NOLINT(bugprone-sizeof-expression)
    return value;
}

bool has_type(cl_device_id device, cl_device_type type) {
    return (number_of<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

std::vector<cl_device_id> device_ids() {
    cl_uint count = 0;
    if (OPSCOPE_CL(clGetPlatformIDs)(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        fail("no OpenCL platform is installed; a GPU's own driver brings one, and pocl-opencl-icd is one for the CPU");
    }
    std::vector<cl_platform_id> platforms(count);
    OPSCOPE_CL_CALL(clGetPlatformIDs, count, platforms.data(), nullptr);
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : platforms) {
        if (OPSCOPE_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS && count > 0) {
            all.resize(all.size() + count);
            OPSCOPE_CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, &all[all.size() - count], nullptr);
        }
    }
    if (all.empty()) {
        fail("no OpenCL platform reports a device");
    }
    const auto is_gpu = [](cl_device_id device) { return has_type(device, CL_DEVICE_TYPE_GPU); };
    std::vector<cl_device_id> gpus_first;
    std::ranges::copy_if(all, std::back_inserter(gpus_first), is_gpu);
    std::ranges::remove_copy_if(all, std::back_inserter(gpus_first), is_gpu);
    return gpus_first;
}

constexpr std::string_view kPrelude = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
typedef char i8; typedef short i16; typedef int i32; typedef long i64;
typedef uchar u8; typedef ushort u16; typedef uint u32; typedef ulong u64;
#define KERNEL __kernel __attribute__((reqd_work_group_size(256, 1, 1)))
#define FUNCTION static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ITEM ((i32)get_local_id(0))
#define GROUP ((i64)get_group_id(0))
#define GROUPS ((i64)get_num_groups(0))
#define bits_to_float(x) as_float((u32)(x))
#define float_to_bits(x) as_uint(x)
#define bits_to_double(x) as_double((u64)(x))
#define double_to_bits(x) as_ulong(x)
#define raise_i32(p, x) atomic_max(p, x)
#define exchange_u32(p, old, x) atomic_cmpxchg(p, old, x)
#define exchange_u64(p, old, x) atom_cmpxchg(p, old, x)
FUNCTION float from_half(u16 h) { return vload_half(0, (const half*)&h); }
FUNCTION u16 to_half(float x) { u16 h; vstore_half_rte(x, 0, (half*)&h); return h; }
)";

/// OpenCL lets a float32 quotient be 2.5 ulp off, which would move floor(a / b) and quantised numbers by one.
std::string build_options(cl_device_id device) {
    const auto offered = number_of<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
    const bool can_round = (offered & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return std::string("-cl-std=CL1.2 -w") + (can_round ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

class OpenClDriver final : public Driver {
public:
    OpenClDriver(DeviceInfo info, cl_device_id device)
        : info_(std::move(info)), device_(device), options_(build_options(device)) {
        if (number_of<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < kGroupSize) {
            fail("{} cannot run groups of {} work items, as opscope's kernels need", info_.name, kGroupSize);
        }
        cl_int status = 0;
        context_.reset(OPSCOPE_CL(clCreateContext)(nullptr, 1, &device_, nullptr, nullptr, &status));
        check(status, "clCreateContext");
        queue_.reset(OPSCOPE_CL(clCreateCommandQueue)(context_.get(), device_, CL_QUEUE_PROFILING_ENABLE, &status));
        check(status, "clCreateCommandQueue");
    }

    ~OpenClDriver() override { OPSCOPE_CL(clFinish)(queue_.get()); }

    const DeviceInfo& info() const override { return info_; }
    std::string_view prelude() const override { return kPrelude; }
    std::string options() const override { return options_; }

    void* allocate(std::size_t bytes) override {
        cl_int status = 0;
        cl_mem buffer = OPSCOPE_CL(clCreateBuffer)(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check(is_out_of_memory(status) ? CL_SUCCESS : status, "clCreateBuffer");
        return buffer;
    }
    void deallocate(void* address) override { OPSCOPE_CL(clReleaseMemObject)(static_cast<cl_mem>(address)); }

    std::string compile(const std::string& source) override {
        const char* text = source.c_str();
        cl_int status = 0;
        const Owned<cl_program> program(
            OPSCOPE_CL(clCreateProgramWithSource)(context_.get(), 1, &text, nullptr, &status),
            OPSCOPE_CL(clReleaseProgram));
        check(status, "clCreateProgramWithSource");
        if (!build(program.get())) {
            fail("{} could not compile a kernel: {}", info_.toolchain.compiler,
                 shorten(query_text([&](auto... rest) {
                             return OPSCOPE_CL(clGetProgramBuildInfo)(program.get(), device_, CL_PROGRAM_BUILD_LOG,
                                                                      rest...);
                         }),
                         1000));
        }
        std::size_t size = 0;
        OPSCOPE_CL_CALL(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
        std::string binary(size, '\0');
        char* bytes = binary.data();
        OPSCOPE_CL_CALL(clGetProgramInfo, program.get(), CL_PROGRAM_BINARIES, sizeof(char*), static_cast<void*>(&bytes),
                        nullptr);
        return binary;
    }

    void* load(const std::string& binary) override {
        const std::size_t size = binary.size();
        const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
        cl_int status = 0;
        const Owned<cl_program> program(
            OPSCOPE_CL(clCreateProgramWithBinary)(context_.get(), 1, &device_, &size, &bytes, nullptr, &status),
            OPSCOPE_CL(clReleaseProgram));
        if (status != CL_SUCCESS || !build(program.get())) {
            return nullptr;
        }
        // The kernel keeps its program alive.
        return kernels_
            .emplace_back(OPSCOPE_CL(clCreateKernel)(program.get(), "run", &status), OPSCOPE_CL(clReleaseKernel))
            .get();
    }

    void launch(void* kernel, std::int64_t groups, std::span<const KernelArgument> arguments) override {
        auto* function = static_cast<cl_kernel>(kernel);
        for (cl_uint at = 0; at < arguments.size(); ++at) {
            OPSCOPE_CL_CALL(clSetKernelArg, function, at, arguments[at].size, arguments[at].value);
        }
        const std::size_t local = kGroupSize;
        const std::size_t global = static_cast<std::size_t>(groups) * local;
        OPSCOPE_CL_CALL(clEnqueueNDRangeKernel, queue_.get(), function, 1, nullptr, &global, &local, 0, nullptr,
                        next_event());
    }

    void upload(DeviceAddress target, const void* source, std::int64_t bytes) override {
        OPSCOPE_CL_CALL(clEnqueueWriteBuffer, queue_.get(), buffer_of(target), CL_FALSE, target.offset, bytes, source,
                        0, nullptr, next_event());
    }
    void download(void* target, DeviceAddress source, std::int64_t bytes) override {
        OPSCOPE_CL_CALL(clEnqueueReadBuffer, queue_.get(), buffer_of(source), CL_FALSE, source.offset, bytes, target, 0,
                        nullptr, next_event());
    }
    void copy(DeviceAddress target, DeviceAddress source, std::int64_t bytes) override {
        OPSCOPE_CL_CALL(clEnqueueCopyBuffer, queue_.get(), buffer_of(source), buffer_of(target), source.offset,
                        target.offset, bytes, 0, nullptr, next_event());
    }
    void finish() override { OPSCOPE_CL_CALL(clFinish, queue_.get()); }

    void prepare_products() override { clblast(); }

    /// CLBlast may queue several kernels and gives an event only for the last, so a marker tells when it began.
    void multiply(const DeviceProduct& product) override {
        if (in_span_) {
            OPSCOPE_CL_CALL(clEnqueueMarkerWithWaitList, queue_.get(), 0, nullptr, next_event());
            events_.back().is_marker = true;
        }
        check(product.dtype == DType::Float32 ? multiply<float>(product, OPSCOPE_FIND(clblast, CLBlastSgemm),
                                                                OPSCOPE_FIND(clblast, CLBlastSgemmStridedBatched))
                                              : multiply<double>(product, OPSCOPE_FIND(clblast, CLBlastDgemm),
                                                                 OPSCOPE_FIND(clblast, CLBlastDgemmStridedBatched)),
              "matrix product (CLBlast)");
    }

    void begin_span() override { in_span_ = true; }
    void end_span() override {
        in_span_ = false;
        ++spans_;
    }

    std::vector<double> take_spans() override {
        std::vector<double> seconds(std::exchange(spans_, 0));
        cl_ulong marked = 0;
        for (const Event& event : std::exchange(events_, {})) {
            if (event.handle == nullptr) {
                continue;  // its command was refused
            }
            const cl_ulong end = moment(event.handle, CL_PROFILING_COMMAND_END);
            const cl_ulong start = marked != 0 ? marked : moment(event.handle, CL_PROFILING_COMMAND_START);
            marked = event.is_marker ? end : 0;
            seconds.at(event.span) += event.is_marker ? 0 : static_cast<double>(end - std::min(start, end)) / 1e9;
            OPSCOPE_CL(clReleaseEvent)(event.handle);
        }
        return seconds;
    }

private:
    struct Event {
        cl_event handle = nullptr;
        std::size_t span = 0;
        bool is_marker = false;
    };

    static cl_mem buffer_of(DeviceAddress address) { return static_cast<cl_mem>(address.buffer); }

    static cl_ulong moment(cl_event event, cl_profiling_info which) {
        cl_ulong nanoseconds = 0;
        OPSCOPE_CL_CALL(clGetEventProfilingInfo, event, which, sizeof nanoseconds, &nanoseconds, nullptr);
        return nanoseconds;
    }

    cl_event* next_event() { return in_span_ ? &events_.emplace_back(Event{nullptr, spans_}).handle : nullptr; }

    bool build(cl_program program) const {
        return OPSCOPE_CL(clBuildProgram)(program, 1, &device_, options().c_str(), nullptr, nullptr) == CL_SUCCESS;
    }

    template <class T, class Single, class Batched>
    cl_int multiply(const DeviceProduct& product, Single single, Batched batched) {
        const auto turn = [](const DeviceProduct::Matrix& matrix) {
            return matrix.transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
        };
        const auto first = [](const DeviceProduct::Matrix& matrix) {
            return static_cast<std::size_t>(matrix.address.offset) / sizeof(T);
        };
        cl_command_queue queue = queue_.get();
        if (product.batch == 1) {
            return single(CLBlastLayoutRowMajor, turn(product.a), turn(product.b), product.rows, product.columns,
                          product.depth, static_cast<T>(product.alpha), buffer_of(product.a.address), first(product.a),
                          product.a.leading, buffer_of(product.b.address), first(product.b), product.b.leading,
                          static_cast<T>(product.beta), buffer_of(product.c.address), first(product.c),
                          product.c.leading, &queue, next_event());
        }
        return batched(CLBlastLayoutRowMajor, turn(product.a), turn(product.b), product.rows, product.columns,
                       product.depth, static_cast<T>(product.alpha), buffer_of(product.a.address), first(product.a),
                       product.a.leading, product.a.batch_stride, buffer_of(product.b.address), first(product.b),
                       product.b.leading, product.b.batch_stride, static_cast<T>(product.beta),
                       buffer_of(product.c.address), first(product.c), product.c.leading, product.c.batch_stride,
                       product.batch, &queue, next_event());
    }

    DeviceInfo info_;
    cl_device_id device_;
    std::string options_;
    Owned<cl_context> context_{nullptr, OPSCOPE_CL(clReleaseContext)};
    Owned<cl_command_queue> queue_{nullptr, OPSCOPE_CL(clReleaseCommandQueue)};
    std::vector<Owned<cl_kernel>> kernels_;
    std::vector<Event> events_;
    std::size_t spans_ = 0;
    bool in_span_ = false;
};

std::string type_name(cl_device_id device) {
    if (has_type(device, CL_DEVICE_TYPE_GPU)) {
        return "GPU";
    }
    return has_type(device, CL_DEVICE_TYPE_CPU) ? "CPU" : "accelerator";
}

}  // namespace

std::vector<DeviceInfo> devices() {
    std::vector<DeviceInfo> found;
    for (cl_device_id device : device_ids()) {
        auto* platform = number_of<cl_platform_id>(device, CL_DEVICE_PLATFORM);
        const std::string maker = query_text(
            [&](auto... rest) { return OPSCOPE_CL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, rest...); });
        const std::string name = text_of(device, CL_DEVICE_NAME);
        found.push_back(
            {"opencl:" + std::to_string(found.size()),
             name,
             type_name(device),
             static_cast<std::int64_t>(number_of<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)),
             number_of<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
             contains(text_of(device, CL_DEVICE_EXTENSIONS), "cl_khr_fp64"),
             {"opencl",
              replace_all(maker, "Portable Computing Language", "PoCL") + " " + text_of(device, CL_DRIVER_VERSION),
              name}});
    }
    return found;
}

std::unique_ptr<Driver> open(const DeviceInfo& device, int index) {
    return std::make_unique<OpenClDriver>(device, device_ids().at(static_cast<std::size_t>(index)));
}

}  // namespace opscope::exec::opencl
