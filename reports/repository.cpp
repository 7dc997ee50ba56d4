#include "reports/repository.h"

#include "base/input_file.h"
#include "base/text.h"

namespace opscope {

namespace fs = std::filesystem;

Repository::Repository(const std::string& graph_path)
    : root_(folder_above(graph_path, ".git").value_or(fs::current_path())),
      graph_folder_(fs::absolute(graph_path).parent_path()),
      graph_(relative(fs::absolute(graph_path))) {}

std::string Repository::relative(const fs::path& path) const {
    return path.lexically_normal().lexically_proximate(root_);
}

std::string Repository::locate(const std::string& recorded) const {
    const std::string path = replace_all(recorded, "\\", "/");
    for (std::size_t start = 0; start < path.size(); start = std::min(path.find('/', start), path.size()) + 1) {
        for (const fs::path& folder : {root_, graph_folder_}) {
            const fs::path candidate = folder / path.substr(start);
            if (std::error_code ignored;
                fs::is_regular_file(candidate, ignored) && !relative(candidate).starts_with("..")) {
                return relative(candidate);
            }
        }
    }
    const std::string plain = fs::path(path).lexically_normal();
    const bool is_elsewhere =
        plain.starts_with('/') || plain.starts_with("..") || contains(plain, ":") || plain.starts_with('<');
    return is_elsewhere ? "" : plain;
}

Repository::Place Repository::place_of(const std::optional<Frame>& source) {
    if (source && source->line > 0) {
        const std::string& recorded = source->file;
        if (!located_.contains(recorded)) {
            located_[recorded] = locate(recorded);
        }
        if (!located_[recorded].empty()) {
            return {located_[recorded], source->line};
        }
    }
    return {graph_};
}

}  // namespace opscope
