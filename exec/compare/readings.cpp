#include "exec/compare/readings.h"

#include <algorithm>

#include "analysis/stored_array.h"
#include "base/text.h"

namespace opscope::exec {
namespace {

bool takes_a_mask(const OpDefinition& definition, std::size_t input) {
    const std::string name = to_lower(definition.input_name(input));
    return definition.has(Trait::Softmax) || contains(name, "mask") || contains(name, "attention_bias");
}

bool hands_on_a_mask(const Flow& flow, Flow::SlotId slot) {
    constexpr std::array kKinds{OpKind::Elementwise, OpKind::Shape, OpKind::Indexing, OpKind::Allocation,
                                OpKind::Transfer};
    return !flow.is_computed(slot) || std::ranges::count(kKinds, flow.definition(flow.slots()[slot].site).kind) > 0;
}

std::optional<double> constant_operand(const Flow& flow, Flow::SiteId site, std::size_t input) {
    const ValueId id = flow.node(site).inputs[input];
    const auto array = id != kNone ? stored_array(flow, flow.slot(site, id)) : nullptr;
    return array && array->is_numeric() && array->size() == 1 ? std::optional(array->real_at(0)) : std::nullopt;
}

/// A quantised operand is followed by its scale and its zero point. Absent unless those are single constants.
std::optional<Quantisation> quantisation_at(const Flow& flow, Flow::SiteId site, std::size_t input) {
    const std::vector<ValueId>& inputs = flow.node(site).inputs;
    const auto dtype_at = [&](std::size_t at) {
        return at < inputs.size() && inputs[at] != kNone ? flow.scope(site).value(inputs[at]).type.dtype
                                                         : DType::Unknown;
    };
    const DType dtype = dtype_at(input);
    if (!is_integer(dtype) || !is_float(dtype_at(input + 1))) {
        return std::nullopt;
    }
    // The inputs of a vendor's ops have no names, so there the types must tell.
    const bool has_own_zero = dtype_bits(dtype) <= 8 && dtype_at(input + 2) == dtype;
    if (!has_own_zero && !to_lower(flow.definition(site).input_name(input + 1)).ends_with("scale")) {
        return std::nullopt;
    }
    const bool has_zero_point = dtype_at(input + 2) != DType::Unknown;
    const std::optional<double> scale = constant_operand(flow, site, input + 1);
    const std::optional<double> zero_point = has_zero_point ? constant_operand(flow, site, input + 2) : 0.0;
    return scale && zero_point ? std::optional(Quantisation{*scale, *zero_point}) : std::nullopt;
}

}  // namespace

std::vector<Reading> readings_of(const Flow& flow) {
    std::vector<Reading> readings(flow.slots().size());
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const std::vector<ValueId>& inputs = flow.node(site).inputs;
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            if (inputs[input] == kNone) {
                continue;
            }
            Reading& reading = readings[flow.slot(site, inputs[input])];
            reading.may_mask |= takes_a_mask(flow.definition(site), input);
            if (!reading.quantisation) {
                reading.quantisation = quantisation_at(flow, site, input);
            }
        }
    }
    for (auto slot = static_cast<Flow::SlotId>(readings.size()); slot-- > 0;) {
        if (readings[slot].may_mask && hands_on_a_mask(flow, slot)) {
            std::ranges::for_each(flow.sources(slot), [&](Flow::SlotId source) { readings[source].may_mask = true; });
        }
    }
    return readings;
}

}  // namespace opscope::exec
