#pragma once

#include <optional>
#include <string_view>

#include "analysis/targets/kernel_table.h"

namespace opscope::onnx {

/// An attribute or an optional input that a kernel does not take, although its op and types are right.
struct Refusal {
    std::string_view option;  ///< completes "the kernel does not take"
    std::string_view hint;
    /// The provider takes the node all the same, and then fails to make the kernel.
    bool stops_session = false;
};

std::optional<Refusal> refusal_of(Provider provider, const Node& node);

}  // namespace opscope::onnx
