#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "graph/finding.h"
#include "graph/model.h"

namespace opscope {

/// Silences the findings that match every part that is given. The parts may hold * and ?.
struct Suppression {
    std::string rule;
    std::string op;
    std::string name;    ///< of the node, of one of its results, or of the value at fault
    std::string source;  ///< the end of a path, with or without ":line"
    std::string file;    ///< the end of the graph's path
    std::string reason;
};

/// What a project has decided about its findings.
struct Policy {
    /// An entry without a severity turns the rule off.
    std::map<std::string, std::optional<Severity>, std::less<>> severities;
    std::vector<Suppression> suppressions;
    /// The fingerprints of this graph's findings that are accepted for now.
    std::set<std::string> baseline;
};

struct Verdict {
    std::vector<Finding> findings;  ///< ranked
    std::int64_t suppressed = 0;
    std::int64_t in_baseline = 0;
    std::int64_t unscanned_weights = 0;
    std::vector<Finding> accepted;  ///< those that are suppressed or in the baseline
};

Verdict apply_policy(const Policy& policy, const Model& model, std::vector<Finding> findings);

}  // namespace opscope
