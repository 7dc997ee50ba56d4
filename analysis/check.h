#pragma once

#include <string>
#include <vector>

#include "graph/finding.h"
#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// A node that a target would run on the host for lack of a kernel.
struct Fallback {
    NodePath node;
    std::string reason;  ///< printable, and completes "it runs on the host: ..."
    std::string hint;
};

struct CheckOptions {
    /// "cuda", "opencl", "onnxruntime-cuda", or empty to predict nothing.
    std::string target;
    /// A run whose observed fallbacks become findings. May be null.
    const Profile* profile = nullptr;
    /// The text of a kernel table for "onnxruntime-cuda", in place of the one built in.
    std::string kernel_table;
    /// For "cuda" and "opencl": what the executor's own placement predicts.
    std::vector<Fallback> fallbacks;
};

/// Applies every rule. The gravest findings come first, and among equals those that touch the most data.
/// Throws InputError for a target that does not suit the model.
std::vector<Finding> check(const Model& model, const CheckOptions& options = {});

/// The order that `check` gives.
void rank(std::vector<Finding>& findings);

/// Whether the file gives the type of each node's result. If not, a lack of float64 findings means little.
bool has_types(const Model& model);

}  // namespace opscope
