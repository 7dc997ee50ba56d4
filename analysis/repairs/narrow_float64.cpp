#include "analysis/repairs/narrow_float64.h"

#include <algorithm>

#include "analysis/graph_editor.h"
#include "analysis/repairs/float64_hazards.h"
#include "analysis/repairs/parts.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"
#include "dialects/retyping.h"

namespace opscope {
namespace {

void keep_first(std::string& first, std::string next) {
    if (first.empty()) {
        first = std::move(next);
    }
}

}  // namespace

Float64Narrowing::Float64Narrowing(const Flow& flow) : flow_(flow), model_(flow.model()), regions_(model_) {
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        if (const Body* core = flow.node(site).body(BodyKind::Core)) {
            cores_.insert(core->graph);
        }
    }
}

const Users& Float64Narrowing::users_of(GraphId graph) {
    return users_.try_emplace(graph, model_.graphs[graph]).first->second;
}

std::set<Patch::Place> Float64Narrowing::nodes_around(const std::vector<Patch::Place>& values) {
    std::set<Patch::Place> nodes;
    for (const auto& [graph, value] : values) {
        if (const NodeIndex producer = model_.graphs[graph].values[value].producer; producer != kNone) {
            nodes.insert({graph, producer});
        }
        for (const Users::Use& use : users_of(graph).of(value)) {
            nodes.insert({graph, use.node});
        }
    }
    return nodes;
}

/// A wide integer that meets float32 would bring float64 back.
void Float64Narrowing::cast_promoting_integers(Patch::Place place, Patch& patch) const {
    const Graph& graph = model_.graphs[place.graph];
    const Node& node = graph.nodes[place.index];
    const OpDefinition& definition = definition_of(model_, graph, node);
    const bool is_arithmetic = definition.kind == OpKind::Elementwise || definition.kind == OpKind::LinearAlgebra;
    const bool gives_float = !node.outputs.empty() && is_float(graph.values[node.outputs[0]].type.dtype);
    if (!is_arithmetic || !gives_float || definition.has(Trait::Casts) || !node.bodies.empty() ||
        cores_.contains(place.graph)) {
        return;
    }
    for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
        const Type& type = graph.values[node.inputs[position]].type;
        const std::string role = definition.input_name(position);
        // The scalars of a convolution or a decomposition are sizes.
        const bool is_size = definition.kind == OpKind::LinearAlgebra && type.rank() == 0;
        const bool is_operand = role != "condition" && role != "like" && !is_size;
        if (is_operand && is_castable(type) && is_integer(type.dtype) && dtype_bits(type.dtype) >= 32) {
            patch.read_in[{place, position}] = DType::Float32;
        }
    }
}

bool Float64Narrowing::is_seen_by_callers(Patch::Place place) {
    const Value& value = model_.graphs[place.graph].values[place.index];
    if (place.graph != 0 || declared_dtype(value) != DType::Float64) {
        return false;
    }
    const bool is_declared_output = retyping_of(model_).declares_outputs && users_of(0).is_output(place.index);
    return value.kind == ValueKind::Input || value.is_overridable || is_declared_output;
}

void Float64Narrowing::keep_interface(const std::vector<Patch::Place>& values, Plan& plan) {
    Patch inside = *plan.whole;
    std::string change;
    bool has_inner_work = false;
    for (const Patch::Place& place : values) {
        const Graph& graph = model_.graphs[place.graph];
        const Value& value = graph.values[place.index];
        const Node* maker = graph.producer(place.index);
        if (!is_seen_by_callers(place)) {
            has_inner_work = has_inner_work || maker != nullptr;
            continue;
        }
        has_inner_work |= maker != nullptr && !definition_of(model_, graph, *maker).has(Trait::Casts);
        const std::string what = maker != nullptr ? "output " : "input ";
        keep_first(change, "callers would see the " + what + quoted(value_label(graph, place.index)) + " turn float32");
        if (!is_castable(value.type)) {
            keep_first(plan.risk, change);
        }
        inside.retyped.erase(place);
        if (maker != nullptr) {
            inside.made_in[place] = DType::Float32;
        }
        for (const Users::Use& use : users_of(0).of(place.index)) {
            inside.read_in[{{0, use.node}, use.position}] = DType::Float32;
        }
    }
    keep_first(plan.risk, has_inner_work ? "" : change);
    plan.inside = change.empty() ? plan.whole : std::make_shared<const Patch>(std::move(inside));
}

const Float64Narrowing::Plan& Float64Narrowing::plan_for(std::uint32_t region) {
    const auto [known, is_new] = plans_.try_emplace(region);
    Plan& plan = known->second;
    if (!is_new) {
        return plan;
    }
    const std::vector<Patch::Place>& values = regions_.values(region);
    Patch whole;
    for (const Patch::Place& place : values) {
        whole.retyped[place] = DType::Float32;
        if (const auto& data = model_.graphs[place.graph].values[place.index].data) {
            keep_first(plan.risk, float32_risk(*data));
        }
    }
    for (const Patch::Place& place : nodes_around(values)) {
        const Graph& graph = model_.graphs[place.graph];
        keep_first(plan.obstacle, float32_obstacle(model_, graph, graph.nodes[place.index]));
        keep_first(plan.risk, float32_risk(model_, graph, graph.nodes[place.index]));
        if (dialect_of(model_).promotes_integers) {
            cast_promoting_integers(place, whole);
        }
    }
    plan.whole = std::make_shared<const Patch>(std::move(whole));
    keep_interface(values, plan);
    return plan;
}

Repair Float64Narrowing::repair(const Float64Cause& cause) {
    std::set<std::uint32_t> regions;
    Patch promotions;
    for (const Flow::SiteId site : cause.reached) {
        bool gives_float64 = false;
        for (const Flow::SlotId slot : flow_.outputs(site)) {
            if (const std::uint32_t region = regions_.region_of(place_of_value(flow_, slot)); region != kNone) {
                regions.insert(region);
                gives_float64 = true;
            }
        }
        if (!gives_float64) {
            cast_promoting_integers(place_of_node(flow_, site), promotions);
        }
    }
    Repair repair{RepairKind::NarrowFloat64, "narrow it to float32"};
    if (cause.kind == CauseKind::AllInputs) {
        repair.caveat = "every float input is float64, so that may well be meant";
    }
    if (!promotions.read_in.empty()) {
        repair.unsafe.push_back(std::make_shared<const Patch>(std::move(promotions)));
        repair.safe = repair.unsafe;
    }
    for (const std::uint32_t region : regions) {
        const Plan& plan = plan_for(region);
        if (!plan.obstacle.empty()) {
            return no_repair(plan.obstacle);
        }
        keep_first(repair.caveat, plan.risk);
        repair.safe.push_back(plan.inside);
        repair.unsafe.push_back(plan.whole);
    }
    if (!repair.caveat.empty()) {
        repair.safe.clear();
    }
    return repair;
}

}  // namespace opscope
