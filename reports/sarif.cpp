#include <algorithm>

#include <fmt/core.h>

#include "analysis/rules/rule.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/json.h"
#include "reports/findings.h"
#include "reports/repository.h"

namespace opscope {
namespace {

std::string uri(std::string_view path) {
    return join(path, "", [](unsigned char c) {
        const bool plain = c < 128 && (std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_');
        return plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    });
}

/// Square brackets would make a link of a name from the user's file, and braces a placeholder.
Json message(std::string text) {
    for (const auto& [special, escaped] :
         {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}}) {
        text = replace_all(text, special, escaped);
    }
    return {{"text", text}};
}

Json location(const Repository::Place& place) {
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uri(place.path)}, {"uriBaseId", "%SRCROOT%"}}},
              {"region", {{"startLine", std::max(place.line, 1)}}}}}};
}

Json rule_json(const Rule& rule) {
    return {{"id", rule.name},
            {"shortDescription", {{"text", rule.summary}}},
            {"fullDescription", {{"text", rule.why}}},
            {"help", {{"text", rule.fix}}},
            {"defaultConfiguration", {{"level", severity_name(rule.severity)}}}};
}

/// GitHub tells alerts apart by `primaryLocationLineHash` alone. Left to itself it hashes the line of the location,
/// which is the same for all findings in a binary file.
Json fingerprints(const Finding& finding, const Repository& repository) {
    const std::string own = Hash().add(repository.graph()).add(finding.fingerprint).hex();
    return {{"primaryLocationLineHash", own + ":1"}, {"opscope/v1", own}};
}

Json result_json(const Finding& finding, Repository& repository) {
    const Repository::Place place = repository.place_of(finding.source);
    Json result{{"ruleId", finding.rule},
                {"ruleIndex", std::ranges::find(all_rules(), finding.rule, &Rule::name) - all_rules().begin()},
                {"level", severity_name(finding.severity)},
                {"message", message(finding.message + ". Help: " + finding.hint + ".")},
                {"locations", Json::array({location(place)})},
                {"partialFingerprints", fingerprints(finding, repository)}};
    result["locations"][0]["logicalLocations"] = Json::array({{{"name", path_text(finding.node)}, {"kind", "node"}}});
    if (!finding.scope.empty()) {
        result["locations"][0]["logicalLocations"].push_back({{"name", finding.scope}, {"kind", "namespace"}});
    }
    if (place.line > 0) {
        result["relatedLocations"] = Json::array({location({repository.graph()})});
    }
    return result;
}

}  // namespace

std::string findings_sarif(const std::vector<CheckedFile>& files, std::string_view version) {
    Json rules = Json::array();
    for (const Rule* rule : all_rules()) {
        rules.push_back(rule_json(*rule));
    }
    Json results = Json::array();
    for (const CheckedFile& file : files) {
        Repository repository(file.model->file);
        for (const Finding& finding : file.causes()) {
            results.push_back(result_json(finding, repository));
        }
    }
    const Json run{{"tool", {{"driver", {{"name", "opscope"}, {"version", version}, {"rules", std::move(rules)}}}}},
                   {"results", std::move(results)}};
    return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", Json::array({run})}});
}

}  // namespace opscope
