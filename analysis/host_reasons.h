#pragma once

#include <memory>

#include "analysis/check.h"
#include "analysis/sizes.h"

namespace opscope {

namespace onnx {
class Prediction;
}

/// Why the nodes that a file places on the host are there. The rules about copies share their causes through it.
class HostReasons {
public:
    /// Borrows both.
    HostReasons(const Flow& flow, const Sizes& sizes);
    ~HostReasons();

    /// For a node that reads a copy from the device. The reason is empty if nothing shows it.
    Fallback explain(Flow::SiteId site);
    /// The cause of the host node that a copy serves or follows; empty if there is no such node near.
    std::string cause_of_copy(Flow::SiteId copy);

private:
    const Flow& flow_;
    const Sizes& sizes_;
    bool has_looked_for_provider_ = false;
    std::unique_ptr<onnx::Prediction> prediction_;
};

}  // namespace opscope
