// Times the kernels against a device-to-device copy, and convolution against the library's matrix product.
// Usage: device_speed [DEVICE]. By default it takes every GPU.
#include <cmath>

#include "exec/gpu/gpu_backend.h"
#include "exec/gpu/open_device.h"
#include "tests/device/cases.h"
#include "tests/device/host.h"

using namespace opscope;
using namespace opscope::exec;
using namespace opscope::exec::testing;

namespace {

constexpr DType kFloat = DType::Float32;

/// The best of several runs, by the device's events.
double seconds_of(Accelerator& device, const std::function<void()>& work) {
    double best = HUGE_VAL;
    work();
    device.finish();
    device.time_work([&](std::uint32_t /*step*/, double seconds) { best = std::min(best, seconds); });
    for (int run = 0; run < 5; ++run) {
        work();
        device.charge(0);
    }
    device.finish();
    device.time_work({});
    return best;
}

void time_bandwidth(Rig& rig, Accelerator& device, std::int64_t side) {
    const Tensor x = rig.random(kFloat, {side, side});
    const Tensor y = rig.random(kFloat, {side, side});
    const Tensor z = rig.make(kFloat, x.shape());
    const Tensor line = rig.make(kFloat, {side});
    const Tensor other = rig.make(kFloat, {side});
    const Tensor found = rig.make(DType::Int64, {side});
    const Tensor row = y.at(0);
    const Tensor column = row.with_axis_inserted(1);
    const Dims whole{1, side * side, 1};
    const Dims short_rows{side * side / 128, 128};
    const std::array indices{rig.random(DType::Int64, {side}, 0, static_cast<double>(side))};
    ScalarBuilder builder({kFloat, kFloat});
    const ScalarProgram program = builder.finish({builder.inputs()[0] * 2 + builder.inputs()[1]});
    const auto sum = [&](const Dims& lines) {
        device.reduce(ScalarOp::Add, kFloat, z.reshaped({side * side}).sliced(0, 0, lines[0] * lines[2]),
                      x.reshaped(lines));
    };

    double copy = 0;
    const auto report = [&](std::string_view name, double arrays, const std::function<void()>& work) {
        const double rate = arrays * static_cast<double>(x.bytes()) / seconds_of(device, work) / 1e9;
        copy = copy > 0 ? copy : rate;
        fmt::print("| {} | {:.1f} GB/s | {:.0f}% |\n", name, rate, 100 * rate / copy);
    };
    fmt::print("| Kernel, on {0} x {0} float32 | Rate | Of the copy |\n|---|---|---|\n", side);
    report("device-to-device copy", 2, [&] { device.copy(z, x); });
    report("elementwise, contiguous", 3, [&] { device.map(program, std::array{&x, &y}, std::array{&z}); });
    report("elementwise, broadcast row", 2, [&] { device.map(program, std::array{&x, &row}, std::array{&z}); });
    report("elementwise, broadcast column", 2, [&] { device.map(program, std::array{&x, &column}, std::array{&z}); });
    report("sum of all", 1, [&] { sum(whole); });
    report("sum of each row", 1, [&] { sum({side, side, 1}); });
    report("sum of each column", 1, [&] { sum({1, side, side}); });
    report("sum of each row of 16", 1 + 1 / 16.0, [&] { sum({side * side / 16, 16, 1}); });
    report("sum of all, in float64", 1,
           [&] { device.reduce(ScalarOp::Add, DType::Float64, line.sliced(0, 0, 1), x.reshaped(whole)); });
    report("argmax of all", 1,
           [&] { device.arg_reduce(ScalarOp::Max, false, found.sliced(0, 0, 1), x.reshaped(whole)); });
    report("argmax of each row", 1, [&] {
        device.arg_reduce(ScalarOp::Max, false, found, x.reshaped({side, side, 1}));
    });
    report("running sum of all", 2, [&] { device.accumulate(ScalarOp::Add, z.reshaped(whole), x.reshaped(whole)); });
    report("transpose", 2, [&] { device.copy(z, x.matrix_transposed()); });
    report("gather of rows", 2, [&] { device.gather(z, x, indices); });
    report("softmax", 2, [&] { device.softmax(false, z, x); });
    report("softmax of rows of 128", 2, [&] { device.softmax(false, z.reshaped(short_rows), x.reshaped(short_rows)); });
    report("layer normalisation", 2, [&] { device.normalize({z, line, other, row, row, 1e-5}, x); });
    const Sliding halving{{1, 64, 64}, {1, 32, 32}, {1, 2, 2}, {1, 2, 2}, {1, 1, 1}, {0, 0, 0}, {0, 0, 0}};
    const Tensor pooled = z.sliced(0, 0, side / 4);
    report("2 x 2 max pooling", 1.25, [&] { device.pool(Pooling::Max, halving, pooled, {}, x); });
}

void time_products(Rig& rig, Accelerator& device, std::int64_t side) {
    constexpr std::int64_t kChannels = 128;
    const Sliding sliding{{1, side, side}, {1, side, side}, {1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}, {0, 1, 1}};
    const Tensor image = rig.random(kFloat, {kChannels, side * side});
    const Tensor filters = rig.random(kFloat, {kChannels, 9 * kChannels});
    const Tensor columns = rig.make(kFloat, {9 * kChannels, side * side});
    const Tensor result = rig.make(kFloat, image.shape());
    const double convolution = seconds_of(device, [&] {
        device.unfold(sliding, columns, image);
        device.gemm(result, filters, columns, 1, 0);
    });
    const double product = seconds_of(device, [&] { device.gemm(result, filters, columns, 1, 0); });
    const double work = 2.0 * kChannels * static_cast<double>(columns.size()) / 1e9;
    fmt::print(
        "\n{}'s matrix product: {:.1f} GFLOP/s. A 3 x 3 convolution of the same size: {:.1f} GFLOP/s, {:.0f}%\n\n",
        device.kind() == "cuda" ? "cuBLAS" : "CLBlast", work / product, work / convolution,
        100 * product / convolution);
}

void time_device(const DeviceInfo& info) {
    Host host;
    GpuBackend device(open_driver(info.id), kNoLimit);
    Rig rig(host.backend, &device);
    fmt::print("{}: {}\n\n", info.id, device.name());
    time_bandwidth(rig, device, info.type == "GPU" ? 8192 : 1024);  // larger than a GPU's cache
    time_products(rig, device, info.type == "GPU" ? 224 : 16);
}

}  // namespace

int main(int argc, char** argv) {
    try {
        std::vector<DeviceInfo> devices = survey_devices().devices;
        std::erase_if(devices,
                      [&](const DeviceInfo& info) { return argc > 1 ? info.id != argv[1] : info.type != "GPU"; });
        std::ranges::for_each(devices, time_device);
        std::printf("%s", devices.empty() ? "SKIP there is no GPU to time\n" : "");
        return 0;
    } catch (const std::exception& error) {
        std::printf("FAIL %s\n", error.what());
        return 1;
    }
}
