#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/outline/outline.h"
#include "dialects/source.h"
#include "graph/value_range.h"
#include "reports/findings_json.h"
#include "reports/model_fault.h"
#include "reports/non_finite.h"

namespace opscope {
namespace {

/// A path through a long loop has a node for each step.
constexpr std::size_t kHopsAtEachEnd = 500;

Json traced_node_json(const Model& model, const NodePath& path) {
    return path.empty() ? Json() : node_json(model, path);
}

Json traced_element_json(const Model& model, const TracedElement& element) {
    constexpr std::array<std::string_view, 4> kKinds{"input", "shared", "constant", "result"};
    // JSON has no numbers for NaN and the infinities.
    const Json number = std::isfinite(element.number) ? Json(element.number) : Json(number_text(element.number));
    return {{"kind", kKinds[static_cast<std::size_t>(element.kind)]},
            {"node", traced_node_json(model, element.node)},
            {"name", element.name},
            {"dtype", dtype_name(element.dtype)},
            {"shape", element.shape},
            {"index", element.index},
            {"value", number}};
}

Json traced_operands_json(const Model& model, const std::vector<TracedElement>& operands) {
    Json list = Json::array();
    for (const TracedElement& operand : operands) {
        list.push_back(traced_element_json(model, operand));
        list.back()["largest"] = operand.is_largest;
    }
    return list;
}

Json traced_condition_json(const Model& model, const TracedCondition& condition) {
    return {{"result", traced_element_json(model, condition.result)},
            {"relation", condition.relation.empty() ? Json() : Json(condition.relation)},
            {"operands", traced_operands_json(model, condition.operands)}};
}

Json traced_path_json(const Model& model, const std::vector<TracedHop>& path) {
    Json list = Json::array();
    for (std::size_t at = 0; at < path.size(); ++at) {
        if (at < kHopsAtEachEnd || path.size() - at <= kHopsAtEachEnd) {
            list.push_back(traced_element_json(model, path[at].result));
            list.back().update({{"steps", path[at].steps}, {"guessed", path[at].is_guess}});
        }
    }
    return list;
}

}  // namespace

Json non_finite_json(const Model& model, const NonFinite& trace) {
    constexpr std::array<std::string_view, 5> kCauses{"held", "chosen", "overflow", "pole", "invalid"};
    const NodePath node = blamed_node(trace);
    Json output = traced_element_json(model, trace.symptom);
    output["position"] = trace.output;
    Json found{{"node", traced_node_json(model, node)},
               {"scope", Outline(model).path_of(node)},
               {"index", trace.origin.index},
               {"message", non_finite_message(model, trace)},
               {"source", source_json(source_of(model, node))},
               {"cause", kCauses[static_cast<std::size_t>(trace.cause)]},
               {"guessed", std::ranges::any_of(trace.path, &TracedHop::is_guess)},
               {"origin", traced_element_json(model, trace.origin)},
               {"operands", traced_operands_json(model, trace.operands)},
               {"unrounded", trace.unrounded ? Json(*trace.unrounded) : Json()},
               {"condition", trace.condition ? traced_condition_json(model, *trace.condition) : Json()},
               {"output", std::move(output)},
               {"path_length", trace.path.size()},
               {"path", traced_path_json(model, trace.path)}};
    if (const std::optional<ModelFault> fault = model_fault(model, trace)) {
        found["graph_message"] = found["message"];
        found.update({{"scope", fault->variable->name},
                      {"index", fault->index},
                      {"message", fault->message},
                      {"source", source_json(fault->source)}});
    }
    return found;
}

}  // namespace opscope
