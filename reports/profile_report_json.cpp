#include <algorithm>

#include "analysis/rates.h"
#include "formats/profile_json.h"
#include "reports/non_finite.h"
#include "reports/profile.h"
#include "reports/profile_view.h"
#include "reports/variables.h"

namespace opscope {
namespace {

Json profile_report_document(const Model& model, const Profile& profile) {
    const ProfileView view(model, profile, 0);
    const auto calls = static_cast<double>(std::max<std::int64_t>(profile.calls, 1));
    const auto number_or_null = [](std::optional<double> number) { return number ? Json(*number) : Json(); };
    Json document = profile_document(profile);
    Json& nodes = document["nodes"];
    for (std::size_t index = 0; index < profile.nodes.size(); ++index) {
        const NodeProfile& node = profile.nodes[index];
        const std::optional<NodeRef> at = find_node(model, node.node);
        const Rates rates = rates_of(view.costs, node);
        nodes[index].update({{"name", at && !at->node().name.empty() ? Json(at->node().name) : Json()},
                             {"scope", view.outline.path_of(node.node)},
                             {"own_seconds", view.shares.own(node.node) * calls},
                             {"flops", number_or_null(rates.flops)},
                             {"bytes_per_second", number_or_null(rates.bytes_per_second)}});
    }
    Json scopes = Json::array();
    for (PartId id = 1; id < view.outline.parts().size(); ++id) {
        scopes.push_back({{"path", view.outline[id].path},
                          {"nodes", view.outline[id].nodes},
                          {"seconds", view.total_seconds[id] * calls},
                          {"own_seconds", view.own_seconds[id] * calls}});
    }
    document["between_seconds"] = view.shares.between() * calls;
    document["scopes"] = std::move(scopes);
    if (model.statistical) {
        document["variables"] = variable_times_json(view);
    }
    return document;
}

}  // namespace

std::string profile_report_json(const Model& model, const Profile& profile) {
    return profile_document_text(profile_report_document(model, profile));
}

std::string traced_profile_json(const Model& model, const Profile& profile, const std::optional<NonFinite>& trace) {
    Json document = profile_report_document(model, profile);
    document["non_finite"] = trace ? non_finite_json(model, *trace) : Json();
    return profile_document_text(document);
}

}  // namespace opscope
