#include "cli/check_settings.h"

#include <algorithm>
#include <filesystem>

#include "analysis/check.h"
#include "exec/predict.h"
#include "formats/baseline.h"
#include "formats/input_file.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opscope {

std::vector<Option> check_options() {
    return {
        {.names = "--target",
         .help = "Predict which nodes would fall back to the host there",
         .choices = target_names()},
        {.names = "--fail-on",
         .help = "The least severity that gives exit code 1 (default: warning)",
         .choices = fail_on_names()},
        {"--config", OptionKind::Text, "Settings to use in place of the nearest .opscope.yaml", "PATH"},
        {"--no-config", OptionKind::Flag, "Use no .opscope.yaml"},
        {"--baseline", OptionKind::Text, "Leave out the findings that this file accepts", "PATH"},
        {"--kernel-table", OptionKind::Text, "The kernels of another release, for onnxruntime-cuda", "PATH"},
    };
}

CheckSettings::CheckSettings(const Arguments& arguments, const std::string& graph_path) : graph_path_(graph_path) {
    if (!arguments.has("--no-config")) {
        config_ = arguments.has("--config") ? read_config(arguments.text("--config")) : find_config(graph_path);
    }
    for (const auto& [flag, setting] : {std::pair("--target", &config_.target),
                                        {"--fail-on", &config_.fail_on},
                                        {"--baseline", &config_.baseline},
                                        {"--kernel-table", &config_.kernel_table}}) {
        *setting = arguments.has(flag) ? arguments.text(flag) : *setting;
    }
}

Verdict CheckSettings::check(const Model& model, const Profile* profile, bool with_baseline) const {
    CheckOptions options{config_.target, profile, {}, predict_fallbacks(model, config_.target)};
    if (!config_.kernel_table.empty()) {
        options.kernel_table = decode_text(read_file(config_.kernel_table)).view;
    }
    Policy policy = config_.policy;
    if (with_baseline && !config_.baseline.empty()) {
        if (std::error_code ignored; !std::filesystem::exists(config_.baseline, ignored)) {
            throw InputError(printable(config_.baseline) +
                             ": there is no such baseline; `check --write-baseline` makes one");
        }
        policy.baseline = Baseline(config_.baseline).fingerprints(graph_path_);
    }
    return apply_policy(policy, model, opscope::check(model, options));
}

bool CheckSettings::fails(const std::vector<Finding>& findings) const {
    const auto least = parse_severity(config_.fail_on.empty() ? "warning" : config_.fail_on);
    return least && std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= *least; });
}

}  // namespace opscope
