#pragma once

#include <optional>

#include "analysis/targets/refusals.h"
#include "analysis/targets/runtime.h"

namespace opscope::onnx {

/// Which provider can run a node, taken alone.
struct KernelChoice {
    enum class Home : std::uint8_t { Device, Host, Nowhere };

    Home home = Home::Device;
    /// What lacks a kernel: the node, or a step of its function body.
    OpUse use;
    bool is_expanded = false;
    /// The host has no float16 kernel, so it computes in float32 between casts.
    bool needs_casts = false;
    std::optional<Refusal> refusal;
};

/// The device comes first, then the host, then the op's function body, and last the host in float32.
KernelChoice choose_kernel(const Runtime& runtime, const OpUse& use, const Node& node);

}  // namespace opscope::onnx
