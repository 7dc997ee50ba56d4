#pragma once

#include <optional>
#include <string>

#include "analysis/policy.h"

namespace opscope {

/// A project's .opscope.yaml. Its paths are already resolved against its folder.
struct Config {
    std::string target;
    std::string kernel_table;
    std::string fail_on;
    std::string baseline;
    Policy policy;
};

const std::vector<std::string>& target_names();
const std::vector<std::string>& fail_on_names();

/// A target that is only for ONNX is dropped for another family, so that one project may hold both.
/// Throws an InputError that names the file, the line and the column.
Config read_config(const std::string& path, Family family);

/// The nearest .opscope.yaml in the graph's folder or above it; the defaults when there is none.
Config find_config(const Model& model);

}  // namespace opscope
