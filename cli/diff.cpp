#include <filesystem>

#include "app/comparison_subject.h"
#include "app/configured_check.h"
#include "base/input_file.h"
#include "base/text.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/git.h"
#include "cli/picture_options.h"
#include "reports/review.h"

namespace opscope {
namespace {

/// One side of the comparison. It has no bytes where the file was added or deleted.
struct Version {
    std::string name;
    std::optional<Bytes> bytes;
};

Version version_in(const std::string& path, const std::string& name) {
    return {name == "-" ? "standard input" : name, path == "/dev/null" ? std::nullopt : std::optional(map_file(path))};
}

std::array<Version, 2> read_versions(const Arguments& arguments) {
    const std::vector<std::string>& files = arguments.list("FILE");
    if (arguments.has("--git")) {
        // path, then file, hash and mode for each side; for a rename, also the new path and a remark.
        return {version_in(files[1], files[0]), version_in(files[4], files[files.size() == 9 ? 7 : 0])};
    }
    const bool in_git = arguments.has("--base") || arguments.has("--staged");
    if (files.size() != (in_git ? 1U : 2U)) {
        throw InputError("diff takes OLD and NEW, or one FILE with --base REV or --staged");
    }
    if (!in_git) {
        return {version_in(files[0], files[0]), version_in(files[1], files[1] == "/dev/null" ? files[0] : files[1])};
    }
    const auto stored = [&](std::optional<std::string> bytes) {
        return Version{files[0], bytes ? std::optional(Bytes::own(std::move(*bytes))) : std::nullopt};
    };
    const Version base =
        stored(file_at_revision(files[0], arguments.has("--base") ? arguments.text("--base") : "HEAD"));
    if (arguments.has("--staged")) {
        return {base, stored(staged_file(files[0]))};
    }
    return {base, version_in(base.bytes && !std::filesystem::exists(files[0]) ? "/dev/null" : files[0], files[0])};
}

std::array<std::shared_ptr<const Model>, 2> load_versions(const Arguments& arguments) {
    const std::array<Version, 2> versions = read_versions(arguments);
    std::array<Model, 2> models;
    for (std::size_t side = 0; side < 2; ++side) {
        if (!versions[side].bytes) {
            models[side] = {.file = versions[side].name, .graphs = {Graph()}};
            continue;
        }
        try {
            models[side] = load_bytes(*versions[side].bytes, versions[side].name, load_options(arguments));
        } catch (const InputError& error) {
            throw InputError((side == 0 && versions[0].name == versions[1].name ? "the old version of " : "") +
                             std::string(error.what()));
        }
        print_notes(models[side]);
    }
    for (std::size_t side = 0; side < 2; ++side) {
        if (!versions[side].bytes) {
            models[side].family = models[1 - side].family;
            models[side].cannot_run = models[1 - side].cannot_run;
        }
    }
    return {std::make_shared<const Model>(std::move(models[0])), std::make_shared<const Model>(std::move(models[1]))};
}

std::string report(const Arguments& arguments, const Review& review) {
    const std::string format = arguments.text("--format");
    const std::vector<CheckedFile> appeared{{review.new_model, {review.findings.appeared}}};
    return format == "text"       ? review_text(review, {use_colour(), arguments.has("--verbose")})
           : format == "json"     ? review_json(review)
           : format == "markdown" ? review_markdown(review)
           : format == "sarif"    ? findings_sarif(appeared, version())
                                  : findings_github(appeared);
}

int compare(const Arguments& arguments) {
    if (arguments.has("--output")) {
        validate_picture_options(arguments, arguments.text("--output"));
    }
    const auto [before, after] = load_versions(arguments);
    const Config config = settings_for(arguments, *after);
    const auto old_profile = stored_profile(arguments, "--old-profile", *before);
    const auto new_profile = stored_profile(arguments, "--new-profile", *after);
    if ((arguments.has("--old-profile") || arguments.has("--new-profile")) && !(old_profile && new_profile)) {
        throw InputError("comparing times needs both --old-profile and --new-profile");
    }

    Review review{before, after, diff(*before, *after, {arguments.has("--weights")})};
    review.findings =
        diff_findings(*before, *after, review.diff, configured_check(config, *before, old_profile.get()).findings,
                      configured_check(config, *after, new_profile.get()).findings);
    if (old_profile && new_profile) {
        review.times = diff_profiles(*before, *after, review.diff, *old_profile, *new_profile);
    }
    if (arguments.has("--output")) {
        write_picture(arguments, arguments.text("--output"),
                      comparison_subject(*before, *after, review.diff, review.findings.appeared));
    }
    if (arguments.text("--output") != "-") {
        print_result(report(arguments, review));
    }
    return fails(arguments, config, review.findings.appeared) ? 1 : 0;
}

/// Git takes any exit code but 0 for a crash, and shows no further file.
int compare_for_git(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.list("FILE");
    if (words.size() == 1) {
        print_result(printable(words[0]) + ": unmerged\n");
        return 0;
    }
    if (words.size() != 7 && words.size() != 9) {
        throw InputError("--git takes the seven arguments that git gives an external diff program");
    }
    try {
        compare(arguments);
    } catch (const InputError& error) {
        print_error(error.what());
    }
    return 0;
}

}  // namespace

Command diff_command() {
    return Command{"diff",
                   "Show what changed between two graphs, and which findings are new",
                   {{.names = "FILE",
                     .kind = OptionKind::List,
                     .help = "OLD and NEW; one file with --base or --staged",
                     .required = true},
                    {"--base", OptionKind::Text, "Compare FILE with its version in this git revision", "REV"},
                    {"--staged", OptionKind::Flag, "Compare FILE's staged version with HEAD, or with --base"},
                    {"--git", OptionKind::Flag, "Take the arguments of git's external diff programs, and exit with 0"},
                    {"-o,--output", OptionKind::Text, "Also draw the changes: .png, .svg, .pdf or .dot", "PICTURE"},
                    {"--weights", OptionKind::Flag, "Compare the values of weights, not only their types and shapes"},
                    {"--old-profile", OptionKind::Text, "A profile of the old graph", "PATH"},
                    {"--new-profile", OptionKind::Text, "A profile of the new graph", "PATH"},
                    {"-v,--verbose", OptionKind::Flag, "Show every edit, and what feeds each new finding"},
                    fail_on_option(),
                    format_option({"text", "json", "markdown", "sarif", "github"})},
                   [](const Arguments& arguments) {
                       return arguments.has("--git") ? compare_for_git(arguments) : compare(arguments);
                   }}
        .add(check_options())
        .add(picture_options())
        .add(limit_options());
}

}  // namespace opscope
