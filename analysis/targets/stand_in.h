#pragma once

#include <optional>
#include <vector>

#include "analysis/targets/kernel_choice.h"

namespace opscope::onnx {

/// Another element type in which a node has a kernel.
struct StandIn {
    DType from = DType::Unknown;
    DType to = DType::Unknown;
    /// The positions that change.
    std::vector<std::uint32_t> inputs;
    std::vector<std::uint32_t> outputs;
};

/// The most faithful type in which the node, and the casts around it, run in `home` or a better place.
std::optional<StandIn> find_stand_in(const Runtime& runtime, const Graph& graph, const Node& node,
                                     KernelChoice::Home home);

}  // namespace opscope::onnx
