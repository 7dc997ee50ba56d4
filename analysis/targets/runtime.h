#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/targets/kernel_table.h"

namespace opscope::onnx {

/// One release of ONNX Runtime, with one provider ahead of the CPU's.
struct Runtime {
    const KernelTable& table;
    Provider provider;

    bool has_device() const { return provider != Provider::Cpu; }
};

/// What a target such as "onnxruntime-cuda@1.24" names.
struct RuntimeTarget {
    Provider provider;
    std::string_view release;  ///< empty for the newest
};

/// Absent for a target that is not ONNX Runtime. It borrows from the name.
std::optional<RuntimeTarget> parse_runtime_target(std::string_view name);

/// Every such name that a built-in table serves, those without a release first.
std::vector<std::string_view> runtime_target_names();

}  // namespace opscope::onnx
