#include <algorithm>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/pinned_axes.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

/// The node's stored operand, which most likely holds the size, as words to follow the node's own.
std::string stored_operand(const Flow& flow, Flow::SiteId site) {
    for (const Flow::SlotId input : flow.inputs(site)) {
        if (const Flow::SlotId origin = origin_of(flow, input); flow.value(origin).kind == ValueKind::Constant) {
            return " with " + describe_value(flow, origin);
        }
    }
    return "";
}

std::string fixed_axis_hint(OpKind kind) {
    switch (kind) {
        case OpKind::Shape:
            return "take the size from the tensor (x.shape[0]) and not from a Python number, and export again; or "
                   "declare the axis with its one size";
        case OpKind::LinearAlgebra:
            return "declare the axis with its one size; or, if a reshape before it holds a traced number, take that "
                   "from the tensor (x.shape[0])";
        default:
            return "make the other operand follow the input's size, and export again; or declare the axis with its one "
                   "size";
    }
}

Finding fixed_axis_finding(const Flow& flow, const PinnedAxis& pinned) {
    const Value& input = flow.model().top().values[pinned.input];
    const std::string& symbol = (*input.type.shape)[pinned.axis].symbol;
    const std::string name = symbol.empty() ? "" : " (" + quoted(symbol) + ")";
    const std::string axis = fmt::format("axis {}{} of input {}", pinned.axis, name, quoted(input.name));
    const Flow::SiteId site = flow.find(pinned.node);
    const OpKind kind = flow.definition(site).kind;

    Finding finding = finding_at(flow, site);
    finding.message = fmt::format("{} is declared dynamic, but {}{} works only {}", axis, describe_node(flow, site),
                                  stored_operand(flow, site), pinned.sizes);
    finding.hint = fixed_axis_hint(kind);
    // A library's product only has the weights that it was given.
    if (const auto library = library_code_at(flow, site); library && kind != OpKind::LinearAlgebra) {
        finding.message += "; " + in_library(*library, finding);
        finding.hint =
            fmt::format("declare the axis with its one size, since the code of {} fixes it", library->package);
    }
    finding.cause = "fixed-axis-" + path_text(finding.node);
    finding.summary = "dynamic axes of {subjects} are pinned to the sizes of the export";
    finding.details = {axis + " works only " + pinned.sizes};
    finding.subject = input.name;
    finding.fingerprint = axis;
    return finding;
}

std::vector<Finding> find_fixed_axes(const RuleContext& context) {
    const Graph& graph = context.model.top();
    const auto has_open_axis = [&](ValueId input) { return !graph.values[input].type.elements(); };
    // Where the framework records types, an axis is open by default, and that promises nothing.
    if (dialect_of(context.model).records_types || std::ranges::none_of(graph.inputs, has_open_axis)) {
        return {};
    }
    std::vector<Finding> findings;
    for (const PinnedAxis& pinned : find_pinned_axes(context.model)) {
        findings.push_back(fixed_axis_finding(context.flow, pinned));
    }
    return findings;
}

}  // namespace

const Rule kFixedAxis{
    "fixed-axis",
    Severity::Warning,
    "An input's axis is declared dynamic, but a constant or a weight pins it to one size.",
    "The model passes every test that uses the size of the export, and fails on the first other one. The usual cause "
    "is a size that became a Python number while the model was traced.",
    "flat = x.reshape(len(x), 32)  # len gives a number, which the trace keeps",
    "Take sizes from the tensor, as in x.shape[0], and export again. Or declare the axis with its one size.",
    find_fixed_axes};

}  // namespace opscope
