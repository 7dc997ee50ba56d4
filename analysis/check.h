#pragma once

#include <string>
#include <vector>

#include "graph/finding.h"
#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

struct CheckOptions {
    /// "cuda", "opencl", "onnxruntime-cuda", or empty to predict nothing.
    std::string target;
    /// A run whose observed fallbacks become findings. May be null.
    const Profile* profile = nullptr;
};

/// Applies every rule. The gravest findings come first, and among equals those that touch the most data.
std::vector<Finding> check(const Model& model, const CheckOptions& options = {});

}  // namespace opscope
