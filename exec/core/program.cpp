#include "exec/core/program.h"

#include <algorithm>

namespace opscope::exec {

Slot Program::add_slot(SlotInfo info) {
    slots.push_back(std::move(info));
    return {static_cast<std::uint32_t>(slots.size() - 1)};
}

NodePath Program::path(SiteId site) const {
    NodePath path;
    for (; site != kNone; site = sites[site].parent) {
        path.push_back(sites[site].number);
    }
    std::ranges::reverse(path);
    return path;
}

void for_each_step(const Block& block, const std::function<void(const Step&)>& visit) {
    for (const Step& step : block.steps) {
        visit(step);
        for (const Block& body : step.bodies) {
            for_each_step(body, visit);
        }
    }
}

}  // namespace opscope::exec
