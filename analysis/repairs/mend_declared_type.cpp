#include "analysis/repairs/mend_declared_type.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/repairs/parts.h"
#include "dialects/retyping.h"
#include "dialects/signature.h"

namespace opscope {
namespace {

/// Whether the node reads the slot together with a value of another type, where its op needs one.
bool clashes_at(const Flow& flow, Flow::SiteId site, Flow::SlotId slot) {
    const TypeSignature* signature = flow.definition(site).signature;
    const auto inputs = flow.node(site).explicit_inputs();
    const DType own = flow.value(slot).type.dtype;
    std::vector<std::string_view> own_variables;
    std::vector<std::string_view> other_variables;
    for (std::size_t position = 0; signature != nullptr && position < inputs.size(); ++position) {
        const Parameter* parameter = signature->input(position);
        const Flow::SlotId operand = flow.slot(site, inputs[position]);
        if (parameter == nullptr || parameter->mixed || operand == kNone) {
            continue;
        }
        if (operand == slot && !parameter->allowed.contains(own)) {
            return true;
        }
        if (const DType dtype = flow.value(operand).type.dtype; operand == slot) {
            own_variables.push_back(parameter->variable);
        } else if (dtype != own && dtype != DType::Unknown) {
            other_variables.push_back(parameter->variable);
        }
    }
    return std::ranges::find_first_of(own_variables, other_variables) != own_variables.end();
}

bool takes_type_from(const Flow& flow, Flow::SlotId reader, Flow::SlotId slot) {
    const bool casts = flow.is_computed(reader) && flow.definition(flow.slots()[reader].site).has(Trait::Casts);
    const bool is_only_cast = casts && flow.sources(reader).size() == 1;
    return !is_only_cast && flow.value(reader).type.dtype == flow.value(slot).type.dtype;
}

}  // namespace

DeclarationMending::DeclarationMending(const Flow& flow)
    : flow_(flow),
      top_users_(flow.model().top()),
      meets_other_type_(flow.slots().size()),
      reaches_output_(flow.slots().size()),
      is_corrected_(flow.slots().size()) {
    for (auto slot = static_cast<Flow::SlotId>(flow.slots().size()); slot-- > 0;) {
        reaches_output_[slot] = is_misdeclared_output(slot);
        for (const Flow::SlotId reader : flow.readers(slot)) {
            const bool hands_on = takes_type_from(flow, reader, slot);
            if (clashes_with(slot, reader) || (hands_on && meets_other_type_[reader])) {
                meets_other_type_[slot] = true;
            }
            if (hands_on && reaches_output_[reader]) {
                reaches_output_[slot] = true;
            }
        }
    }
}

bool DeclarationMending::is_misdeclared_output(Flow::SlotId slot) const {
    return flow_.body_of(slot) == nullptr && top_users_.is_output(flow_.slots()[slot].value) &&
           flow_.value(slot).claimed_dtype != DType::Unknown;
}

bool DeclarationMending::clashes_with(Flow::SlotId slot, Flow::SlotId reader) const {
    if (flow_.is_computed(reader)) {
        return clashes_at(flow_, flow_.slots()[reader].site, slot);
    }
    // The branches of a condition must give one type.
    const auto differs = [&](Flow::SlotId other) {
        return flow_.value(other).type.dtype != flow_.value(slot).type.dtype;
    };
    return std::ranges::any_of(flow_.sources(reader), differs);
}

bool DeclarationMending::is_set_by_attribute(Flow::SlotId slot) const {
    const Flow::SiteId site = flow_.slots()[slot].site;
    const OpDefinition& definition = flow_.definition(site);
    const bool names_its_type =
        definition.has(Trait::Casts) || definition.kind == OpKind::Allocation || definition.kind == OpKind::Random;
    Node trial = flow_.node(site);
    const Value& value = flow_.value(slot);
    return names_its_type && retyping_of(flow_.model()).rename_type(trial, value.type.dtype, value.claimed_dtype);
}

/// Callers rely on the declared type of an output, so that one stays, behind a cast.
Repair DeclarationMending::correct_declarations(Flow::SlotId first) {
    Patch patch{.is_exact = true};
    for (std::vector<Flow::SlotId> open{first}; !open.empty();) {
        const Flow::SlotId slot = open.back();
        open.pop_back();
        const Value& value = flow_.value(slot);
        if (is_misdeclared_output(slot) && is_castable(value.type)) {
            patch.is_exact = false;
            patch.made_in[place_of_value(flow_, slot)] = value.type.dtype;
            for (const Users::Use& use : top_users_.of(flow_.slots()[slot].value)) {
                patch.read_in[{{0, use.node}, use.position}] = value.type.dtype;
            }
        } else if (value.claimed_dtype != DType::Unknown) {
            patch.retyped[place_of_value(flow_, slot)] = value.type.dtype;
        }
        for (const Flow::SlotId reader : flow_.readers(slot)) {
            if (!is_corrected_[reader] && flow_.value(reader).type.dtype == value.type.dtype) {
                is_corrected_[reader] = true;
                open.push_back(reader);
            }
        }
    }
    const Value& value = flow_.value(first);
    const std::string action = is_misdeclared_output(first)
                                   ? fmt::format("cast the output to {}", dtype_name(value.claimed_dtype))
                                   : fmt::format("declare it as {}", dtype_name(value.type.dtype));
    return repair_by(RepairKind::MendDeclaredType, action, std::move(patch));
}

Repair DeclarationMending::repair(Flow::SlotId slot) {
    const Value& value = flow_.value(slot);
    const bool is_needed = meets_other_type_[slot] || reaches_output_[slot];
    const bool is_settable = is_needed && is_set_by_attribute(slot);
    if (!is_settable && !meets_other_type_[slot]) {
        return correct_declarations(slot);
    }
    Patch patch;
    if (is_settable) {
        patch.retyped[place_of_value(flow_, slot)] = value.claimed_dtype;
    } else if (is_castable(value.type)) {
        patch.made_in[place_of_value(flow_, slot)] = value.type.dtype;
    } else {
        return no_repair("the nodes after it need the declared type, and no cast takes such a value");
    }
    return repair_by(RepairKind::MendDeclaredType, fmt::format("make it give {}", dtype_name(value.claimed_dtype)),
                     std::move(patch));
}

}  // namespace opscope
