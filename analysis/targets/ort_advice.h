#pragma once

#include <map>
#include <optional>
#include <set>

#include "analysis/check.h"
#include "analysis/sizes.h"
#include "analysis/targets/ort_placement.h"

namespace opscope::onnx {

/// Says why ONNX Runtime's device does not take a node, and what would help. Each remedy that it names
/// has a kernel in the table.
class Adviser {
public:
    /// Borrows them all.
    Adviser(const Flow& flow, const Sizes& sizes, const Runtime& runtime, const Placement& placement);

    /// For a node that is on the host, or that no provider can run.
    Fallback explain(Flow::SiteId site);
    /// For a node whose opset is newer than the release.
    Fallback explain_opset(Flow::SiteId site) const;

private:
    Fallback explain_kept(Flow::SiteId site);
    Fallback explain_refusal(const KernelChoice& choice) const;
    /// Where the node is expanded, the choice tells of one step, and the remedy must suit the `whole`.
    Fallback explain_missing(const KernelChoice& choice, const OpUse& whole);
    Fallback explain_stop(const KernelChoice& choice, const OpUse& whole);
    std::optional<Fallback> explain_family(Flow::SiteId site) const;

    /// Another opset or type with which the provider has a kernel. Empty if there is none.
    std::string remedy(Provider provider, const OpUse& use);
    std::optional<int> better_opset(Provider provider, const OpUse& use);
    /// How many of the model's kinds of node lack a kernel at that opset.
    int losses_at(Provider provider, int opset);
    int newest_opset() const;
    std::string newer_release(Provider provider, const OpUse& use) const;

    const Flow& flow_;
    const Sizes& sizes_;
    const Runtime& runtime_;
    const Placement& placement_;
    std::set<OpUse> uses_;
    bool quantizes_dynamically_ = false;
    std::map<std::pair<Provider, int>, int> losses_;
    std::map<std::pair<Provider, OpUse>, std::string> remedies_;
};

}  // namespace opscope::onnx
