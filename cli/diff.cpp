#include <algorithm>
#include <filesystem>

#include "app/graph_versions.h"
#include "app/profiling.h"
#include "app/review.h"
#include "base/text.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/picture_options.h"
#include "cli/run_options.h"

namespace opscope {
namespace {

using Versions = std::array<GraphVersion, 2>;

/// The words are the path, then the file, hash and mode of each side; for a rename, also the new path and a remark.
Versions versions_from_driver(const std::vector<std::string>& words) {
    const std::string& new_name = words.size() == 9 ? words[7] : words[0];
    return {version_from_driver(words[0], words[1], words[2]), version_from_driver(new_name, words[4], words[5])};
}

Versions versions_in_git(const Arguments& arguments, const std::string& path) {
    const GraphVersion base = version_at_revision(path, arguments.has("--base") ? arguments.text("--base") : "HEAD");
    if (arguments.has("--staged")) {
        return {base, staged_version(path)};
    }
    const bool is_deleted = base.bytes && !std::filesystem::exists(path);
    return {base, version_in_file(is_deleted ? "/dev/null" : path, path)};
}

bool reads_from_git(const Arguments& arguments) {
    return arguments.has("--git") || arguments.has("--base") || arguments.has("--staged");
}

Versions read_versions(const Arguments& arguments) {
    const std::vector<std::string>& files = arguments.list("FILE");
    if (arguments.has("--git")) {
        return versions_from_driver(files);
    }
    if (files.size() != (reads_from_git(arguments) ? 1U : 2U)) {
        throw InputError("diff takes OLD and NEW, or one FILE with --base REV or --staged");
    }
    if (reads_from_git(arguments)) {
        return versions_in_git(arguments, files[0]);
    }
    const std::string& new_name = files[1] == "/dev/null" ? files[0] : files[1];
    return {version_in_file(files[0], files[0]), version_in_file(files[1], new_name)};
}

ReviewedGraph with_profile(Model model, const std::string& profile_path) {
    print_notes(model);
    std::shared_ptr<const Profile> profile = stored_profile(model, profile_path);
    return {std::make_shared<const Model>(std::move(model)), std::move(profile)};
}

/// Null for a file that was added or deleted.
std::shared_ptr<const Agreement> agreement_of(const Arguments& arguments, const Versions& versions,
                                              const Review& review) {
    if (!versions[0].bytes || !versions[1].bytes) {
        print_note("--run needs both versions of the graph, so nothing was run");
        return nullptr;
    }
    const CompareOptions options = compare_options_from(arguments, *review.old_model);
    auto agreement = std::make_shared<const Agreement>(compare_graphs(*review.old_model, *review.new_model, options));
    stop_catching_interrupts();
    std::ranges::for_each(agreement->notes, print_note);
    return agreement;
}

int review_versions(const Arguments& arguments) {
    if (arguments.has("--output")) {
        validate_picture_options(arguments, arguments.text("--output"));
    }
    // Git chooses files by name, and many a .pkl holds other data.
    const Versions versions = read_versions(arguments);
    auto models = load_versions(versions, load_options(arguments), reads_from_git(arguments));
    if (!models) {
        print_passed_over(versions[1].name);
        return 0;
    }
    const ReviewedGraph before = with_profile(std::move(models->front()), arguments.text("--old-profile"));
    const ReviewedGraph after = with_profile(std::move(models->back()), arguments.text("--new-profile"));
    const bool wants_times = arguments.has("--old-profile") || arguments.has("--new-profile");
    if (wants_times && !(before.profile && after.profile)) {
        throw InputError("comparing times needs both --old-profile and --new-profile");
    }
    ConfigChoice choice = config_choice(arguments);
    choice.fail_on = arguments.text("--fail-on");
    const Checker checker(config_for(*after.model, choice));

    Review review = review_change(before, after, checker, {arguments.has("--weights")});
    if (arguments.has("--run")) {
        review.agreement = agreement_of(arguments, versions, review);
    }
    if (arguments.has("--output")) {
        write_picture(arguments, arguments.text("--output"), review_subject(review));
    }
    if (!arguments.has_piped_output()) {
        print_result(report_format(arguments.text("--format")).review(review, report_options(arguments)));
    }
    return checker.fails(review.findings.appeared) ? 1 : 0;
}

/// Git takes any exit code but 0 for a crash, and shows no further file.
int review_for_git(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.list("FILE");
    if (words.size() == 1) {
        print_result(printable(words[0]) + ": unmerged\n");
        return 0;
    }
    if (words.size() != 7 && words.size() != 9) {
        throw InputError("--git takes the seven arguments that git gives an external diff program");
    }
    try {
        review_versions(arguments);
    } catch (const InputError& error) {
        print_error(error.what());
    } catch (const RunError& error) {
        print_error(error.what());
    }
    return 0;
}

}  // namespace

Command diff_command() {
    std::vector<Option> options_of_run = run_options();
    std::erase_if(options_of_run, [](const Option& option) { return option.key() == "--verbose"; });
    return Command{
        "diff",
        "Show what changed between two graphs, and which findings are new",
        {{.names = "FILE",
          .kind = OptionKind::List,
          .help = "OLD and NEW; one file with --base or --staged",
          .required = true},
         {"--base", OptionKind::Text, "Compare FILE with its version in this git revision", "REV"},
         {"--staged", OptionKind::Flag, "Compare FILE's staged version with HEAD, or with --base"},
         {"--git", OptionKind::Flag, "Take the arguments of git's external diff programs, and exit with 0"},
         {"-o,--output", OptionKind::Output, "Also draw the changes: .png, .svg, .pdf, .html or .dot", "PICTURE"},
         {"--weights", OptionKind::Flag, "Compare the values of weights, not only their types and shapes"},
         {"--run", OptionKind::Flag, "Run both on the same inputs, and say whether the outputs agree"},
         tolerance_option(),
         {"--old-profile", OptionKind::Text, "A profile of the old graph", "PATH"},
         {"--new-profile", OptionKind::Text, "A profile of the new graph", "PATH"},
         {"-v,--verbose", OptionKind::Flag, "Show every edit, and what feeds each new finding"},
         fail_on_option(),
         format_option(report_format_names())},
        [](const Arguments& arguments) {
            return arguments.has("--git") ? review_for_git(arguments) : review_versions(arguments);
        }}
        .add(check_options())
        .add(options_of_run)
        .add(picture_options())
        .add(limit_options());
}

}  // namespace opscope
