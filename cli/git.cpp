#include "cli/git.h"

#include <QProcess>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

std::string git(const std::string& folder, const std::vector<std::string>& words, const std::string& failure) {
    QStringList arguments;
    for (const std::string& word : words) {
        arguments << QString::fromStdString(word);
    }
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(folder));
    process.start("git", arguments, QIODevice::ReadOnly);
    if (!process.waitForFinished(-1)) {
        throw InputError("--base and --staged need git, which could not be started");
    }
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
        const std::string said = process.readAllStandardError().toStdString();
        throw InputError(failure + (said.empty() ? "" : ": " + printable(trim(said))));
    }
    return process.readAllStandardOutput().toStdString();
}

/// A folder to run git in, and the file's name from there. The file's own folder may have been deleted with it.
std::pair<std::string, std::string> locate(const std::string& path) {
    namespace fs = std::filesystem;
    const fs::path file = fs::absolute(path).lexically_normal();
    fs::path folder = file.parent_path();
    while (!fs::is_directory(folder)) {
        folder = folder.parent_path();
    }
    // Within a hook, git's variables hold paths that are relative to the current folder.
    const bool is_below = !file.lexically_proximate(fs::current_path()).string().starts_with("..");
    folder = is_below && std::getenv("GIT_INDEX_FILE") != nullptr ? fs::current_path() : folder;
    return {folder, "./" + file.lexically_relative(folder).string()};
}

}  // namespace

std::optional<std::string> file_at_revision(const std::string& path, const std::string& revision) {
    const auto [folder, name] = locate(path);
    const std::string failure = printable(path) + ": git cannot read it at the revision " + quoted(revision);
    if (revision == "HEAD" && git(folder, {"rev-list", "-n1", "--ignore-missing", "HEAD"}, failure).empty()) {
        return std::nullopt;  // before the first commit
    }
    const std::string commit(
        trim(git(folder, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}, failure)));
    if (git(folder, {"--literal-pathspecs", "ls-tree", commit, "--", name}, failure).empty()) {
        return std::nullopt;
    }
    return git(folder, {"cat-file", "--filters", commit + ":" + name}, failure);
}

std::optional<std::string> staged_file(const std::string& path) {
    const auto [folder, name] = locate(path);
    const std::string failure = printable(path) + ": git cannot read its staged version";
    if (git(folder, {"--literal-pathspecs", "ls-files", "--", name}, failure).empty()) {
        return std::nullopt;
    }
    return git(folder, {"cat-file", "--filters", ":" + name}, failure);
}

}  // namespace opscope
