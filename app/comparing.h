#pragma once

#include <array>
#include <memory>
#include <string>

#include "base/file_limits.h"
#include "diagram/overlay.h"
#include "exec/compare.h"
#include "reports/agreement.h"

// A comparison of numbers, with all that its report and its picture need. Each way to one throws as `run` does.
namespace opscope {

struct ComparedRuns {
    std::array<std::shared_ptr<const Model>, 2> models;  ///< the same one twice, unless two graphs were compared
    std::array<std::string, 2> names;
    std::shared_ptr<const Agreement> agreement;

    ComparedSides sides() const { return {*agreement, *models[0], *models[1], names}; }
};

ComparedRuns compare_with_graph(const std::shared_ptr<const Model>& first, const std::shared_ptr<const Model>& second,
                                const CompareOptions& options);
ComparedRuns compare_with_precision(const std::shared_ptr<const Model>& model, DType type,
                                    const CompareOptions& options);
/// `path` is an .npz or an .npy.
ComparedRuns compare_with_values(const std::shared_ptr<const Model>& model, const std::string& path,
                                 const CompareOptions& options, const Limits& limits);

/// The errors on the first graph, with the first divergence as a finding.
Overlay error_overlay(const ComparedRuns& runs);

}  // namespace opscope
