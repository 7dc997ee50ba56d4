#include "app/targets.h"

#include <algorithm>
#include <array>

#include "exec/predict.h"

namespace opscope {
namespace {

constexpr std::array kTargets{
    Target{.name = "cuda", .predict = predict_fallbacks},
    Target{.name = "opencl", .predict = predict_fallbacks},
    Target{.name = "onnxruntime-cuda", .family = Family::Onnx},
};

}  // namespace

const Target* find_target(std::string_view name) {
    const auto* found = std::ranges::find(kTargets, name, &Target::name);
    return found == kTargets.end() ? nullptr : found;
}

std::vector<std::string> target_names() {
    std::vector<std::string> names;
    for (const Target& target : kTargets) {
        names.emplace_back(target.name);
    }
    return names;
}

}  // namespace opscope
