// The CUDA driver against a stand-in for NVIDIA's libraries, which this program links so that the driver finds it.
#include <filesystem>

#include <cublas_v2.h>
#include <cuda.h>

#include "base/environment.h"
#include "base/text.h"
#include "exec/gpu/cuda.h"
#include "exec/gpu/gpu_backend.h"
#include "exec/gpu/open_device.h"
#include "exec/run.h"
#include "exec/vm/execution.h"
#include "tests/device/cases.h"
#include "tests/device/host.h"
#include "tests/device/stand_in.h"

using namespace opscope;
using namespace opscope::exec;
using namespace opscope::exec::testing;

namespace {

int failures = 0;

void expect(bool holds, const std::string& what) {
    fmt::print("{} {}\n", holds ? "PASS" : "FAIL", what);
    failures += holds ? 0 : 1;
}

/// tanh(tanh(x · x)).
Model small_model() {
    Model model;
    Graph& graph = model.graphs.emplace_back();
    const Type type = tensor_type(DType::Float32, {8, 8});
    const ValueId x = graph.add_input("x", type);
    ValueId last = graph.add_node({.op = "Dot", .inputs = {x, x}}, {type}).outputs[0];
    for (int count = 0; count < 2; ++count) {
        last = graph.add_node({.op = "Elemwise", .attributes = {{"scalar_op", "Tanh"}}, .inputs = {last}}, {type})
                   .outputs[0];
    }
    graph.outputs = {last};
    return model;
}

/// Runs the model with the stand-in set up like this, and gives the error's message.
std::string run_with(const StandIn& setup, Profile* profile = nullptr) {
    stand_in() = setup;
    std::string message;
    try {
        const RunResult result = run(small_model(), {.device = "cuda", .calls = 3});
        if (profile != nullptr) {
            *profile = result.profile;
        }
    } catch (const RunError& error) {
        message = error.what();
    }
    if (!stand_in().broken_rules.empty() || stand_in().live_objects != 0) {
        expect(false, fmt::format("{} objects leak; {}", stand_in().live_objects, join(stand_in().broken_rules, "; ")));
    }
    return message;
}

void check_products() {
    Host host;
    GpuBackend device(open_driver("cuda"), kNoLimit);
    for (const Case& test : device_cases()) {
        if (test.name.ends_with("products")) {
            const std::string problem = difference(test, host.backend, device);
            expect(problem.empty() && stand_in().broken_rules.empty(), "column-major " + test.name + " " + problem);
        }
    }
}

void check_run() {
    Profile profile;
    expect(run_with({}, &profile).empty(), "a run keeps the rules, and releases all");
    expect(profile.nodes.size() == 3 && profile.nodes[1].device == "cuda" &&
               std::abs(profile.nodes[1].seconds - 3e-3) < 1e-9,
           "a kernel is charged the time between its events");
    expect(profile.transfers.size() == 2 && profile.transfers[1].seconds == 0,
           "a download is not charged the kernels that it waits for");
    const std::string calls = join(stand_in().calls, " ");
    const std::size_t upload = calls.rfind("cuMemcpyHtoDAsync");
    const std::string last_call = calls.substr(upload, calls.rfind("cuMemcpyDtoHAsync") - upload);
    expect(!contains(last_call, "Synchronize") && !contains(last_call, "cuMemAlloc"),
           "a steady call neither waits nor allocates");
    expect(run_with({.capability = 990}).empty(), "a card newer than the compiler gets PTX");
}

bool has_older_toolkit() {
    try {
        return !cuda::compiler_name(cuda::kOldestToolkit).empty();
    } catch (const Failure&) {
        return false;
    }
}

void check_older_toolkit() {
    for (const StandIn& setup : {StandIn{.capability = 61}, StandIn{.driver_version = 12040}}) {
        const std::string what = fmt::format("sm_{} with driver {}", setup.capability, setup.driver_version);
        const std::string message = run_with(setup);
        if (has_older_toolkit()) {
            const bool is_older = cuda::devices()[0].toolchain.compiler.starts_with("NVRTC 12");
            expect(message.empty() && is_older, what + " gets NVRTC 12 " + message);
        } else {
            expect(contains(message, "NVRTC of CUDA 12"), what + " asks for NVRTC 12");
        }
    }
    if (has_older_toolkit()) {
        expect(contains(run_with({.capability = 20}), "cannot compile for sm_20"), "a card too old for it is refused");
    }
}

void check_memory_limit() {
    constexpr std::int64_t kTebibyte = std::int64_t{1} << 40;
    stand_in() = {.memory_bytes = 64 * kTebibyte};
    const auto has_room = [](const RunOptions& options, std::int64_t bytes) {
        try {
            accelerator_for(options)->memory().require_room(bytes);
            return true;
        } catch (const Failure&) {
            return false;
        }
    };
    expect(has_room({.device = "cuda"}, 60 * kTebibyte), "a card may hold more than the host");
    expect(!has_room({.device = "cuda"}, 65 * kTebibyte), "but no more than it has");
    expect(!has_room({.device = "cuda", .max_memory = 1000}, 2000), "or than --max-memory allows");
}

/// The kernels and products that one call of a grouped convolution queues.
std::int64_t launches_of_convolution(const std::string& op, std::int64_t images) {
    Model model{.family = Family::Onnx};
    Graph& graph = model.graphs.emplace_back();
    const ValueId x = graph.add_input("x", tensor_type(DType::Float32, {images, 4, 6, 6}));
    const ValueId filters = graph.add_input("w", tensor_type(DType::Float32, {4, 2, 3, 3}));
    const Attributes settings{{"group", std::int64_t{2}}, {"pads", Attribute::of_integers({1, 1, 1, 1})}};
    const Node node{.op = op, .opset = 21, .attributes = settings, .inputs = {x, filters}};
    graph.outputs = graph.add_node(node, {graph.values[x].type}).outputs;
    stand_in() = {};
    run(model, {.device = "cuda", .calls = 1});
    return std::ranges::count(stand_in().calls, "cuLaunchKernel") + std::ranges::count(stand_in().calls, "cublasGemm");
}

void check_convolutions() {
    for (const std::string op : {"Conv", "ConvTranspose"}) {
        const std::int64_t few = launches_of_convolution(op, 2);
        expect(few > 0 && launches_of_convolution(op, 32) == few, "a grouped " + op + " takes all images at once");
    }
}

/// CUDA_PATH comes first, so the stand-in for cuBLAS goes there, and the real toolkit for its NVRTC comes after it.
void put_stand_in_first() {
    if (const auto toolkit = environment_variable("CUDA_PATH")) {
        ::setenv("CUDA_HOME", toolkit->c_str(), 1);
    }
    const std::filesystem::path root = STAND_IN_TOOLKIT;
    std::error_code exists_already;
    std::filesystem::create_symlink("libcublas.so.13", root / "lib" / "libcublas.so.12", exists_already);
    ::setenv("CUDA_PATH", root.c_str(), 1);
}

void check_errors() {
    const auto expect_error = [](const StandIn& setup, const std::string& text) {
        const std::string message = run_with(setup);
        expect(contains(message, text), text + (contains(message, text) ? "" : ", but: " + message));
    };
    expect_error({{{"cuInit", CUDA_ERROR_NO_DEVICE}}}, "no CUDA-capable device is detected");
    expect_error({.devices = 0}, "reports no device");
    expect_error({.driver_version = 11080}, "supports CUDA 11.8, and opscope needs 12");
    expect_error({{{"cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY}}}, "the device cuda:0 is out of memory");
    expect_error({{{"cuModuleLoadData", CUDA_ERROR_NO_BINARY_FOR_GPU}}}, "refuses a kernel");
    expect_error({{{"cublasCreate", CUBLAS_STATUS_ALLOC_FAILED}}}, "the device is out of memory");
    expect_error({{{"cublasGemm", CUBLAS_STATUS_EXECUTION_FAILED}}},
                 "node 0 (Dot) failed: cuBLAS failed with status 13");
    for (const std::string name : {"cuDeviceGet", "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent", "cuStreamCreate",
                                   "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync", "cuModuleGetFunction", "cuLaunchKernel",
                                   "cuEventCreate", "cuEventRecord", "cuEventElapsedTime", "cuStreamSynchronize"}) {
        expect_error({{{name, CUDA_ERROR_UNKNOWN}}}, name);
    }
}

}  // namespace

int main() {
    cublasHandle_t handle = nullptr;  // this use keeps the stand-ins linked
    cublasCreate(&handle);
    cublasDestroy(handle);
    bool installed = false;
    try {
        put_stand_in_first();
        installed = !cuda::compiler_name().empty();
        check_products();
        check_run();
        check_older_toolkit();
        check_memory_limit();
        check_convolutions();
        check_errors();
        return failures == 0 ? 0 : 1;
    } catch (const std::exception& error) {
        std::printf("%s %s\n", installed ? "FAIL" : "SKIP", error.what());
        return installed ? 1 : kSkipped;
    }
}
