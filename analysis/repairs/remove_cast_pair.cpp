#include "analysis/repairs/remove_cast_pair.h"

#include <algorithm>

#include "analysis/repairs/parts.h"

namespace opscope {

Repair remove_cast_pair(const Flow& flow, const std::vector<Flow::SlotId>& copies) {
    const DType narrow = flow.value(copies[0]).type.dtype;
    const DType wide = flow.value(flow.sources(copies[0])[0]).type.dtype;
    Patch patch;
    for (const Flow::SlotId copy : copies) {
        const Type& type = flow.value(copy).type;
        if (!flow.is_computed(copy)) {
            return no_repair("the two casts lie in different graphs");
        }
        if (type.dtype != narrow || !is_castable(type)) {
            return no_repair("the value changes its kind between the two casts");
        }
        patch.made_in[place_of_value(flow, copy)] = wide;
        if (copy != copies[0]) {
            read_operands_in(patch, flow, flow.slots()[copy].site, narrow, wide);
        }
        for (const Flow::SlotId reader : flow.readers(copy)) {
            const Flow::SiteId site = flow.slots()[reader].site;
            const bool casts = flow.is_computed(reader) && flow.definition(site).has(Trait::Casts);
            if (casts && flow.sources(reader)[0] == copy && is_float(flow.value(reader).type.dtype)) {
                patch.read_in[{place_of_node(flow, site), 0}] = wide;
            }
        }
    }
    return repair_by(RepairKind::RemoveCastPair, "remove both casts", std::move(patch));
}

}  // namespace opscope
