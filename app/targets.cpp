#include "app/targets.h"

#include <algorithm>

#include "analysis/targets/runtime.h"
#include "exec/predict.h"

namespace opscope {
namespace {

const std::vector<Target>& all_targets() {
    static const std::vector<Target> kTargets = [] {
        std::vector<Target> targets{{.name = "cuda", .predict = predict_fallbacks},
                                    {.name = "opencl", .predict = predict_fallbacks}};
        for (const std::string_view name : onnx::runtime_target_names()) {
            targets.push_back({.name = name, .family = Family::Onnx});
        }
        return targets;
    }();
    return kTargets;
}

}  // namespace

const Target* find_target(std::string_view name) {
    const auto found = std::ranges::find(all_targets(), name, &Target::name);
    return found == all_targets().end() ? nullptr : &*found;
}

std::vector<std::string> target_names() {
    std::vector<std::string> names;
    for (const Target& target : all_targets()) {
        names.emplace_back(target.name);
    }
    return names;
}

}  // namespace opscope
