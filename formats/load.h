#pragma once

#include <string>

#include "base/file_limits.h"
#include "base/progress.h"
#include "formats/file_tree.h"
#include "graph/model.h"

namespace opscope {

struct LoadOptions {
    Limits limits;
    Progress progress;
    /// Copies large files too, in place of mapping them: a program that stays open must outlive their being rewritten.
    bool copy_files = false;
    /// Holds the files that the graph names, if they are not those on the disk.
    const FileTree* tree = nullptr;
};

/// The file is sound, but holds something else, as a pickle of weights does.
class NoGraphError : public InputError {
public:
    using InputError::InputError;
};

/// Reads a graph of any format, told from its content; "-" is standard input. The model is valid.
/// Throws an InputError that names the file, the place and the cause.
Model load(const std::string& path, const LoadOptions& options = {});

/// The same for bytes in memory. `name` stands in messages, and files that the graph refers to lie beside it.
Model load_bytes(Bytes bytes, const std::string& name, const LoadOptions& options = {});

}  // namespace opscope
