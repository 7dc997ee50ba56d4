#pragma once

#include <string>
#include <vector>

#include "graph/finding.h"
#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// A node that a target would run on the host, or not at all. Its texts are printable.
struct Fallback {
    NodePath node;
    std::string reason;  ///< completes "it runs on the host: ..."
    std::string hint;
    std::string cause;          ///< as in a Finding; where it is empty, the op is the cause
    std::string summary;        ///< as in a Finding
    bool edits_source = false;  ///< the hint asks to rewrite the code that made the node
    bool follows = false;       ///< it is on the host only because a node of the same cause is
};

struct CheckOptions {
    /// "cuda", "opencl", a name such as "onnxruntime-cuda@1.24", or empty to predict nothing.
    std::string target;
    /// A run whose observed fallbacks become findings, and whose times rank all of them. May be null.
    const Profile* profile = nullptr;
    /// The text of a kernel table for ONNX Runtime, in place of the newest one built in.
    std::string kernel_table;
    /// For "cuda" and "opencl": what the executor's own placement predicts.
    std::vector<Fallback> fallbacks;
    bool scans_all_weights = false;
};

/// Larger arrays are scanned for NaN and infinity only on request, since that reads the whole file.
inline constexpr std::int64_t kMostElementsAlwaysScanned = 1 << 16;

/// Applies every rule. The gravest findings come first, and among equals those that take the most time, or else
/// touch the most bytes. Throws InputError for a target that does not suit the model.
std::vector<Finding> check(const Model& model, const CheckOptions& options = {});

/// How many stored float arrays are too large to be scanned without a request.
std::int64_t count_large_weights(const Model& model);

/// The order that `check` gives.
void rank(std::vector<Finding>& findings);

/// Whether the file gives the type of each node's result. If not, a lack of float64 findings means little.
bool has_types(const Model& model);

/// Why the file cannot show copies between host and device, and what to do about it. Empty if it can, or need not.
std::string_view why_transfers_are_unseen(const Model& model);

}  // namespace opscope
