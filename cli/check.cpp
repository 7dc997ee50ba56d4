#include <algorithm>

#include "app/checker.h"
#include "app/profiling.h"
#include "base/file_ledger.h"
#include "base/text.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "formats/baseline.h"

namespace opscope {
namespace {

struct CheckedFiles {
    std::vector<CheckedFile> files;
    bool has_failing = false;
    bool has_unreadable = false;
};

void check_file(const Arguments& arguments, const std::string& path, CheckedFiles& checked) {
    const auto model = std::make_shared<const Model>(load_graph(arguments, path));
    ConfigChoice choice = config_choice(arguments);
    choice.fail_on = arguments.text("--fail-on");
    choice.scans_weights = arguments.has("--weights");
    Config config = config_for(*model, choice);
    if (arguments.has("--write-baseline")) {
        config.baseline.clear();
    }
    const Checker checker(std::move(config));
    Verdict verdict = checker.check(*model, stored_profile(*model, arguments.text("--profile")).get());
    checked.has_failing |= checker.fails(verdict.findings);
    checked.files.push_back({model, std::move(verdict)});
}

/// One unreadable file must not hide the findings of the others.
CheckedFiles check_files(const Arguments& arguments) {
    CheckedFiles checked;
    for (const std::string& path : arguments.list("FILE")) {
        try {
            check_file(arguments, path, checked);
        } catch (const InputError& error) {
            if (arguments.has("--skip-data") && dynamic_cast<const NoGraphError*>(&error) != nullptr) {
                print_passed_over(path);
                continue;
            }
            print_error(error.what());
            checked.has_unreadable = true;
        }
    }
    return checked;
}

int write_baseline(const Arguments& arguments) {
    const std::string path = arguments.text("--write-baseline");
    std::ranges::for_each(arguments.list("FILE"), note_input);
    Baseline baseline = Baseline::to_update(path);
    const CheckedFiles checked = check_files(arguments);
    if (checked.has_unreadable) {
        return 2;
    }
    std::int64_t count = 0;
    for (const CheckedFile& file : checked.files) {
        baseline.record(file.model->file, file.verdict.findings);
        count += std::ssize(file.verdict.findings);
    }
    baseline.save();
    print_note(printable(path) + " now accepts " + plural(count, "finding") + " of these graphs");
    return 0;
}

int report_findings(const Arguments& arguments) {
    const CheckedFiles checked = check_files(arguments);
    if (!checked.files.empty()) {
        print_result(report_format(arguments.text("--format")).findings(checked.files, report_options(arguments)));
    }
    if (checked.has_unreadable) {
        return 2;
    }
    return checked.has_failing ? 1 : 0;
}

int check_graphs(const Arguments& arguments) {
    return arguments.has("--write-baseline") ? write_baseline(arguments) : report_findings(arguments);
}

}  // namespace

Command check_command() {
    Option files = file_argument();
    files.kind = OptionKind::List;
    return Command{"check",
                   "Find where float64 enters and where work falls back to the host",
                   {files,
                    fail_on_option(),
                    {"-v,--verbose", OptionKind::Flag,
                     "Show every finding with all its nodes and what feeds it, and the op counts"},
                    format_option(report_format_names()),
                    {"--profile", OptionKind::Text,
                     "Also report the fallbacks that this profile shows, and rank by its times", "PATH"},
                    {"--weights", OptionKind::Flag, "Scan the large weights for NaN and infinity too"},
                    {"--write-baseline", OptionKind::Output, "Accept the present findings, in this file", "PATH"},
                    {"--skip-data", OptionKind::Flag, "Pass over pickles that hold other data and no graph"}},
                   check_graphs}
        .add(check_options())
        .add(limit_options());
}

}  // namespace opscope
