#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/repairs/match_operands.h"
#include "analysis/repairs/mend_declared_type.h"
#include "analysis/repairs/parts.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/signature.h"

namespace opscope {
namespace {

struct Mismatch {
    std::string problem;
    std::string hint;
    Flow::SlotId culprit = kNone;
    RepairKind remedy = RepairKind::None;
};

std::string typed(const Flow& flow, Flow::SlotId slot) {
    return fmt::format("{} {}", dtype_name(flow.value(slot).type.dtype), describe_value(flow, slot));
}

std::optional<Mismatch> arity_mismatch(const Node& node, const TypeSignature& schema) {
    const auto inputs = node.explicit_inputs();
    if (!inputs.empty() && schema.input(inputs.size() - 1) == nullptr) {
        return Mismatch{fmt::format("has {}, but at opset {} it takes at most {}", plural(std::ssize(inputs), "input"),
                                    node.opset, schema.inputs.size()),
                        "the node does not suit the model's opset; export the model again"};
    }
    for (std::size_t position = 0; position < schema.inputs.size(); ++position) {
        if (schema.inputs[position].is_required() && (position >= inputs.size() || inputs[position] == kNone)) {
            return Mismatch{fmt::format("lacks input {}, which it needs at opset {}", position, node.opset),
                            "the node does not suit the model's opset; export the model again"};
        }
    }
    return std::nullopt;
}

std::optional<Mismatch> element_mismatch(const Flow& flow, Flow::SiteId site, const TypeSignature& schema) {
    const Node& node = flow.node(site);
    const auto inputs = node.explicit_inputs();
    std::map<std::string_view, Flow::SlotId> first_of;
    for (std::size_t position = 0; position < inputs.size(); ++position) {
        const Flow::SlotId slot = flow.slot(site, inputs[position]);
        if (slot == kNone || flow.value(slot).type.dtype == DType::Unknown) {
            continue;
        }
        const Parameter& parameter = *schema.input(position);
        const DType dtype = flow.value(slot).type.dtype;
        if (!parameter.allowed.contains(dtype)) {
            return Mismatch{fmt::format("does not take {} at opset {}", typed(flow, slot), node.opset),
                            "cast it to one of " + parameter.allowed.names(), slot};
        }
        const Flow::SlotId first = first_of.emplace(parameter.variable, slot).first->second;
        if (const DType other = flow.value(first).type.dtype; other != dtype && !parameter.mixed) {
            const Flow::SlotId culprit = other == DType::Float64 ? first : slot;
            return Mismatch{
                fmt::format("needs one element type, but gets {} and {}", typed(flow, first), typed(flow, slot)),
                fmt::format("cast {} to {}", describe_value(flow, culprit),
                            dtype_name(culprit == first ? dtype : other)),
                culprit, RepairKind::MatchOperands};
        }
    }
    return std::nullopt;
}

bool is_misdeclared(const Flow& flow, Flow::SlotId slot) {
    return slot != kNone && flow.value(slot).claimed_dtype != DType::Unknown;
}

/// A file may declare a type for a result that its op cannot give.
std::optional<Mismatch> result_mismatch(const Flow& flow, Flow::SiteId site) {
    for (const ValueId output : flow.node(site).outputs) {
        if (const Flow::SlotId slot = flow.slot(site, output); is_misdeclared(flow, slot) && flow.is_computed(slot)) {
            const Value& value = flow.value(slot);
            return Mismatch{fmt::format("gives {}, but the file declares {} {}", dtype_name(value.type.dtype),
                                        dtype_name(value.claimed_dtype), describe_value(flow, slot)),
                            "correct the declared type, or cast the result", slot, RepairKind::MendDeclaredType};
        }
    }
    return std::nullopt;
}

std::optional<Mismatch> mismatch_at(const Flow& flow, Flow::SiteId site, bool follows_wrong_claim) {
    const TypeSignature* signature = flow.definition(site).signature;
    const bool is_standard = signature != nullptr && signature->is_standard;
    if (auto arity = is_standard ? arity_mismatch(flow.node(site), *signature) : std::nullopt) {
        return arity;
    }
    if (follows_wrong_claim) {
        return std::nullopt;  // the finding at that claim stands for all that follows from it
    }
    if (auto element = is_standard ? element_mismatch(flow, site, *signature) : std::nullopt) {
        return element;
    }
    return result_mismatch(flow, site);
}

/// For each slot, whether its type goes back to a result that the file declares wrongly.
std::vector<bool> under_wrong_claims(const Flow& flow) {
    std::vector<bool> is_affected(flow.slots().size());
    for (Flow::SlotId slot = 0; slot < is_affected.size(); ++slot) {
        const auto hands_on = [&](Flow::SlotId source) {
            return is_affected[source] && flow.value(source).type.dtype == flow.value(slot).type.dtype;
        };
        is_affected[slot] =
            (is_misdeclared(flow, slot) && flow.is_computed(slot)) || std::ranges::any_of(flow.sources(slot), hands_on);
    }
    return is_affected;
}

/// Each kind of repair first looks at the whole graph, so it is set up only when a finding needs it.
class MismatchRepairs {
public:
    explicit MismatchRepairs(const Flow& flow) : flow_(flow) {}

    Repair repair(Flow::SiteId site, const Mismatch& mismatch) {
        if (mismatch.remedy == RepairKind::MendDeclaredType) {
            return (mending_ ? *mending_ : mending_.emplace(flow_)).repair(mismatch.culprit);
        }
        if (mismatch.remedy == RepairKind::MatchOperands) {
            return (matching_ ? *matching_ : matching_.emplace(flow_)).repair(site);
        }
        return no_repair("the graph does not show what was meant");
    }

private:
    const Flow& flow_;
    std::optional<DeclarationMending> mending_;
    std::optional<OperandMatching> matching_;
};

std::vector<Finding> find_type_mismatches(const RuleContext& context) {
    const Flow& flow = context.flow;
    const std::vector<bool> is_affected = under_wrong_claims(flow);
    MismatchRepairs repairs(flow);
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const auto reads_affected = [&](ValueId input) {
            return input != kNone && is_affected[flow.slot(site, input)];
        };
        const auto mismatch = mismatch_at(flow, site, std::ranges::any_of(flow.node(site).inputs, reads_affected));
        if (mismatch) {
            Finding& finding = findings.emplace_back(finding_at(flow, site));
            finding.severity = Severity::Error;
            finding.message = describe_node(flow, site) + " " + mismatch->problem;
            finding.fingerprint = finding.message;
            finding.hint = mismatch->hint;
            finding.subject = mismatch->culprit == kNone ? "" : flow.value(mismatch->culprit).name;
            finding.repair = repairs.repair(site, *mismatch);
        }
    }
    return findings;
}

}  // namespace

const Rule kTypeMismatch{
    "type-mismatch",
    Severity::Error,
    "An ONNX node gets inputs that its op does not allow, or gives another type than the file declares.",
    "ONNX never converts types by itself, so a runtime refuses the whole model, often without naming the node. "
    "The usual causes are a float64 constant from NumPy, and a converter that changes declared types but not the "
    "nodes that make them.",
    "y = x - torch.tensor(np.array([0.1, 0.2]))  # Sub of float32 and float64",
    "Cast the value that the finding names, and export again.",
    find_type_mismatches};

}  // namespace opscope
