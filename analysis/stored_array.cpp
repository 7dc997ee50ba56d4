#include "analysis/stored_array.h"

#include <algorithm>

namespace opscope {

std::shared_ptr<const Array> stored_array(const Flow& flow, Flow::SlotId slot) {
    const Flow::SiteId site = flow.slots()[slot].site;
    if (site == kNone) {
        return flow.sources(slot).empty() ? flow.value(slot).data : nullptr;
    }
    if (!flow.definition(site).has(Trait::HoldsConstant) || flow.node(site).attributes.empty()) {
        return nullptr;
    }
    const Attribute& held = flow.node(site).attributes.begin()->second;
    if (held.is_array()) {
        return std::make_shared<const Array>(held.as_array());
    }
    if (held.is_real() || (held.is_list() && std::ranges::all_of(held.as_list(), &Attribute::is_real))) {
        const std::vector<double> reals = held.is_real() ? std::vector{held.as_real()} : held.as_reals();
        return std::make_shared<const Array>(Array::of_reals(DType::Float64, {std::ssize(reals)}, reals));
    }
    return nullptr;
}

}  // namespace opscope
