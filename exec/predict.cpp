#include "exec/predict.h"

#include <map>

#include "exec/lower/lowering.h"
#include "exec/vm/plan.h"
#include "exec/vm/session.h"

namespace opscope {

std::vector<Fallback> predict_fallbacks(const Model& model, std::string_view target) {
    if (target != "cuda" && target != "opencl") {
        return {};
    }
    auto [program, refusals] = exec::lower(model, exec::memory_limit({}), {}, exec::Place::Device);
    std::map<NodePath, Fallback> found;
    const auto add = [&, &program = program](exec::SiteId site, std::string reason, std::string hint) {
        found.try_emplace(program.path(site), Fallback{program.path(site), std::move(reason), std::move(hint)});
    };
    for (const exec::Refusal& refusal : refusals) {
        // A text dump lacks the attributes of many ops, which says nothing of their kernels.
        if (model.cannot_run.empty() || refusal.reason.empty()) {
            add(refusal.site, "opscope has no kernel for it, not even on the host", "`opscope run` refuses this graph");
        }
    }
    exec::prune(program);
    exec::place(program, model);
    for_each_step(program.top, [&](const exec::Step& step) {
        if (step.fallback) {
            add(step.site, step.host_reason, "compute it outside the graph, or keep small what it reads and gives");
        }
    });
    std::vector<Fallback> fallbacks;
    std::ranges::for_each(found, [&](auto& entry) { fallbacks.push_back(std::move(entry.second)); });
    return fallbacks;
}

}  // namespace opscope
