#include "app/graph_versions.h"

#include <filesystem>

#include "app/git_tree.h"
#include "base/file_ledger.h"
#include "base/input_file.h"

namespace opscope {
namespace {

GraphVersion version_in_tree(const std::string& path, GitTree tree) {
    note_input(path);  // the working copy is as much the user's graph as the stored one
    const auto shared = std::make_shared<const GitTree>(std::move(tree));
    return {path, shared->read(path), shared};
}

Model load_version(const GraphVersion& version, LoadOptions options) {
    options.tree = version.tree.get();
    return load_bytes(*version.bytes, version.name, options);
}

/// The file's name does not tell this version from the new one, so its messages must.
Model load_older_namesake(const GraphVersion& version, const LoadOptions& options) {
    const std::string which = "the old version of ";
    try {
        Model model = load_version(version, options);
        for (std::string& note : model.notes) {
            note.insert(0, "in the old version, ");
        }
        return model;
    } catch (const NoGraphError& error) {
        throw NoGraphError(which + error.what());
    } catch (const InputError& error) {
        throw InputError(which + error.what());
    }
}

/// It must be of the other side's family to be compared with it.
Model empty_graph(const std::string& name, const Model* other) {
    Model model{.file = name, .graphs = {Graph()}};
    if (other != nullptr) {
        model.family = other->family;
        model.cannot_run = other->cannot_run;
    }
    return model;
}

}  // namespace

GraphVersion version_in_file(const std::string& path, const std::string& name) {
    GraphVersion version{name == "-" ? "standard input" : name};
    if (path != "/dev/null") {
        version.bytes = map_file(path);
    }
    return version;
}

GraphVersion version_at_revision(const std::string& path, const std::string& revision) {
    return version_in_tree(path, GitTree::at_revision(path, revision));
}

GraphVersion staged_version(const std::string& path) {
    return version_in_tree(path, GitTree::staged(path));
}

GraphVersion version_from_driver(const std::string& name, const std::string& file, const std::string& blob) {
    // The hash is "." for an absent file, and all zeros for one in the working tree.
    const bool is_stored = blob.find_first_not_of("0.") != std::string::npos;
    if (is_stored) {
        if (std::optional<GitTree> tree = GitTree::holding(name, blob)) {
            return version_in_tree(name, std::move(*tree));
        }
    }
    // For a link, git's file holds only the target's name.
    const bool is_link = !is_stored && file != "/dev/null" && std::filesystem::is_symlink(name);
    return version_in_file(is_link ? name : file, name);
}

std::optional<std::array<Model, 2>> load_versions(const std::array<GraphVersion, 2>& versions,
                                                  const LoadOptions& options, bool allows_other_data) {
    std::array<std::optional<Model>, 2> models;
    bool met_other_data = false;
    for (std::size_t side = 0; side < 2; ++side) {
        const GraphVersion& version = versions[side];
        if (!version.bytes) {
            continue;
        }
        try {
            const bool is_namesake = side == 0 && version.name == versions[1].name;
            models[side] = is_namesake ? load_older_namesake(version, options) : load_version(version, options);
        } catch (const NoGraphError&) {
            if (!allows_other_data) {
                throw;
            }
            met_other_data = true;
        }
    }
    if (met_other_data && !models[0] && !models[1]) {
        return std::nullopt;
    }
    for (std::size_t side = 0; side < 2; ++side) {
        const std::optional<Model>& other = models[1 - side];
        if (!models[side]) {
            models[side] = empty_graph(versions[side].name, other ? &*other : nullptr);
        }
    }
    return std::array{std::move(*models[0]), std::move(*models[1])};
}

}  // namespace opscope
