#include "cli/git.h"

#include <QProcess>
#include <filesystem>

#include "graph/error.h"
#include "graph/text.h"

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
        throw InputError("--base needs git, which could not be started");
    }
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
        const std::string said = process.readAllStandardError().toStdString();
        throw InputError(failure + (said.empty() ? "" : ": " + printable(trim(said))));
    }
    return process.readAllStandardOutput().toStdString();
}

}  // namespace

std::optional<std::string> file_at_revision(const std::string& path, const std::string& revision) {
    namespace fs = std::filesystem;
    const fs::path file = fs::absolute(path).lexically_normal();
    fs::path folder = file.parent_path();
    while (!fs::is_directory(folder)) {  // the file's folder may have been deleted with it
        folder = folder.parent_path();
    }
    const std::string name = "./" + file.lexically_relative(folder).string();
    const std::string failure = printable(path) + ": git cannot read it at the revision " + quoted(revision);
    const std::string commit(
        trim(git(folder, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}, failure)));
    if (git(folder, {"--literal-pathspecs", "ls-tree", commit, "--", name}, failure).empty()) {
        return std::nullopt;
    }
    return git(folder, {"cat-file", "--filters", commit + ":" + name}, failure);
}

}  // namespace opscope
