#include "app/config.h"

#include <algorithm>
#include <filesystem>

#include "analysis/rules/rule.h"
#include "app/targets.h"
#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "formats/decode_text.h"
#include "formats/yaml/document.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using yaml::Item;

template <class Names>
std::string one_of(const Item& item, const Names& names) {
    const std::vector<std::string_view> choices(names.begin(), names.end());
    if (std::ranges::count(choices, item.text()) == 0) {
        const std::string hint = suggestion(item.text(), choices);
        item.fail(quoted(item.text()) + " is not one of " + join(choices, ", ") + hint);
    }
    return item.text();
}

Suppression read_suppression(const Item& item) {
    item.allow_keys({"rule", "op", "name", "source", "file", "reason"});
    Suppression suppression{item.text_of("rule"),   item.text_of("op"),   item.text_of("name"),
                            item.text_of("source"), item.text_of("file"), item.text_of("reason")};
    if (trim(suppression.reason).empty()) {
        item.fail("a suppression needs a `reason`");
    }
    if (item.entries().size() < 2) {
        item.fail("a suppression needs at least one of rule, op, name, source and file");
    }
    if (!suppression.rule.empty() && suppression.rule.find_first_of("*?") == std::string::npos) {
        one_of(item.at("rule"), rule_names());
    }
    return suppression;
}

Config read_settings(const Item& root, const fs::path& folder) {
    root.allow_keys({"target", "kernel_table", "float64", "fail_on", "rules", "suppress", "baseline", "weights"});
    const auto choice = [&](std::string_view key, const std::vector<std::string>& names) {
        return root.find(key) != nullptr ? one_of(root.at(key), names) : "";
    };
    const auto path = [&](std::string_view key) {
        return root.find(key) != nullptr ? (folder / root.text_of(key)).string() : "";
    };
    Config config{choice("target", target_names()), path("kernel_table"), choice("fail_on", fail_on_names()),
                  path("baseline")};
    config.scans_weights = root.find("weights") != nullptr && root.at("weights").flag();
    if (choice("float64", {"intended", "unwanted"}) == "intended") {
        config.policy.severities = {{std::string(kFloat64Source.name), {}},
                                    {std::string(kFloat64Accumulator.name), {}}};
    }
    for (const auto& [rule, severity] : root.entries_of("rules")) {
        config.policy.severities[one_of(rule, rule_names())] =
            parse_severity(one_of(severity, std::vector{"off", "note", "warning", "error"}));
    }
    for (const Item* suppression : root.items_of("suppress")) {
        config.policy.suppressions.push_back(read_suppression(*suppression));
    }
    return config;
}

/// A target that is only for ONNX is dropped for another family, so that one project may hold both.
Config read_config(const std::string& path, Family family) {
    const Bytes text = decode_text(map_file(path));
    try {
        UnpackBudget budget(Limits{});
        Config config = read_settings(yaml::Document(text.view, budget).root(), fs::path(path).parent_path());
        const Target* target = find_target(config.target);
        if (target != nullptr && target->family.value_or(family) != family) {
            config.target.clear();
        }
        return config;
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

/// Empty if there is none.
std::string settings_file(const Model& model, const ConfigChoice& choice) {
    if (choice.ignores_files) {
        return "";
    }
    if (!choice.file.empty()) {
        return choice.file;
    }
    const auto folder = folder_above(model.file, ".opscope.yaml");
    return folder ? (fs::path(*folder) / ".opscope.yaml").string() : "";
}

void override_with(const std::string& chosen, std::string& setting) {
    if (!chosen.empty()) {
        setting = chosen;
    }
}

}  // namespace

const std::vector<std::string>& fail_on_names() {
    static const std::vector<std::string> kNames{"note", "warning", "error", "never"};
    return kNames;
}

Config config_for(const Model& model, const ConfigChoice& choice) {
    const std::string file = settings_file(model, choice);
    Config config = file.empty() ? Config() : read_config(file, model.family);
    override_with(choice.target, config.target);
    override_with(choice.kernel_table, config.kernel_table);
    override_with(choice.fail_on, config.fail_on);
    override_with(choice.baseline, config.baseline);
    config.scans_weights |= choice.scans_weights;
    return config;
}

}  // namespace opscope
