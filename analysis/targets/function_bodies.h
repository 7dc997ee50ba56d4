#pragma once

#include <optional>
#include <vector>

#include "analysis/targets/kernel_table.h"

namespace opscope::onnx {

/// One of the ops by which the standard defines another.
struct BodyStep {
    OpUse use;
    bool is_on_data = false;  ///< it works on more than constants and sizes
};

/// The steps that replace a node when no provider has a kernel for it. Absent if the op has no body at this opset,
/// and empty if it has one that opscope does not know.
std::optional<std::vector<BodyStep>> function_body(const OpUse& use, const Attributes& attributes);

}  // namespace opscope::onnx
