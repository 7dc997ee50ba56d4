#pragma once

#include <vector>

#include "analysis/flow.h"

namespace opscope {

enum class CauseKind : std::uint8_t {
    AllInputs,  ///< every float input is float64
    Input,
    Shared,
    Constant,
    Promotion,  ///< an op whose inputs are not float64 gives float64
    Cast,
    Creation,  ///< an op makes float64 from no data, as zeros() or a random draw does
};

struct Float64Cause {
    CauseKind kind = CauseKind::Input;
    /// Where float64 enters. There are several for AllInputs, and when one line or one body is used many times.
    std::vector<Flow::SlotId> slots;
    /// The nodes with a float64 result that it reaches, in path order; never empty.
    std::vector<Flow::SiteId> reached;
    /// Casts that only widen the other operands to match it, as PyTorch's exporters add them.
    std::vector<Flow::SlotId> matching_casts;
    /// It is no data by itself, and shows only through those casts.
    bool is_behind_casts = false;
    /// False when `reached` leaves out nodes that earlier causes list, as it does to keep the work linear.
    bool complete = true;
};

/// Together the causes reach every node that has a float64 result.
std::vector<Float64Cause> float64_causes(const Model& model, const Flow& flow);

}  // namespace opscope
