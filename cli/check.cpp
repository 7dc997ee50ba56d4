#include "app/configured_check.h"
#include "base/text.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "formats/baseline.h"
#include "reports/findings.h"

namespace opscope {
namespace {

std::string report(const Arguments& arguments, const std::vector<CheckedFile>& files) {
    const std::string format = arguments.text("--format");
    if (format == "text") {
        const TextStyle style{use_colour(), arguments.has("--verbose")};
        return join(files, "", [&](const CheckedFile& file) { return findings_text(file, style); });
    }
    return format == "json"       ? findings_json(files)
           : format == "markdown" ? findings_markdown(files)
           : format == "sarif"    ? findings_sarif(files, version())
                                  : findings_github(files);
}

void write_baseline(const std::string& path, const std::vector<CheckedFile>& files) {
    Baseline baseline(path);
    for (const CheckedFile& file : files) {
        baseline.record(file.model->file, file.verdict.findings);
    }
    baseline.save();
    print_note(printable(path) + " now accepts " + plural(std::ssize(all_findings(files)), "finding") +
               " of these graphs");
}

int check_files(const Arguments& arguments) {
    const bool records = arguments.has("--write-baseline");
    std::vector<CheckedFile> files;
    int exit_code = 0;
    for (const std::string& path : arguments.list("FILE")) {
        // One unreadable file must not hide the findings of the others.
        try {
            const auto model = std::make_shared<const Model>(load_graph(arguments, path));
            Config config = settings_for(arguments, *model);
            config.baseline = records ? "" : config.baseline;
            const auto profile = stored_profile(arguments, "--profile", *model);
            files.push_back({model, configured_check(config, *model, profile.get())});
            exit_code =
                std::max(exit_code, fails(arguments, config, files.back().verdict.findings) && !records ? 1 : 0);
        } catch (const InputError& error) {
            print_error(error.what());
            exit_code = 2;
        }
    }
    if (records && exit_code == 0) {
        write_baseline(arguments.text("--write-baseline"), files);
    } else if (!records && !files.empty()) {
        print_result(report(arguments, files));
    }
    return exit_code;
}

}  // namespace

Command check_command() {
    Option files = file_argument();
    files.kind = OptionKind::List;
    return Command{"check",
                   "Find where float64 enters and where work falls back to the host",
                   {files,
                    fail_on_option(),
                    {"-v,--verbose", OptionKind::Flag, "Show every finding with what feeds it, and the op counts"},
                    format_option({"text", "json", "markdown", "sarif", "github"}),
                    {"--profile", OptionKind::Text, "Also report the fallbacks that this profile shows", "PATH"},
                    {"--write-baseline", OptionKind::Text, "Accept the present findings, in this file", "PATH"}},
                   check_files}
        .add(check_options())
        .add(limit_options());
}

}  // namespace opscope
