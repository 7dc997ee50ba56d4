#include "analysis/repairs/cast_around.h"

#include <fmt/core.h>

#include "analysis/repairs/parts.h"
#include "analysis/targets/prediction.h"
#include "dialects/retyping.h"

namespace opscope {
namespace {

/// Whether its results are among its operands, or are no numbers of their type.
bool only_selects(const OpDefinition& definition, const onnx::StandIn& stand_in) {
    return definition.has(Trait::Exact) || definition.has(Trait::Picks) || definition.kind == OpKind::Shape ||
           stand_in.outputs.empty();
}

std::string risk_of(const OpDefinition& definition, const onnx::StandIn& stand_in) {
    const std::string_view from = dtype_name(stand_in.from);
    const std::string_view to = dtype_name(stand_in.to);
    if (!holds_exactly(stand_in.to, stand_in.from)) {
        return fmt::format("{} does not hold every {}", to, from);
    }
    if (!is_float(stand_in.from) && is_float(stand_in.to) && !only_selects(definition, stand_in)) {
        return fmt::format("{} rounds where {} wraps or cuts", to, from);
    }
    return "";
}

}  // namespace

Repair cast_around(const RuleContext& context, Flow::SiteId site) {
    const Flow& flow = context.flow;
    const Node& node = flow.node(site);
    const OpDefinition& definition = flow.definition(site);
    const std::optional<onnx::StandIn> stand_in =
        context.prediction ? context.prediction->stand_in(site) : std::nullopt;
    if (!stand_in) {
        return no_repair("casts to another element type would not give it a kernel");
    }
    if (retyping_of(context.model).is_bound_to_type(definition, node, stand_in->from)) {
        return no_repair("it would compute something else in another element type");
    }
    Patch patch{.is_exact = holds_exactly(stand_in->to, stand_in->from) && only_selects(definition, *stand_in)};
    for (const std::uint32_t position : stand_in->inputs) {
        patch.read_in[{place_of_node(flow, site), position}] = stand_in->to;
    }
    for (const std::uint32_t position : stand_in->outputs) {
        patch.made_in[place_of_value(flow, flow.slot(site, node.outputs[position]))] = stand_in->to;
    }
    return repair_by(RepairKind::CastAround, fmt::format("compute it in {}, between casts", dtype_name(stand_in->to)),
                     std::move(patch), risk_of(definition, *stand_in));
}

}  // namespace opscope
