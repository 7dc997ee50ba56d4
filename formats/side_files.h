#pragma once

#include <optional>
#include <string>

#include "formats/load.h"

namespace opscope {

/// Opens the files that one graph names: ONNX's external data, or a YAML graph's arrays.
class SideFiles {
public:
    SideFiles(std::string graph_path, const LoadOptions& options)
        : graph_path_(std::move(graph_path)), tree_(options.tree), copy_files_(options.copy_files) {}

    /// Whether the name stays inside the graph's folder, also through links: a graph from a stranger must not pull
    /// in other files of this machine.
    bool allows(const std::string& name) const;

    /// Looks beside the graph and, if the graph is a link, beside its target. Absent if the file is in neither place
    /// or is not allowed. A file on disk is mapped if it has `map_from` bytes. Throws InputError.
    std::optional<Bytes> read(const std::string& name, std::int64_t map_from);

    /// Where `read` looks first, for messages.
    std::string path_of(const std::string& name) const;

private:
    std::string real_path(const std::string& path) const;
    bool lies_inside(const std::string& path) const;
    std::optional<Bytes> read_path(const std::string& path, std::int64_t map_from) const;

    std::string graph_path_;
    const FileTree* tree_;
    bool copy_files_;
};

}  // namespace opscope
