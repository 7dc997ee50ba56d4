#include "analysis/repairs/match_operands.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/repairs/parts.h"
#include "dialects/signature.h"
#include "graph/float_limits.h"

namespace opscope {

OperandMatching::OperandMatching(const Flow& flow) : flow_(flow) {
    for (Flow::SlotId slot = 0; slot < flow.slots().size(); ++slot) {
        const Flow::ValueSlot& at = flow.slots()[slot];
        DType dtype = at.relays ? intended_[flow.sources(slot)[0]] : DType::Unknown;
        const TypeSignature* signature = flow.is_computed(slot) ? flow.definition(at.site).signature : nullptr;
        if (const Parameter* result = signature ? signature->output(flow.value(slot).output_index) : nullptr) {
            dtype = agreed_type(at.site, result->variable);
        }
        intended_.push_back(dtype != DType::Unknown ? dtype : flow.value(slot).type.dtype);
    }
}

Flow::SlotId OperandMatching::operand(Flow::SiteId site, std::uint32_t position) const {
    return flow_.slot(site, flow_.node(site).inputs[position]);
}

bool OperandMatching::is_constant(Flow::SlotId slot) const {
    return flow_.value(slot).kind == ValueKind::Constant ||
           (flow_.is_computed(slot) && flow_.definition(flow_.slots()[slot].site).has(Trait::HoldsConstant));
}

std::vector<std::uint32_t> OperandMatching::positions_of(Flow::SiteId site, std::string_view variable) const {
    std::vector<std::uint32_t> positions;
    for (std::uint32_t position = 0; position < flow_.node(site).explicit_inputs().size(); ++position) {
        const Parameter* parameter = flow_.definition(site).signature->input(position);
        const Flow::SlotId slot = operand(site, position);
        const bool is_typed = slot != kNone && intended_[slot] != DType::Unknown;
        if (is_typed && parameter != nullptr && parameter->variable == variable && !parameter->mixed) {
            positions.push_back(position);
        }
    }
    return positions;
}

DType OperandMatching::agreed_type(Flow::SiteId site, std::string_view variable) const {
    const std::vector<std::uint32_t> positions = positions_of(site, variable);
    // Among integers the widest loses nothing.
    const auto drawbacks = [&](std::uint32_t position) {
        const Flow::SlotId slot = operand(site, position);
        const int bits = dtype_bits(intended_[slot]);
        return std::tuple(is_constant(slot), !is_float(intended_[slot]), is_float(intended_[slot]) ? bits : -bits);
    };
    return positions.empty() ? DType::Unknown : intended_[operand(site, std::ranges::min(positions, {}, drawbacks))];
}

Repair OperandMatching::repair(Flow::SiteId site) const {
    Patch patch;
    std::string action;
    std::string risk;
    for (const Parameter& parameter : flow_.definition(site).signature->inputs) {
        const DType agreed = agreed_type(site, parameter.variable);
        for (const std::uint32_t position : positions_of(site, parameter.variable)) {
            const Flow::SlotId slot = operand(site, position);
            const DType dtype = intended_[slot];
            const Value& value = flow_.value(slot);
            if (dtype == agreed) {
                continue;
            }
            if (!is_castable(value.type) || !parameter.allowed.contains(agreed)) {
                return no_repair("no cast gives its operands one type that it takes");
            }
            const bool are_floats = float_limits(dtype).largest > 0 && float_limits(agreed).largest > 0;
            if (!are_floats && !holds_exactly(agreed, dtype)) {
                risk = fmt::format("{} does not hold every {}", dtype_name(agreed), dtype_name(dtype));
            }
            action = fmt::format("convert the operand to {}", dtype_name(agreed));
            const bool is_output = std::ranges::count(flow_.graph_of(slot).outputs, flow_.slots()[slot].value) > 0;
            const bool is_own_weight = value.kind == ValueKind::Constant && flow_.readers(slot).size() == 1 &&
                                       !value.is_overridable && !is_output;
            if (are_floats && is_own_weight) {
                patch.retyped[place_of_value(flow_, slot)] = agreed;
            } else {
                patch.read_in[{place_of_node(flow_, site), position}] = agreed;
            }
        }
    }
    if (action.empty()) {
        return no_repair("it follows from an earlier mismatch, and goes once that is repaired");
    }
    return repair_by(RepairKind::MatchOperands, action, std::move(patch), risk);
}

}  // namespace opscope
