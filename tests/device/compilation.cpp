// Every kernel that the cases generate compiles with NVRTC to a cubin, for the oldest architecture and a recent one.
#include "exec/gpu/gpu_backend.h"
#include "tests/device/cases.h"
#include "tests/device/host.h"
#include "tests/device/idle_driver.h"

using namespace opscope;
using namespace opscope::exec;
using namespace opscope::exec::testing;

namespace {

std::set<std::string> generated_sources() {
    std::set<std::string> sources;
    Host host;
    GpuBackend device(std::make_unique<IdleDriver>(sources), kNoLimit, KernelCache(""));
    for (const Case& test : device_cases()) {
        Rig rig(host.backend, &device);
        test.run(rig);
    }
    // The forms for arrays of more than 2^30 elements; this driver allocates nothing.
    const Tensor huge(device.memory(), DType::Float32, {3, std::int64_t{1} << 30});
    const std::array indices{Tensor(device.memory(), DType::Int64, {3})};
    device.copy(huge, huge.sliced(0, 2, 3, -1));
    device.gather(huge, huge, indices);
    return sources;
}

void compile_all(const std::set<std::string>& sources, int capability, int newest) {
    for (const std::string& source : sources) {
        if (!cuda::compile(source, cuda::architecture_option(capability, newest), newest).starts_with("\177ELF")) {
            fail("sm_{} gave no cubin", capability);
        }
    }
    fmt::print("PASS {} kernels compile with {} for sm_{}\n", sources.size(), cuda::compiler_name(newest), capability);
}

bool has_toolkit(int newest) {
    try {
        return !cuda::compiler_name(newest).empty();
    } catch (const Failure& failure) {
        fmt::print("SKIP {}\n", failure.what());
        return false;
    }
}

}  // namespace

int main() {
    try {
        if (!has_toolkit(cuda::kNewestToolkit)) {
            return kSkipped;
        }
        const std::set<std::string> sources = generated_sources();
        compile_all(sources, 75, cuda::kNewestToolkit);
        compile_all(sources, 90, cuda::kNewestToolkit);
        if (has_toolkit(cuda::kOldestToolkit)) {
            compile_all(sources, 52, cuda::kOldestToolkit);
        }
        return 0;
    } catch (const std::exception& error) {
        std::printf("FAIL %s\n", error.what());
        return 1;
    }
}
