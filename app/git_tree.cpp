#include "app/git_tree.h"

#include <algorithm>
#include <deque>

#include "base/environment.h"
#include "base/error.h"
#include "base/input_file.h"
#include "base/process.h"
#include "base/text.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// As many as Linux follows.
constexpr int kMostLinks = 40;

ProcessResult run_git(const fs::path& folder, const std::vector<std::string>& words) {
    std::vector<std::string> command{"git", "--literal-pathspecs", "-C", folder};
    command.insert(command.end(), words.begin(), words.end());
    return run_process(command);
}

/// The file's own folder may have been deleted with it.
fs::path folder_for_git(const fs::path& file) {
    // Within a hook, git's variables hold paths that are relative to the current folder.
    if (environment_variable("GIT_INDEX_FILE") && lies_in(file, fs::current_path())) {
        return fs::current_path();
    }
    fs::path folder = file.parent_path();
    while (!fs::is_directory(folder)) {
        folder = folder.parent_path();
    }
    return folder;
}

bool is_tracked(const fs::path& folder, const fs::path& file) {
    return run_git(folder, {"ls-files", "--error-unmatch", "--", file}).exit_code == 0;
}

/// A link that git does not track stands for its target, which may be in another repository.
fs::path folder_in_repository(const std::string& path) {
    const fs::path file = fs::absolute(path);
    fs::path folder = folder_for_git(file);
    if (std::error_code ignored;
        fs::is_symlink(file, ignored) && fs::exists(file, ignored) && !is_tracked(folder, file)) {
        return folder_for_git(fs::canonical(file));
    }
    return folder;
}

}  // namespace

GitTree::GitTree(const std::string& file, std::string failure)
    : failure_(printable(file) + ": " + std::move(failure)), root_(folder_in_repository(file)) {
    const std::string line = git({"rev-parse", "--show-toplevel"});
    root_ = line.substr(0, line.rfind('\n'));
}

GitTree GitTree::at_revision(const std::string& file, const std::string& revision) {
    GitTree tree(file, "git cannot read it at the revision " + quoted(revision));
    if (revision == "HEAD" && tree.git({"rev-list", "-n1", "--ignore-missing", "HEAD"}).empty()) {
        return tree;  // before the first commit
    }
    tree.commit_ = trim(tree.git({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}));
    tree.list_files({"ls-tree", "-r", "-z", tree.commit_});
    return tree;
}

GitTree GitTree::staged(const std::string& file) {
    GitTree tree(file, "git cannot read its staged version");
    tree.list_files({"ls-files", "--stage", "-z"});
    return tree;
}

std::optional<GitTree> GitTree::holding(const std::string& file, const std::string& blob) {
    // `git diff --no-index` calls its driver for files outside any repository.
    if (run_git(folder_in_repository(file), {"cat-file", "-e", "--end-of-options", blob}).exit_code != 0) {
        return std::nullopt;
    }
    GitTree head = at_revision(file, "HEAD");
    if (head.has_blob(file, blob)) {
        return head;
    }
    if (GitTree index = staged(file); index.has_blob(file, blob)) {
        return index;
    }
    // This commit either brought the blob, or took it from one of its parents.
    const std::string commits = head.git({"log", "--all", "--reflog", "--full-history", "-m", "--no-patch", "-n1",
                                          "--format=%H %P", "--find-object=" + blob, "--", fs::absolute(file)});
    for (const std::string_view commit : split(split(commits, '\n').front(), ' ')) {
        if (commit.empty()) {
            continue;
        }
        if (GitTree tree = at_revision(file, std::string(commit)); tree.has_blob(file, blob)) {
            return tree;
        }
    }
    return std::nullopt;
}

std::string GitTree::real_path(const std::string& path) const {
    const fs::path absolute = fs::absolute(path);
    std::deque<fs::path> steps(absolute.begin(), absolute.end());
    fs::path reached;
    int links = 0;
    while (!steps.empty()) {
        const fs::path step = steps.front();
        steps.pop_front();
        if (step.empty() || step == ".") {
            continue;
        }
        const fs::path next = step == ".." ? reached.parent_path() : reached / step;
        const std::optional<fs::path> target = link_target(next);
        if (!target) {
            reached = next;
            continue;
        }
        ++links;
        if (links > kMostLinks) {
            throw InputError(failure_ + ": its links form a loop");
        }
        steps.insert(steps.begin(), target->begin(), target->end());
    }
    return reached;
}

std::optional<Bytes> GitTree::read(const std::string& path) const {
    const fs::path real = real_path(path);
    if (find(real) != nullptr) {
        const std::string name = real.lexically_relative(root_);
        return Bytes::own(git({"cat-file", "--filters", commit_ + ":./" + name}));
    }
    if (std::error_code ignored; fs::is_regular_file(real, ignored) && is_beyond_git(path, real)) {
        return map_file(real);
    }
    return std::nullopt;
}

std::string GitTree::git(const std::vector<std::string>& words) const {
    ProcessResult result = run_git(root_, words);
    if (result.exit_code == ProcessResult::kNotStarted) {
        throw InputError("--base and --staged need git, which could not be started");
    }
    if (result.exit_code != 0) {
        const std::string_view said = trim(result.errors);
        throw InputError(said.empty() ? failure_ : failure_ + ": " + printable(said));
    }
    return std::move(result.output);
}

/// A line is "MODE blob HASH\tPATH" for a commit, and "MODE HASH STAGE\tPATH" for the staged files.
void GitTree::list_files(const std::vector<std::string>& command) {
    const std::string listing = git(command);
    for (const std::string_view line : split(listing, '\0')) {
        const std::size_t tab = line.find('\t');
        if (tab == std::string_view::npos) {
            continue;
        }
        const std::vector<std::string_view> fields = split(line.substr(0, tab), ' ');
        const std::string blob(fields.at(commit_.empty() ? 1 : 2));
        entries_[root_ / line.substr(tab + 1)] = {blob, fields[0] == "120000"};
    }
}

const GitTree::Entry* GitTree::find(const fs::path& path) const {
    const auto found = entries_.find(path);
    return found == entries_.end() ? nullptr : &found->second;
}

bool GitTree::has_folder(const fs::path& path) const {
    const std::string prefix = path / "";
    const auto first = entries_.lower_bound(prefix);
    return lies_in(path, root_) && first != entries_.end() && first->first.starts_with(prefix);
}

bool GitTree::has_blob(const std::string& file, const std::string& blob) const {
    const Entry* entry = find(fs::absolute(file).lexically_normal());
    return entry != nullptr && entry->blob == blob;
}

/// A file that was merely added since the revision is not.
bool GitTree::is_beyond_git(const fs::path& named, const fs::path& real) const {
    if (!lies_in(real, root_)) {
        return true;
    }
    const fs::path absolute = fs::absolute(named);
    const Entry* entry = find(real_path(absolute.parent_path()) / absolute.filename());
    return entry != nullptr && entry->is_link && !is_tracked(root_, real);
}

/// The disk is asked only about what the revision does not know, such as the folders above the repository.
std::optional<fs::path> GitTree::link_target(const fs::path& path) const {
    if (const Entry* entry = find(path)) {
        if (!entry->is_link) {
            return std::nullopt;
        }
        return git({"cat-file", "blob", entry->blob});
    }
    if (std::error_code ignored; !has_folder(path) && fs::is_symlink(path, ignored)) {
        return fs::read_symlink(path);
    }
    return std::nullopt;
}

}  // namespace opscope
