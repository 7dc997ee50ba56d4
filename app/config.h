#pragma once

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
    bool scans_weights = false;
};

const std::vector<std::string>& fail_on_names();

/// What a front end lays over the project's settings. An empty field leaves the choice to them.
struct ConfigChoice {
    std::string file;  ///< in place of the nearest .opscope.yaml
    bool ignores_files = false;
    std::string target;
    std::string kernel_table;
    std::string fail_on;
    std::string baseline;
    bool scans_weights = false;
};

/// The settings for one graph: by default, those of the nearest .opscope.yaml in its folder or above.
/// Throws an InputError that names the file, the line and the column.
Config config_for(const Model& model, const ConfigChoice& choice = {});

}  // namespace opscope
