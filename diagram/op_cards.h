#pragma once

#include <string>
#include <vector>

#include "diagram/diagram.h"
#include "diagram/short_types.h"

namespace opscope {

/// What the card of an op says of the op itself. All is printable.
struct OpCard {
    std::string title;                 ///< the op, or its formula with the user's names in it
    std::vector<std::string> details;  ///< its weights, constants and telling attributes
};

/// `twins` are the ops of other repeats that the card stands for too.
OpCard op_card(const Diagram& diagram, const ShortTypes& types, ElementId op, std::span<const ElementId> twins);

/// "W[384×1536]" for the largest weight of the op; empty if it has none.
std::string chief_weight(const Diagram& diagram, const ShortTypes& types, ElementId op);

}  // namespace opscope
