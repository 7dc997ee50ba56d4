#include "app/draft_files.h"

#include <filesystem>

#include "app/yaml_output.h"
#include "base/file_ledger.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/npz.h"
#include "formats/onnx/write_patched.h"
#include "formats/side_files.h"
#include "formats/yaml/yaml_graph.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const std::string& path) {
    return to_lower(fs::path(path).extension().string());
}

std::string plain_path(const fs::path& path) {
    return fs::absolute(path).lexically_normal();
}

class MemoryTree : public FileTree {
public:
    void add(const fs::path& path, Bytes bytes) { files_[plain_path(path)] = std::move(bytes); }

    std::string real_path(const std::string& path) const override { return plain_path(path); }

    std::optional<Bytes> read(const std::string& path) const override {
        const auto found = files_.find(plain_path(path));
        return found != files_.end() ? std::optional(found->second) : std::nullopt;
    }

private:
    std::map<std::string, Bytes> files_;
};

}  // namespace

void check_draft_name(const Model& model, const std::string& output) {
    const std::string extension = extension_of(output);
    if (extension != ".onnx" && extension != ".yaml" && extension != ".yml") {
        throw InputError(printable(output) + ": the name of a repaired graph must end in .onnx or .yaml");
    }
    if (extension == ".onnx" && model.format != "onnx") {
        throw InputError(printable(output) + ": only an ONNX file can be written as ONNX; name it .yaml");
    }
    if (std::error_code ignored; !fs::is_directory(fs::absolute(output).parent_path(), ignored)) {
        throw InputError(printable(output) + ": cannot write: there is no such folder");
    }
    refuse_if_input(output, "fix");
    if (extension != ".onnx") {
        check_yaml_arrays(output, "fix");
    }
}

DraftFiles::DraftFiles(const Bytes& original, const Model& before, const PatchedModel& after, std::string output,
                       const LoadOptions& options)
    : source_(before.file), output_(std::move(output)), options_(options) {
    try {
        if (extension_of(output_) == ".onnx") {
            add_onnx(original, before, after);
        } else {
            add_yaml(after.model);
        }
    } catch (const InputError& error) {
        throw InputError(printable(source_) + ": " + error.what());
    }
}

void DraftFiles::add_onnx(const Bytes& original, const Model& before, const PatchedModel& after) {
    PatchedOnnx written = write_patched_onnx(original.view, before, after, fs::path(output_).filename());
    bytes_ = Bytes::own(std::move(written.bytes));
    if (!written.data.empty()) {
        side_files_[written.data_name] = {Bytes::own(std::move(written.data))};
    }
    SideFiles beside_original(source_, {});
    for (const std::string& name : written.kept_files) {
        const fs::path relative = fs::path(name).lexically_normal();
        const bool stays_below = relative.is_relative() && !relative.empty() && *relative.begin() != "..";
        std::optional<Bytes> bytes = stays_below ? beside_original.read(name, 0) : std::nullopt;
        if (!bytes) {
            throw InputError("its external data, " + quoted(name) + ", is missing from the model's folder");
        }
        side_files_[name] = {std::move(*bytes), true};
    }
}

void DraftFiles::add_yaml(const Model& model) {
    const std::string data_name = yaml_arrays_path(output_).filename();
    YamlGraph graph = write_yaml(model, data_name);
    bytes_ = Bytes::own(std::move(graph.text));
    if (!graph.arrays.empty()) {
        side_files_[data_name] = {Bytes::own(npz_bytes(graph.arrays))};
    }
}

Model DraftFiles::read_back() const {
    // A reader notes its files as inputs. Nothing can lie below the original file, so no real path is taken.
    const fs::path folder = fs::path(source_) / "repaired";
    MemoryTree tree;
    for (const auto& [name, file] : side_files_) {
        tree.add(folder / name, file.bytes);
    }
    LoadOptions options = options_;
    options.tree = &tree;
    Model model = load_bytes(bytes_, folder / fs::path(output_).filename(), options);
    model.file = source_;
    return model;
}

std::string DraftFiles::path_of(const std::string& side_name) const {
    return fs::path(output_).parent_path() / side_name;
}

/// The original's own file, or a copy of it that an earlier repair made.
bool DraftFiles::is_in_place(const std::string& side_name, const SideFile& file) const {
    std::error_code ignored;
    const std::string path = path_of(side_name);
    if (!file.is_copy || fs::file_size(path, ignored) != file.bytes.view.size()) {
        return false;
    }
    return fs::equivalent(path, fs::path(source_).parent_path() / side_name, ignored) ||
           map_file(path).view == file.bytes.view;
}

void DraftFiles::check_places() const {
    for (const auto& [name, file] : side_files_) {
        const std::string path = path_of(name);
        if (is_in_place(name, file)) {
            continue;
        }
        std::error_code ignored;
        const bool is_of_earlier_output = extension_of(output_) != ".onnx" || fs::exists(output_, ignored);
        const bool is_taken = fs::exists(path, ignored) && (file.is_copy || !is_of_earlier_output);
        if (is_taken || plain_path(path) == plain_path(output_)) {
            throw InputError(printable(path) + ": fix would write over this file; move it, or give -o another folder");
        }
        refuse_if_input(path, "fix");
    }
}

std::vector<std::string> DraftFiles::save() const {
    std::vector<std::string> paths{output_};
    for (const auto& [name, file] : side_files_) {
        if (!is_in_place(name, file)) {
            std::error_code ignored;
            fs::create_directories(fs::path(path_of(name)).parent_path(), ignored);
            write_file(paths.emplace_back(path_of(name)), file.bytes.view);
        }
    }
    write_file(output_, bytes_.view);
    return paths;
}

}  // namespace opscope
