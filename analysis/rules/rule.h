#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/check.h"
#include "analysis/flow.h"
#include "analysis/sizes.h"

namespace opscope {

class HostReasons;
namespace onnx {
class Prediction;
}

struct RuleContext {
    const Model& model;
    const CheckOptions& options;
    const Flow& flow;
    const Sizes& sizes;
    /// A node that shows that the graph is not placed yet, so that its copies mean nothing. kNone if it is placed.
    Flow::SiteId unplaced;
    /// Null unless the target is ONNX Runtime.
    onnx::Prediction* prediction;
    HostReasons& recorded;
};

struct Rule {
    std::string_view name;
    Severity severity;
    std::string_view summary;
    std::string_view why;
    std::string_view example;
    std::string_view fix;
    /// `check` fills in each finding's rule. A finding's `fingerprint` starts as words for its cause
    /// that leave out ids, counts and line numbers; `check` hashes them.
    std::vector<Finding> (*find)(const RuleContext&);
    /// Its findings make a graph slow, and not wrong, so a profile's times rank them.
    bool costs_time = false;
};

// Each is defined in the file of its name.
extern const Rule kFloat64Source;
extern const Rule kFloat64Accumulator;
extern const Rule kHostFallback;
extern const Rule kTransferRoundTrip;
extern const Rule kTransferInLoop;
extern const Rule kHostSync;
extern const Rule kPredictedFallback;
extern const Rule kObservedFallback;
extern const Rule kTypeMismatch;
extern const Rule kShapeMismatch;
extern const Rule kNotPlaced;
extern const Rule kNoKernel;
extern const Rule kFixedAxis;
extern const Rule kNonFiniteWeight;
extern const Rule kPrecisionLoss;

std::span<const Rule* const> all_rules();
std::vector<std::string_view> rule_names();
/// Null when there is none of that name.
const Rule* find_rule(std::string_view name);

}  // namespace opscope
