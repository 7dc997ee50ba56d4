#pragma once

#include <map>
#include <string>

#include "formats/load.h"
#include "graph/patch.h"

namespace opscope {

/// Throws InputError unless the model can be saved under this name, as far as the name shows.
void check_draft_name(const Model& model, const std::string& output);

/// The files of a patched model, held in memory until they are known to be right.
class DraftFiles {
public:
    /// An .onnx `output` is made by editing `original`, which `before` was read from, and any other is YAML.
    /// Throws InputError.
    DraftFiles(const Bytes& original, const Model& before, const PatchedModel& after, std::string output,
               const LoadOptions& options);

    /// What a reader of these very bytes gets. It keeps the `file` of the original, so the same settings apply.
    Model read_back() const;

    /// Throws InputError if saving would replace an input, or a file that the user did not name.
    void check_places() const;

    /// Gives the paths of what it wrote, the model first. Throws InputError.
    std::vector<std::string> save() const;

private:
    struct SideFile {
        Bytes bytes;
        bool is_copy = false;  ///< of the original's external data
    };

    void add_onnx(const Bytes& original, const Model& before, const PatchedModel& after);
    void add_yaml(const Model& model);
    std::string path_of(const std::string& side_name) const;
    bool is_in_place(const std::string& side_name, const SideFile& file) const;

    std::string source_;
    std::string output_;
    LoadOptions options_;
    Bytes bytes_;
    std::map<std::string, SideFile> side_files_;  ///< by the name that the model gives them
};

}  // namespace opscope
