#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exec/core/accelerator.h"

// Calls of every primitive, in every layout that has a kernel of its own.
namespace opscope::exec::testing {

inline constexpr int kSkipped = 77;

/// Makes the same arrays on any back end.
class Rig {
public:
    /// `device` may be null.
    Rig(Backend& host, Accelerator* device)
        : backend(device != nullptr ? *device : host), host_(host), device_(device) {}

    /// Uniform in [low, high), rounded down for integers.
    Tensor random(DType dtype, const Dims& shape, double low = -2, double high = 2);
    Tensor of(DType dtype, const std::vector<double>& values);
    Tensor make(DType dtype, const Dims& shape) const { return {backend.memory(), dtype, shape}; }
    /// Allocates an array whose final contents are compared.
    Tensor result(DType dtype, const Dims& shape) { return results.emplace_back(make(dtype, shape)); }
    /// Of a contiguous array.
    Tensor on_host(const Tensor& tensor) const;

    Backend& backend;
    std::vector<Tensor> results;

private:
    Tensor place(const Array& array) const;

    Backend& host_;
    Accelerator* device_;
    std::uint64_t drawn_ = 0;
};

struct Case {
    std::string name;
    std::function<void(Rig&)> run;
};

std::vector<Case> device_cases();

/// Runs a case on the CPU and on the device. Empty when they agree, else where they first differ.
std::string difference(const Case& test, Backend& host, Accelerator& device);

}  // namespace opscope::exec::testing
