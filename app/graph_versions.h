#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "formats/load.h"

// The two graphs of a review, from files or from git. Every function throws InputError.
namespace opscope {

struct GraphVersion {
    std::string name;
    std::optional<Bytes> bytes;            ///< absent where the file was added or deleted
    std::shared_ptr<const FileTree> tree;  ///< holds the files that the graph names; null for the disk
};

/// The file at `path`, under another name if need be. /dev/null is a file that was added or deleted.
GraphVersion version_in_file(const std::string& path, const std::string& name);
GraphVersion version_at_revision(const std::string& path, const std::string& revision);
GraphVersion staged_version(const std::string& path);
/// From what git tells a diff driver about one side: the name, a file with the content, and the blob's hash.
GraphVersion version_from_driver(const std::string& name, const std::string& file, const std::string& blob);

/// A version without bytes becomes an empty graph. With `allows_other_data`, so does a pickle that holds no graph.
/// Absent if that leaves no graph on either side.
std::optional<std::array<Model, 2>> load_versions(const std::array<GraphVersion, 2>& versions,
                                                  const LoadOptions& options, bool allows_other_data);

}  // namespace opscope
