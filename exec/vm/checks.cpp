#include "exec/vm/checks.h"

#include <cmath>

#include "base/text.h"

namespace opscope::exec {
namespace {

Tensor on_host(Machine& machine, const Tensor& value) {
    return value && value.on_device() ? machine.transfer(value) : value;
}

/// "nan at (2, 0)", or nothing when every element is finite.
std::string find_non_finite(Machine& machine, Slot slot) {
    if (!machine[slot] || !is_float(machine[slot].dtype())) {
        return {};
    }
    const Tensor distinct = machine[slot].without_repeats();
    const Tensor value = flattened(on_host(machine, distinct));
    for (std::int64_t at = 0, count = value.size(); at < count; ++at) {
        machine.progress.throw_if_stopped();
        if (const double element = value.real(at); !std::isfinite(element)) {
            const Dims& shape = distinct.shape();
            const std::string what = std::isnan(element) ? "NaN" : format_real(element);
            return shape.empty() ? what : what + " at " + to_string(index_of(at, shape));
        }
    }
    return {};
}

double largest_magnitude(const Tensor& tensor) {
    double largest = 0;
    if (tensor && is_float(tensor.dtype())) {
        const Tensor value = flattened(tensor);
        for (std::int64_t at = 0, count = value.size(); at < count; ++at) {
            largest = std::isfinite(value.real(at)) ? std::max(largest, std::abs(value.real(at))) : largest;
        }
    }
    return largest;
}

double tolerance_of(DType dtype) {
    switch (dtype) {
        case DType::Float64: return 1e-9;
        case DType::Float32: return 1e-4;
        default: return 2e-2;
    }
}

/// Sums cancel, so a difference is also allowed in proportion to the largest number involved.
void compare(const Tensor& device, const Tensor& host, double input_scale) {
    const double tolerance = tolerance_of(host.dtype());
    const double slack = tolerance / 10 * std::max(input_scale, largest_magnitude(host));
    const Tensor found = flattened(device);
    const Tensor wanted = flattened(host);
    for (std::int64_t at = 0, count = wanted.size(); at < count; ++at) {
        const double a = found.real(at);
        const double b = wanted.real(at);
        const bool close = a == b || (std::isnan(a) && std::isnan(b)) ||
                           (std::isfinite(b) && std::abs(a - b) <= tolerance * std::abs(b) + slack);
        if (is_float(host.dtype()) ? !close : found.integer(at) != wanted.integer(at)) {
            fail("its result on the device differs from the CPU's: {} against {} at {}", a, b,
                 to_string(index_of(at, host.shape())));
        }
    }
}

}  // namespace

void NanCheck::after(const Step& step) {
    if (step.added) {
        return;
    }
    const Site& site = program_.sites[step.site];
    const OpKind kind = site.definition->kind;
    const bool only_moves =
        step.kernel.affinity == Affinity::View ? kind != OpKind::LinearAlgebra : kind == OpKind::Allocation;
    if (only_moves || kind == OpKind::Shape || kind == OpKind::Transfer) {
        return;  // a constant such as -inf passes through these on its way to a switch
    }
    for (const Slot output : step.outputs) {
        const auto position = std::ranges::find(site.outputs, output) - site.outputs.begin();
        const std::string found = position < std::ssize(site.outputs) ? find_non_finite(machine_, output) : "";
        if (found.empty()) {
            continue;
        }
        const bool inherited =
            std::ranges::any_of(step.inputs, [&](Slot input) { return !find_non_finite(machine_, input).empty(); });
        fail("--check-nan: its output {} holds {}{}", position, found,
             inherited ? ", and an input is not finite either" : "");
    }
}

void DeviceCheck::after(const Step& step) {
    if (step.place == Place::Host || !step.bodies.empty() || step.kernel.affinity == Affinity::Transfer) {
        return;
    }
    double scale = 0;
    for (const Slot input : step.inputs) {
        replay_[input] = on_host(machine_, machine_[input]);
        scale = std::max(scale, largest_magnitude(replay_[input]));
    }
    replay_.run(step);
    for (const Slot output : step.outputs) {
        compare(on_host(machine_, machine_[output]), replay_[output], scale);
    }
    replay_.forget(step);
    ++compared_;
}

}  // namespace opscope::exec
