#pragma once

#include <optional>
#include <vector>

#include "analysis/targets/ort_advice.h"
#include "analysis/targets/stand_in.h"

namespace opscope::onnx {

/// What one release of ONNX Runtime does with a model, and why.
class Prediction {
public:
    /// `table_text` takes the place of the newest built-in table unless it is empty or the target names a release.
    /// Borrows the flow, the sizes and the text. Throws InputError if the model or the table does not suit the target.
    Prediction(const Flow& flow, const Sizes& sizes, const RuntimeTarget& target, std::string_view table_text = {});
    Prediction(const Prediction&) = delete;
    Prediction& operator=(const Prediction&) = delete;

    Provider provider() const { return runtime_.provider; }
    const std::vector<Side>& sides() const { return placement_.sides; }

    /// The nodes that run on the host beside a device, shape arithmetic aside.
    std::vector<Fallback> fallbacks();
    /// The nodes that keep the session from starting.
    std::vector<Fallback> stops();
    /// Absent unless the node is foretold to run on the host.
    std::optional<Fallback> why_on_host(Flow::SiteId site);
    /// For a node that lacks a kernel: another type in which it would run in a better place.
    std::optional<StandIn> stand_in(Flow::SiteId site) const;
    /// For a node that was seen on the host although it is not foretold there.
    std::string advice_when_unforeseen() const;

private:
    /// The first node of an opset that the release does not read, or kNone.
    Flow::SiteId first_too_new() const;

    const Flow& flow_;
    std::optional<KernelTable> own_table_;
    Runtime runtime_;
    Placement placement_;
    Adviser adviser_;
};

/// The provider that a saved, optimized model was placed for, which the names around its copies tell.
std::optional<Provider> recorded_provider(const Flow& flow);

}  // namespace opscope::onnx
