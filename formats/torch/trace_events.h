#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The ops in a Chrome trace of torch.profiler. Nothing here knows the model.
namespace opscope::torch {

/// An op that no other op called. Times are in seconds.
struct TracedOp {
    std::string name;  ///< "aten::linear"
    double start = 0;
    double end = 0;
    /// Of its first input; empty without record_shapes.
    std::vector<std::int64_t> first_shape;
    /// Of the kernels and copies that it launched, and when the last of them ended.
    double device_seconds = 0;
    double device_end = 0;
};

struct TracedOps {
    std::vector<TracedOp> ops;  ///< in the order of their starts
    bool has_kernels = false;
    double unclaimed_device_seconds = 0;
};

/// Throws InputError.
TracedOps read_traced_ops(std::string_view text);

}  // namespace opscope::torch
