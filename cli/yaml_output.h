#pragma once

#include <string>

#include "graph/model.h"

// A YAML graph, with its large arrays in an .npz beside it.
namespace opscope {

/// Claims that .npz before the work starts. `writer` stands in messages. Throws InputError.
void claim_yaml_arrays(const std::string& output, const std::string& writer);

/// Without `with_data`, large arrays become digests.
void write_yaml_file(const std::string& output, const Model& model, bool with_data);

}  // namespace opscope
