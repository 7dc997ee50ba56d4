#pragma once

#include <memory>
#include <string>

#include "app/repair_rounds.h"
#include "exec/compare.h"
#include "formats/load.h"
#include "reports/fix.h"

namespace opscope {

struct FixOptions {
    RepairChoice choice;
    CompareOptions proof;
    bool skips_run = false;
    std::string output;  ///< empty for a what-if
    LoadOptions load;
};

/// Repairs what the checker finds, runs the graph before and after, and writes the result if that proves it.
/// `original` holds the bytes of the model's file; only ONNX needs them. Throws InputError and Cancelled.
FixReport fix(const std::shared_ptr<const Model>& model, const Bytes& original, const Checker& checker,
              const FixOptions& options);

}  // namespace opscope
