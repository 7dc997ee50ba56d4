#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "formats/config.h"
#include "graph/profile.h"

namespace opscope {

/// --target, --fail-on, --config and their kin, which `check` and `diff` share.
std::vector<Option> check_options();

/// The project's .opscope.yaml for one graph, with the command line's flags laid over it.
class CheckSettings {
public:
    CheckSettings(const Arguments& arguments, const std::string& graph_path);

    /// Every finding that is neither turned off nor suppressed, and unless `with_baseline` is false, not in the
    /// baseline.
    Verdict check(const Model& model, const Profile* profile, bool with_baseline = true) const;

    /// Whether any is at or above --fail-on.
    bool fails(const std::vector<Finding>& findings) const;

private:
    std::string graph_path_;
    Config config_;
};

}  // namespace opscope
