#pragma once

#include <optional>
#include <string>

namespace opscope {

/// The file as it is in a revision of the repository that holds it, after the filters of a checkout, such as
/// Git LFS. Absent when that revision lacks the file. Throws InputError.
std::optional<std::string> file_at_revision(const std::string& path, const std::string& revision);

/// The same for the version that the next commit would hold.
std::optional<std::string> staged_file(const std::string& path);

}  // namespace opscope
