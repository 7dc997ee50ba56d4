#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

std::vector<Finding> find_host_syncs(const RuleContext& context) {
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const Scope& scope = flow.scope(site);
        const auto rule = flow.definition(site).host_wait;
        const auto wait = rule != nullptr ? rule(context.model, scope.graph(), flow.node(site)) : std::nullopt;
        if (!wait) {
            continue;
        }
        const std::string op = printable(op_title(flow.definition(site), flow.node(site)));
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.fingerprint = fmt::format("{} makes the host wait for the GPU, {}", op, wait->why);
        finding.message = finding.fingerprint + (scope.in_loop() ? ", at every step of a loop" : "");
        finding.hint = wait->hint;
        finding.weight = scope.in_loop() ? kLikelySteps : 1;
        if (const auto library = library_code_at(flow, site)) {
            finding.message += "; " + in_library(*library, finding);
            finding.hint =
                fmt::format("look for an option of that call which avoids it, or report it to {}", library->package);
        }
    }
    return findings;
}

}  // namespace

const Rule kHostSync{
    "host-sync",
    Severity::Warning,
    "The host waits for the GPU, to read a number, a condition, or a size that depends on data.",
    "The host normally runs ahead and queues work. Here it must stop until the GPU has finished all of it, and the "
    "GPU then stands idle until more is queued. Few bytes cross, so a profile shows the time at this node although "
    "the node does nothing. A line that a Python loop repeats is one cause.",
    "hidden = hidden / hidden.abs().max().item()  # also x[mask], nonzero and unique",
    "Keep the number as a tensor, and keep shapes fixed with torch.where or a mask.",
    find_host_syncs,
    /*costs_time=*/true};

}  // namespace opscope
