#include "reports/findings_json.h"

#include "analysis/check.h"
#include "graph/scope.h"
#include "reports/findings.h"

namespace opscope {
namespace {

Json repair_json(const Repair& repair) {
    return repair.exists() ? Json{{"action", repair.action}, {"safe", repair.is_safe()}} : Json();
}

}  // namespace

Json node_json(const Model& model, const NodePath& path) {
    return {{"id", path_text(path)}, {"op", find_node(model, path).value().node().op}};
}

Json source_json(const Frame* frame) {
    if (frame == nullptr) {
        return nullptr;
    }
    return {{"file", frame->file}, {"line", frame->line}, {"function", frame->function}, {"text", frame->text}};
}

Json finding_json(const Model& model, const Finding& finding) {
    Json affected = Json::array();
    for (const NodePath& path : finding.affected) {
        affected.push_back(node_json(model, path));
    }
    Json node = node_json(model, finding.node);
    node["name"] = find_node(model, finding.node).value().node().name;
    return {{"rule", finding.rule},
            {"cause", finding.cause},
            {"scope", finding.scope},
            {"severity", severity_name(finding.severity)},
            {"file", model.file},
            {"message", finding.message},
            {"hint", finding.hint},
            {"node", std::move(node)},
            {"affected", std::move(affected)},
            {"source", source_json(finding.source ? &*finding.source : nullptr)},
            {"fingerprint", finding.fingerprint},
            {"repair", repair_json(finding.repair)}};
}

namespace {

Json cause_json(const Model& model, const Finding& cause) {
    return {{"cause", cause.cause},
            {"rule", cause.rule},
            {"severity", severity_name(cause.severity)},
            {"file", model.file},
            {"message", cause.message},
            {"hint", cause.hint},
            {"places", cause.scope},
            {"nodes", cause.members.size()},
            {"bytes_crossing", cause.crossing.bytes},
            {"bytes_are_guessed", cause.crossing.is_guessed},
            {"seconds", cause.seconds},
            {"repair", repair_json(cause.repair)}};
}

}  // namespace

std::string findings_json(const std::vector<CheckedFile>& files) {
    Json document{{"schema", 1}, {"findings", Json::array()}, {"causes", Json::array()}, {"files", Json::array()}};
    for (const CheckedFile& file : files) {
        for (const Finding& finding : file.verdict.findings) {
            document["findings"].push_back(finding_json(*file.model, finding));
        }
        for (const Finding& cause : file.causes()) {
            document["causes"].push_back(cause_json(*file.model, cause));
        }
        document["files"].push_back({{"file", file.model->file},
                                     {"float64_checked", has_types(*file.model)},
                                     {"transfers_checked", why_transfers_are_unseen(*file.model).empty()},
                                     {"suppressed", file.verdict.suppressed},
                                     {"in_baseline", file.verdict.in_baseline},
                                     {"unscanned_weights", file.verdict.unscanned_weights},
                                     {"notes", file.model->notes}});
    }
    return json_text(document);
}

}  // namespace opscope
