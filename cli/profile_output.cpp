#include "cli/profile_output.h"

#include "base/output_file.h"
#include "cli/common.h"
#include "reports/profile.h"

namespace opscope {

std::vector<Option> profile_output_options() {
    return {format_option(),
            {"--top", OptionKind::Integer, "Rows in each table, and half those of the tree; 0 shows all", "N", "10"},
            {"--trace", OptionKind::Output, "Write one call as a Chrome trace, for Perfetto", "PATH"}};
}

void show_profile(const Arguments& arguments, const Model& model, const Profile& profile) {
    show_profile(arguments, model, profile, [&](std::size_t rows) {
        return wants_json(arguments) ? profile_report_json(model, profile) : profile_text(model, profile, rows);
    });
}

void show_profile(const Arguments& arguments, const Model& model, const Profile& profile,
                  const std::function<std::string(std::size_t)>& report) {
    if (arguments.has("--trace")) {
        write_file(arguments.text("--trace"), chrome_trace(model, profile));
    }
    if (!arguments.has_piped_output()) {
        const auto rows = static_cast<std::size_t>(arguments.integer("--top").value_or(0));
        print_result(report(rows));
    }
}

}  // namespace opscope
