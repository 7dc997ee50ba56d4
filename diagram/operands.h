#pragma once

#include <string>
#include <vector>

#include "diagram/diagram.h"

namespace opscope {

/// How a card speaks of one input of its op.
struct Operand {
    enum class Kind : std::uint8_t {
        Absent,
        Edge,     ///< it arrives along an edge
        Setting,  ///< a small constant
        Stored,   ///< a weight or a larger constant, perhaps prepared by helpers
        Shape,    ///< helpers work it out from shapes
    };

    Kind kind = Kind::Absent;
    std::string name;              ///< the user's own name for the value; printable, and may be empty
    const Value* value = nullptr;  ///< for a stored one, as it is stored
    std::string setting;           ///< the contents of a small constant that is handed on to it
    std::string letter;            ///< what a formula calls an edge that has no name
};

/// Whether it is a weight or a helper that is drawn inside its host's card.
bool is_held(const Diagram& diagram, ElementId id);
/// The connection before any held helpers that only hand its data on.
const Connection& past_helpers(const Diagram& diagram, const Connection& connection);

/// By position, for an Op that is no group.
std::vector<Operand> operands_of(const Diagram& diagram, ElementId op);

}  // namespace opscope
