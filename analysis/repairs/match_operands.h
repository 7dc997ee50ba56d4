#pragma once

#include <vector>

#include "analysis/flow.h"
#include "graph/repair.h"

namespace opscope {

/// Gives the operands of a node one type, where its op needs that. They take the narrowest float among those that
/// are computed, since the wider one is as a rule what a conversion missed.
class OperandMatching {
public:
    explicit OperandMatching(const Flow& flow);

    Repair repair(Flow::SiteId site) const;

private:
    /// The positions of the operands that must have the type of this variable of the signature.
    std::vector<std::uint32_t> positions_of(Flow::SiteId site, std::string_view variable) const;
    /// Unknown if there are no such operands, or if their types are not known.
    DType agreed_type(Flow::SiteId site, std::string_view variable) const;
    Flow::SlotId operand(Flow::SiteId site, std::uint32_t position) const;
    bool is_constant(Flow::SlotId slot) const;

    const Flow& flow_;
    /// By slot: its type once all nodes before it are repaired.
    std::vector<DType> intended_;
};

}  // namespace opscope
