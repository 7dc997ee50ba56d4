#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/file_tree.h"

namespace opscope {

/// The files of a git repository as they are in one revision, after the filters of a checkout, such as Git LFS.
/// Links lead where they led then. What git does not track behind a link, as in a download cache, is read from the
/// disk. Every function throws InputError.
class GitTree : public FileTree {
public:
    /// `file` chooses the repository, and stands in messages.
    static GitTree at_revision(const std::string& file, const std::string& revision);
    /// What the next commit would hold.
    static GitTree staged(const std::string& file);
    /// A revision in which `file` is the blob with this hash: HEAD, the staged one, or else the latest.
    static std::optional<GitTree> holding(const std::string& file, const std::string& blob);

    std::string real_path(const std::string& path) const override;
    std::optional<Bytes> read(const std::string& path) const override;

private:
    struct Entry {
        std::string blob;
        bool is_link = false;
    };

    GitTree(const std::string& file, std::string failure);

    std::string git(const std::vector<std::string>& words) const;
    void list_files(const std::vector<std::string>& command);
    const Entry* find(const std::filesystem::path& path) const;
    bool has_folder(const std::filesystem::path& path) const;
    bool has_blob(const std::string& file, const std::string& blob) const;
    bool is_beyond_git(const std::filesystem::path& named, const std::filesystem::path& real) const;
    std::optional<std::filesystem::path> link_target(const std::filesystem::path& path) const;

    std::string failure_;
    std::filesystem::path root_;
    std::string commit_;                    ///< empty for the staged files
    std::map<std::string, Entry> entries_;  ///< by absolute path
};

}  // namespace opscope
