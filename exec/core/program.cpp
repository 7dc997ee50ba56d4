#include "exec/core/program.h"

#include <algorithm>

#include "exec/core/failure.h"

namespace opscope::exec {

Slot Program::add_slot(SlotInfo info) {
    slots.push_back(std::move(info));
    return {static_cast<std::uint32_t>(slots.size() - 1)};
}

Array Program::decoded(Slot slot, const Array& elements) const {
    if (!slots[slot.id].is_text) {
        return elements;
    }
    std::vector<std::string> strings;
    for (const std::int64_t position : elements.integers()) {
        if (position < 0 || position >= std::ssize(texts)) {
            fail("it mixes strings and numbers");
        }
        strings.push_back(texts[static_cast<std::size_t>(position)]);
    }
    return Array::of_strings(elements.shape(), strings);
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
