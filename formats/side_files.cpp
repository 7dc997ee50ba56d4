#include "formats/side_files.h"

#include <filesystem>

#include "base/file_ledger.h"
#include "base/input_file.h"

namespace opscope {

namespace fs = std::filesystem;

std::string SideFiles::path_of(const std::string& name) const {
    return fs::path(graph_path_).parent_path() / name;
}

bool SideFiles::allows(const std::string& name) const {
    return !name.empty() && name.find('\0') == std::string::npos && lies_inside(path_of(name));
}

std::optional<Bytes> SideFiles::read(const std::string& name, std::int64_t map_from) {
    if (!allows(name)) {
        return std::nullopt;
    }
    const std::string beside_target = fs::path(real_path(graph_path_)).parent_path() / name;
    for (const std::string& path : {path_of(name), beside_target}) {
        if (!lies_inside(path)) {
            continue;
        }
        if (std::optional<Bytes> bytes = read_path(path, map_from)) {
            return bytes;
        }
    }
    return std::nullopt;
}

/// Empty if it cannot be told.
std::string SideFiles::real_path(const std::string& path) const {
    if (tree_ != nullptr) {
        return tree_->real_path(path);
    }
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool SideFiles::lies_inside(const std::string& path) const {
    const fs::path file = real_path(path);
    std::error_code ignored;
    const fs::path folder = real_path(fs::absolute(graph_path_, ignored).parent_path());
    // A download cache links both files into one folder of blobs, so the folder of the graph's target counts too.
    return lies_in(file, folder) || lies_in(file, fs::path(real_path(graph_path_)).parent_path());
}

std::optional<Bytes> SideFiles::read_path(const std::string& path, std::int64_t map_from) const {
    note_input(path);  // even if it is missing, or is read from a revision
    if (tree_ != nullptr) {
        return tree_->read(path);
    }
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
        return std::nullopt;
    }
    return map_file(path, copy_files_ ? kNeverMap : map_from);
}

}  // namespace opscope
