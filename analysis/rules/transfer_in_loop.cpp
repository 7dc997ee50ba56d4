#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/host_reasons.h"
#include "analysis/recorded_placement.h"
#include "analysis/rules/rule.h"

namespace opscope {
namespace {

Flow::SiteId loop_around(const Flow& flow, Flow::SiteId site) {
    while (flow.scope(site).body()->kind != BodyKind::Loop) {
        site = flow.sites()[site].parent;
    }
    return flow.sites()[site].parent;
}

std::vector<Finding> find_transfers_in_loops(const RuleContext& context) {
    if (context.unplaced != kNone) {
        return {};
    }
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const Node& node = flow.node(site);
        const OpDefinition& definition = flow.definition(site);
        if (!flow.scope(site).in_loop() || !definition.is_transfer() || node.outputs.empty() ||
            node.outputs[0] == kNone) {
            continue;
        }
        const Value& copy = flow.scope(site).value(node.outputs[0]);
        const std::string loop = describe_node(flow, loop_around(flow, site));
        const char* direction =
            definition.has(Trait::CopiesToHost) ? "from the GPU to the host" : "from the host to the GPU";
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.message = fmt::format("{} is copied {} at every step of {}", describe_size(copy), direction, loop);
        finding.hint = "keep the whole body on the GPU, or move the host's work out of the loop";
        finding.crossing = context.sizes.bytes(flow.slot(site, node.outputs[0]));
        finding.weight = finding.crossing.bytes * kLikelySteps;
        finding.cause = context.recorded.cause_of_copy(site);
        finding.effect = "that is paid at every step of " + loop;
        finding.fingerprint = loop + direction;
    }
    return findings;
}

}  // namespace

const Rule kTransferInLoop{
    "transfer-in-loop",
    Severity::Warning,
    "A copy between host and GPU lies inside the body of a loop.",
    "The copy and its wait are paid at every step. A step is usually small, so they can be most of the loop's time.",
    "theano.scan(lambda h: T.sort(T.dot(h, W)), outputs_info=h0, n_steps=100)",
    "Use only ops with a GPU form in the body, or apply the host's op to the whole sequence before or after the loop.",
    find_transfers_in_loops,
    /*costs_time=*/true};

}  // namespace opscope
