#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "graph/finding.h"

namespace opscope {

/// Where a reviewer finds a finding, relative to the repository that holds the graph.
class Repository {
public:
    struct Place {
        std::string path;
        int line = 0;  ///< 0 for the graph's file as a whole
    };

    /// Outside a git repository, the current folder stands for its root.
    explicit Repository(const std::string& graph_path);

    const std::string& graph() const { return graph_; }

    /// A trace holds the path on the machine that built the graph. The longest end of it that exists here is taken;
    /// failing that a relative path as it is, and for an absolute one the graph's file.
    Place place_of(const std::optional<Frame>& source);

private:
    std::string relative(const std::filesystem::path& path) const;
    std::string locate(const std::string& recorded) const;

    std::filesystem::path root_;
    std::filesystem::path graph_folder_;
    std::string graph_;
    std::map<std::string, std::string> located_;
};

}  // namespace opscope
