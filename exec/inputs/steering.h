#pragma once

#include "exec/core/program.h"
#include "exec/inputs/open_sizes.h"

namespace opscope::exec {

/// Where the values of generated arrays, and not only their shapes, decide how much work a call does.
struct Steering {
    Slots sources;         ///< those of the generated arrays that do so
    SiteId first = kNone;  ///< the first node whose size, branch or number of steps they decide
};

/// `sizes` may be null. It tells which results have a size that only their data decides.
Steering find_steering(const Program& program, const Slots& generated, const OpenSizes* sizes);

}  // namespace opscope::exec
