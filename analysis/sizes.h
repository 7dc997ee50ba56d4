#pragma once

#include <unordered_map>

#include "analysis/flow.h"
#include "graph/finding.h"
#include "graph/profile.h"

namespace opscope {

/// How large values are: as a profile saw them, else as their types say, else by a guess.
class Sizes {
public:
    /// The profile may be null. Borrows the flow.
    Sizes(const Flow& flow, const Profile* profile);

    /// Errs on the large side: every open axis counts as 64.
    double elements(Flow::SlotId slot) const;
    /// Here an open first axis counts as the family's usual batch.
    Traffic bytes(Flow::SlotId slot) const;

private:
    const Flow& flow_;
    std::unordered_map<Flow::SlotId, std::int64_t> measured_;  ///< elements
};

}  // namespace opscope
