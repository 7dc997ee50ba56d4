#include "analysis/repairs/parts.h"

#include "graph/float_limits.h"

namespace opscope {

Repair repair_by(RepairKind kind, std::string action, Patch patch, std::string risk) {
    Repair repair{kind, std::move(action), std::move(risk)};
    repair.unsafe = {std::make_shared<const Patch>(std::move(patch))};
    if (repair.caveat.empty()) {
        repair.safe = repair.unsafe;
    }
    return repair;
}

Repair no_repair(std::string reason) {
    return {.caveat = std::move(reason)};
}

Patch::Place place_of_value(const Flow& flow, Flow::SlotId slot) {
    return {static_cast<GraphId>(&flow.graph_of(slot) - flow.model().graphs.data()), flow.slots()[slot].value};
}

Patch::Place place_of_node(const Flow& flow, Flow::SiteId site) {
    return {flow.scope(site).graph_id(), flow.sites()[site].index};
}

void read_operands_in(Patch& patch, const Flow& flow, Flow::SiteId site, DType from, DType to) {
    const std::vector<ValueId>& inputs = flow.node(site).inputs;
    for (std::uint32_t position = 0; position < inputs.size(); ++position) {
        if (inputs[position] != kNone && flow.scope(site).value(inputs[position]).type.dtype == from) {
            patch.read_in[{place_of_node(flow, site), position}] = to;
        }
    }
}

bool holds_exactly(DType wide, DType narrow) {
    if (narrow == DType::Bool) {
        return is_integer(wide) || is_float(wide);
    }
    if (is_integer(narrow) && is_integer(wide)) {
        return dtype_bits(wide) > dtype_bits(narrow) && (is_signed_integer(wide) || is_unsigned_integer(narrow));
    }
    // Each float type has digits for the integers of half its width.
    return float_limits(wide).largest > 0 && dtype_bits(narrow) > 0 && 2 * dtype_bits(narrow) <= dtype_bits(wide);
}

bool is_castable(const Type& type) {
    const bool is_array = type.kind == TypeKind::Tensor || type.kind == TypeKind::Scalar;
    return is_array && (is_float(type.dtype) || is_integer(type.dtype) || type.dtype == DType::Bool);
}

}  // namespace opscope
