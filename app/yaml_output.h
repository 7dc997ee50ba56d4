#pragma once

#include <filesystem>
#include <string>

#include "graph/model.h"

// A YAML graph, with its large arrays in an .npz beside it.
namespace opscope {

std::filesystem::path yaml_arrays_path(const std::string& output);

/// Throws InputError if that .npz is an input, or may be the user's own. `writer` stands in messages.
void check_yaml_arrays(const std::string& output, const std::string& writer);

/// The same, and claims it before the work starts.
void claim_yaml_arrays(const std::string& output, const std::string& writer);

/// Without `with_data`, large arrays become digests.
void write_yaml_file(const std::string& output, const Model& model, bool with_data);

}  // namespace opscope
