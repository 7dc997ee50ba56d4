#pragma once

#include <map>
#include <vector>

#include "graph/model.h"

namespace opscope {

/// Changes to the element types of one model. `apply_patch` makes them, and adds and drops the casts that follow.
struct Patch {
    struct Place {
        GraphId graph = 0;
        std::uint32_t index = 0;  ///< of a value or a node

        auto operator<=>(const Place&) const = default;
    };
    struct Operand {
        Place node;
        std::uint32_t position = 0;

        auto operator<=>(const Operand&) const = default;
    };

    /// The value takes this type, and so do its data, its declaration, and the attributes of the node that makes it.
    std::map<Place, DType> retyped;
    /// The node makes this result in another type, and a cast gives its readers the type that the file declares.
    std::map<Place, DType> made_in;
    /// The node reads this operand in another type.
    std::map<Operand, DType> read_in;
    /// The node accumulates in this type.
    std::map<Place, DType> accumulators;
    /// No value can change, so that it needs no run to be trusted.
    bool is_exact = false;
};

/// Where a graph of a patched model comes from.
struct GraphOrigin {
    GraphId graph = 0;
    std::vector<NodeIndex> nodes;  ///< for each node its index there, or kNone for a new one
};

/// A model after any number of patches, and how it goes back to the one that was read.
struct PatchedModel {
    Model model;
    std::vector<GraphOrigin> origins;  ///< by graph
};

}  // namespace opscope
