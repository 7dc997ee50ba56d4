#include "analysis/targets/runtime.h"

#include <algorithm>

namespace opscope::onnx {
namespace {

constexpr std::string_view kTargetPrefix = "onnxruntime-";

}  // namespace

std::optional<RuntimeTarget> parse_runtime_target(std::string_view name) {
    if (!name.starts_with(kTargetPrefix)) {
        return std::nullopt;
    }
    name.remove_prefix(kTargetPrefix.size());
    const std::size_t sign = std::min(name.find('@'), name.size());
    const auto provider = parse_provider(name.substr(0, sign));
    if (!provider) {
        return std::nullopt;
    }
    return RuntimeTarget{*provider, name.substr(std::min(sign + 1, name.size()))};
}

std::vector<std::string_view> runtime_target_names() {
    // Stated here, since every start of the program asks for the names, and few need a table read.
    return {"onnxruntime-cuda",     "onnxruntime-cpu",         "onnxruntime-webgpu",    "onnxruntime-cuda@1.32",
            "onnxruntime-cpu@1.32", "onnxruntime-webgpu@1.32", "onnxruntime-cuda@1.24", "onnxruntime-cpu@1.24"};
}

}  // namespace opscope::onnx
