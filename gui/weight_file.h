#pragma once

#include <span>
#include <string>

#include "diagram/weights_in.h"

namespace opscope {

/// A name for the file of one weight, without folders or an extension.
std::string weight_file_stem(const StoredWeight& weight);

/// Writes an .npz, or for one weight also an .npy or its raw bytes, as the extension says. NumPy lacks some types:
/// bfloat16 becomes float32, and the others their bytes. Returns a sentence that says so, or nothing.
/// Throws InputError, also for a file that has been read.
std::string write_weights(const std::string& path, std::span<const StoredWeight> weights);

}  // namespace opscope
