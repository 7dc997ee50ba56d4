#include "analysis/sizes.h"

#include <algorithm>

#include "analysis/describe.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {

Sizes::Sizes(const Flow& flow, const Profile* profile) : flow_(flow) {
    if (profile == nullptr) {
        return;
    }
    for (const NodeProfile& node : profile->nodes) {
        const Flow::SiteId site = flow.find(node.replaced.empty() ? node.node : node.replaced.back());
        const std::vector<Flow::SlotId> outputs = site != kNone ? flow.outputs(site) : std::vector<Flow::SlotId>();
        for (std::size_t position = 0; position < std::min(outputs.size(), node.outputs.size()); ++position) {
            const OutputRecord& record = node.outputs[position];
            if (const auto count = tensor_type(record.dtype, record.shape).elements()) {
                measured_[outputs[position]] = *count;
            }
        }
    }
}

double Sizes::elements(Flow::SlotId slot) const {
    const auto measured = measured_.find(slot);
    return measured != measured_.end() ? static_cast<double>(measured->second) : estimated_elements(flow_.value(slot));
}

Traffic Sizes::bytes(Flow::SlotId slot) const {
    const Type& type = flow_.value(slot).type;
    const std::size_t width = type.dtype == DType::Unknown ? sizeof(float) : dtype_size(type.dtype);
    Traffic traffic{elements(slot) * static_cast<double>(width)};
    if (measured_.contains(slot) || type.bytes()) {
        return traffic;
    }
    traffic.is_guessed = true;
    // A first axis such as batch*length is more than a batch.
    if (type.rank() > 1 && !type.shape->front().known() && !contains(type.shape->front().symbol, "*")) {
        traffic.bytes *= static_cast<double>(dialect_of(flow_.model()).usual_batch) / kUnknownAxis;
    }
    return traffic;
}

}  // namespace opscope
