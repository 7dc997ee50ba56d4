#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/cost.h"
#include "base/file_limits.h"
#include "exec/run.h"

// The two ways to a profile: measure one, or read one that is stored.
namespace opscope {

/// A source is an .npz or an .npy, a folder of ONNX tensors, or NAME=PATH for a file with one array. Throws InputError.
void add_inputs(RunOptions& options, const std::vector<std::string>& sources, const Model& model, const Limits& limits);

/// Runs the graph on the arrays in such sources, and on generated ones for the rest. Throws as `run` does.
RunResult measure_profile(const Model& model, RunOptions options, const std::vector<std::string>& input_sources,
                          const Limits& limits);

/// The sizes that such sources and the options' shapes give, for counting costs without a run. Throws InputError.
GivenSizes given_sizes(const Model& model, RunOptions options, const std::vector<std::string>& input_sources,
                       const Limits& limits);

/// The profile in the file. For an empty path, the one that the graph carries, or null. Throws InputError.
std::shared_ptr<const Profile> stored_profile(const Model& model, const std::string& path);

}  // namespace opscope
