#include <array>

#include "reports/agreement.h"
#include "reports/findings_json.h"
#include "reports/fix.h"

namespace opscope {
namespace {

Json unrepaired_json(const Model& model, const std::vector<Finding>& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings) {
        Json item = finding_json(model, finding);
        item["reason"] = finding.repair.caveat;
        list.push_back(std::move(item));
    }
    return list;
}

Json trial_json(const std::optional<Trial>& trial, const FixReport& report) {
    if (!trial) {
        return nullptr;
    }
    return agreement_document(report.sides(*trial));
}

}  // namespace

std::string fix_json(const FixReport& report) {
    constexpr std::array kProofNames{"unchanged", "agrees",  "restores", "exact",
                                     "skipped",   "differs", "breaks",   "cannot-run"};
    Json removed = Json::array();
    for (const Finding& finding : report.removed) {
        removed.push_back(finding_json(*report.before, finding));
    }
    Json interface = Json::array();
    for (const InterfaceChange& change : report.interface) {
        interface.push_back({{"kind", change.kind},
                             {"name", change.name},
                             {"old", dtype_name(change.before)},
                             {"new", dtype_name(change.after)}});
    }
    return json_text({{"schema", 1},
                      {"file", report.before->file},
                      {"proof", kProofNames.at(static_cast<std::size_t>(report.proof))},
                      {"written", report.written},
                      {"removed", std::move(removed)},
                      {"appeared", unrepaired_json(*report.after, report.appeared)},
                      {"left", unrepaired_json(*report.after, report.left)},
                      {"accepted", report.accepted},
                      {"interface", std::move(interface)},
                      {"comparison", trial_json(report.trial, report)},
                      {"comparison_without_cast_pairs", trial_json(report.trial_without_pairs, report)},
                      {"failure", report.failure.empty() ? Json() : Json(report.failure)},
                      {"notes", report.notes}});
}

}  // namespace opscope
