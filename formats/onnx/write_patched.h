#pragma once

#include <set>
#include <string>
#include <string_view>

#include "graph/patch.h"

namespace opscope {

struct PatchedOnnx {
    std::string bytes;
    /// The tensors that were external and are changed. Its name is one that the original does not use.
    std::string data_name;
    std::string data;
    std::set<std::string> kept_files;  ///< of the original's external data, those that it still needs
};

/// Edits the bytes that `before` was read from, so that they hold the patched model. All else stays as it is.
/// A function whose calls now differ gets a copy. `file_name` gives the name of new external data.
/// Throws InputError.
PatchedOnnx write_patched_onnx(std::string_view original, const Model& before, const PatchedModel& after,
                               const std::string& file_name);

}  // namespace opscope
