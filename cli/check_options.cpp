#include "cli/check_options.h"

#include "app/targets.h"
#include "app/version.h"
#include "base/terminal.h"

namespace opscope {

std::vector<Option> check_options() {
    return {
        {.names = "--target",
         .help = "Predict which nodes would fall back to the host there",
         .choices = target_names()},
        {"--config", OptionKind::Text, "Settings to use in place of the nearest .opscope.yaml", "PATH"},
        {"--no-config", OptionKind::Flag, "Use no .opscope.yaml"},
        {"--baseline", OptionKind::Text, "Leave out the findings that this file accepts", "PATH"},
        {"--kernel-table", OptionKind::Text,
         "The kernels of another release of ONNX Runtime, from `opscope kernel-table`", "PATH"},
    };
}

Option fail_on_option() {
    return {.names = "--fail-on",
            .help = "The least severity that gives exit code 1 (default: warning)",
            .choices = fail_on_names()};
}

ConfigChoice config_choice(const Arguments& arguments) {
    return {.file = arguments.text("--config"),
            .ignores_files = arguments.has("--no-config"),
            .target = arguments.text("--target"),
            .kernel_table = arguments.text("--kernel-table"),
            .baseline = arguments.text("--baseline")};
}

ReportOptions report_options(const Arguments& arguments) {
    return {{use_colour(), arguments.has("--verbose")}, version()};
}

}  // namespace opscope
