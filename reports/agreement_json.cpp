#include <array>
#include <cmath>

#include "dialects/source.h"
#include "reports/agreement.h"
#include "reports/findings_json.h"

namespace opscope {
namespace {

/// JSON has no number for infinity.
Json error_json(double error) {
    return std::isfinite(error) ? Json(error) : Json("inf");
}

Json named_node_json(const Model& model, const NodePath& path) {
    Json node = node_json(model, path);
    node["name"] = find_node(model, path).value().node().name;
    return node;
}

Json output_error_json(const OutputError& output) {
    return {{"name", output.name},
            {"error", error_json(output.error)},
            {"absolute", error_json(output.absolute)},
            {"relative", error_json(output.relative)},
            {"cosine", output.cosine},
            {"remark", output.remark}};
}

Json partner_json(const ComparedSides& sides, const PartnerError& value) {
    Json node = named_node_json(sides.first, value.node);
    node.update({{"partner", sides.has_two_graphs() ? Json(path_text(value.partner)) : Json()},
                 {"error", error_json(value.error)},
                 {"inherited", error_json(value.inherited)},
                 {"added", error_json(value.added)}});
    return node;
}

Json divergence_json(const ComparedSides& sides, const Divergence& divergence) {
    // By DivergenceCause.
    constexpr std::array kCauses{"unknown", "overflow", "underflow", "not-finite", "saturation",
                                 "weight",  "rounding", "edit",      "amplified",  "random"};
    const Model& model = sides.model(divergence.side);
    Json node = named_node_json(model, divergence.node);
    node.update({{"side", divergence.side},
                 {"scope", Outline(model).path_of(divergence.node)},
                 {"source", source_json(source_of(model, divergence.node))},
                 {"cause", kCauses[static_cast<std::size_t>(divergence.cause)]},
                 {"reason", divergence.reason},
                 {"sudden", divergence.is_sudden},
                 {"step", divergence.step ? Json(*divergence.step) : Json()},
                 {"unpaired", divergence.unpaired},
                 {"seen_at", partner_json(sides, divergence.seen_at)}});
    return node;
}

}  // namespace

Json agreement_document(const ComparedSides& sides) {
    const Agreement& agreement = sides.agreement;
    Json document{{"schema", 1},
                  {"sides", sides.names},
                  {"verdict", agreement_verdict(sides)},
                  {"agree", agreement.agrees()},
                  {"tolerance", agreement.tolerance}};
    for (const char* key : {"outputs", "seconds", "peak_bytes", "first_divergence", "layers", "values"}) {
        document[key] = Json::array();
    }
    for (const OutputError& output : agreement.outputs) {
        document["outputs"].push_back(output_error_json(output));
    }
    for (const std::optional<SideCost>& cost : agreement.costs) {
        document["seconds"].push_back(cost ? Json(cost->seconds) : Json());
        document["peak_bytes"].push_back(cost ? Json(cost->peak_bytes) : Json());
    }
    const std::optional<Divergence>& divergence = agreement.first_divergence;
    document["first_divergence"] = divergence ? divergence_json(sides, *divergence) : Json();
    const Outline outline(sides.first);
    for (const auto& [part, last, steepest] : errors_by_layer(outline, agreement)) {
        document["layers"].push_back({{"path", outline[part].path},
                                      {"error", error_json(last->error)},
                                      {"adds_most", partner_json(sides, *steepest)}});
    }
    for (const PartnerError& value : agreement.partners) {
        document["values"].push_back(partner_json(sides, value));
    }
    document["notes"] = agreement.notes;
    return document;
}

std::string agreement_json(const ComparedSides& sides) {
    return json_text(agreement_document(sides));
}

}  // namespace opscope
