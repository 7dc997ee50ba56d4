#include <map>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/shapes/solver.h"

namespace opscope {
namespace {

struct Misfit {
    std::string why;
    std::vector<std::string> input_types;  ///< empty where an input is left out
};

std::map<NodePath, Misfit> misfits_of(const Model& model) {
    std::map<NodePath, Misfit> found;
    dialects::Solver solver(model);
    solver.on_node = [&](const NodeRef& at, const dialects::Inference& node, const std::vector<dialects::Fact>&) {
        if (node.mismatch.empty()) {
            return;
        }
        Misfit& mismatch = found[at.path()];
        mismatch.why = node.mismatch;
        for (std::size_t input = 0; input < node.input_count(); ++input) {
            mismatch.input_types.push_back(node.has(input) ? to_string(type_of(node.fact(input))) : "");
        }
    };
    solver.solve();
    return found;
}

std::string describe_inputs(const Flow& flow, Flow::SiteId site, const Misfit& mismatch) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> inputs;
    for (std::size_t input = 0; input < mismatch.input_types.size() && inputs.size() < kMostNamed; ++input) {
        if (!mismatch.input_types[input].empty()) {
            const Flow::SlotId slot = flow.slot(site, flow.node(site).inputs[input]);
            inputs.push_back(describe_value(flow, slot) + " " + printable(mismatch.input_types[input]));
        }
    }
    return join(inputs, " and ");
}

std::vector<Finding> find_shape_mismatches(const RuleContext& context) {
    if (is_text_dump(context.model)) {
        return {};  // it leaves out the attributes that shapes depend on
    }
    const Flow& flow = context.flow;
    const std::map<NodePath, Misfit> mismatches = misfits_of(context.model);
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; !mismatches.empty() && site < flow.sites().size(); ++site) {
        const auto found = mismatches.find(flow.path(site));
        if (found == mismatches.end()) {
            continue;
        }
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.severity = Severity::Error;
        finding.message = fmt::format("{} cannot take {}: {}", describe_node(flow, site),
                                      describe_inputs(flow, site, found->second), printable(found->second.why));
        finding.hint = "no input can make this node run; correct the size of the weight or the input that differs";
        finding.fingerprint = describe_node(flow, site);
    }
    return findings;
}

}  // namespace

const Rule kShapeMismatch{
    "shape-mismatch",
    Severity::Error,
    "The shapes of a node's inputs cannot fit, whatever the open sizes are.",
    "The node fails in every run that reaches it, and a runtime may refuse to load the model. The usual cause is a "
    "weight or an input size that was changed after the export.",
    "y = x @ w  # x has 8 columns, and w has 7 rows",
    "Correct the size that differs, and save the model again.",
    find_shape_mismatches};

}  // namespace opscope
