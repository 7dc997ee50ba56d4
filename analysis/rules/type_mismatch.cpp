#include <map>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/onnx/schema.h"
#include "analysis/rules/rule.h"
#include "base/text.h"

namespace opscope {
namespace {

struct Mismatch {
    std::string problem;
    std::string hint;
    Flow::SlotId culprit = kNone;
};

std::string typed(const Flow& flow, Flow::SlotId slot) {
    return fmt::format("{} {}", dtype_name(flow.value(slot).type.dtype), describe_value(flow, slot));
}

std::optional<Mismatch> arity_mismatch(const Node& node, const onnx::Schema& schema) {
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

std::optional<Mismatch> element_mismatch(const Flow& flow, Flow::SiteId site, const onnx::Schema& schema) {
    const Node& node = flow.node(site);
    const auto inputs = node.explicit_inputs();
    std::map<std::string_view, Flow::SlotId> first_of;
    for (std::size_t position = 0; position < inputs.size(); ++position) {
        const Flow::SlotId slot = flow.slot(site, inputs[position]);
        if (slot == kNone || flow.value(slot).type.dtype == DType::Unknown) {
            continue;
        }
        const onnx::Parameter& parameter = *schema.input(position);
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
                culprit};
        }
    }
    return std::nullopt;
}

/// A file may declare a type for a result that its op cannot give.
std::optional<Mismatch> result_mismatch(const Flow& flow, Flow::SiteId site, const onnx::Schema& schema) {
    const Node& node = flow.node(site);
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        const Flow::SlotId slot = flow.slot(site, node.outputs[position]);
        const DType declared = slot == kNone ? DType::Unknown : flow.value(slot).type.dtype;
        const DType given = schema.result_dtype(flow.scope(site).graph(), node, position);
        if (declared != DType::Unknown && given != DType::Unknown && declared != given) {
            return Mismatch{fmt::format("gives {}, but the file declares {}", dtype_name(given), typed(flow, slot)),
                            "correct the declared type, or cast the result", slot};
        }
    }
    return std::nullopt;
}

std::vector<Finding> find(const RuleContext& context) {
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const onnx::Schema* schema = onnx::find_schema(flow.node(site));
        if (schema == nullptr || !schema->is_standard) {
            continue;
        }
        auto mismatch = arity_mismatch(flow.node(site), *schema);
        mismatch = mismatch ? mismatch : element_mismatch(flow, site, *schema);
        mismatch = mismatch ? mismatch : result_mismatch(flow, site, *schema);
        if (mismatch) {
            Finding& finding = findings.emplace_back(finding_at(flow, site));
            finding.severity = Severity::Error;
            finding.message = finding.fingerprint = describe_node(flow, site) + " " + mismatch->problem;
            finding.hint = mismatch->hint;
            finding.subject = mismatch->culprit == kNone ? "" : flow.value(mismatch->culprit).name;
        }
    }
    return findings;
}

}  // namespace

const Rule kTypeMismatch{
    "type-mismatch",
    Severity::Error,
    "An ONNX node gets inputs that its op does not allow.",
    "ONNX never converts types by itself, so a runtime refuses the whole model, often without naming the node. "
    "A float64 constant from NumPy is the usual cause.",
    "y = x - torch.tensor(np.array([0.1, 0.2]))  # Sub of float32 and float64",
    "Cast the value that the finding names, and export again.",
    find};

}  // namespace opscope
