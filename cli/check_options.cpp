#include "cli/check_options.h"

#include <algorithm>

namespace opscope {

std::vector<Option> check_options() {
    return {
        {.names = "--target",
         .help = "Predict which nodes would fall back to the host there",
         .choices = target_names()},
        {"--config", OptionKind::Text, "Settings to use in place of the nearest .opscope.yaml", "PATH"},
        {"--no-config", OptionKind::Flag, "Use no .opscope.yaml"},
        {"--baseline", OptionKind::Text, "Leave out the findings that this file accepts", "PATH"},
        {"--kernel-table", OptionKind::Text, "The kernels of another release, for onnxruntime-cuda", "PATH"},
    };
}

Option fail_on_option() {
    return {.names = "--fail-on",
            .help = "The least severity that gives exit code 1 (default: warning)",
            .choices = fail_on_names()};
}

Config settings_for(const Arguments& arguments, const Model& model) {
    Config config = arguments.has("--no-config") ? Config()
                    : arguments.has("--config")  ? read_config(arguments.text("--config"), model.family)
                                                 : find_config(model);
    for (const auto& [flag, setting] : {std::pair("--target", &config.target),
                                        {"--baseline", &config.baseline},
                                        {"--kernel-table", &config.kernel_table}}) {
        *setting = arguments.has(flag) ? arguments.text(flag) : *setting;
    }
    return config;
}

bool fails(const Arguments& arguments, const Config& config, const std::vector<Finding>& findings) {
    const std::string chosen = arguments.has("--fail-on") ? arguments.text("--fail-on") : config.fail_on;
    const auto least = parse_severity(chosen.empty() ? "warning" : chosen);
    return least && std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= *least; });
}

}  // namespace opscope
