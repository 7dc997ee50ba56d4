#pragma once

#include <vector>

#include "exec/vm/timer.h"

namespace opscope::exec {

/// On a busy machine the system takes the processor away in the middle of a node, which would make that node
/// look hundreds of times slower than it is. This measures such gaps, and takes them off the nodes that they hit.
class Interruptions {
public:
    /// With a device the thread waits on purpose, so nothing counts as a gap.
    explicit Interruptions(bool has_device);

    /// Seconds that this thread has had the processor; the plain clock where the system cannot tell.
    double running_time() const;

    /// Takes `lost` seconds off the steps, in proportion to how much longer than their best they took.
    void correct(std::vector<Timer::Sample>& samples, double lost);

private:
    bool has_thread_clock_ = false;
    std::vector<double> best_;  ///< by step, for one run of it; 0 until it has run
};

}  // namespace opscope::exec
