#pragma once

#include <cstdint>
#include <span>
#include <vector>

// A trace names no nodes, so its ops are matched with the graph's by their names and their order.
namespace opscope::torch {

/// A node or a traced op.
struct OpKey {
    std::uint64_t name = 0;
    std::uint64_t shape = 0;  ///< of its first input; 0 if it is not known
};

struct OpMatch {
    std::size_t node = 0;
    std::size_t op = 0;
};

/// The matches of each call of the graph that the ops hold. Either side may have steps that the other lacks.
/// A call must match at least `fewest` nodes, and nearly as many as the best call does.
std::vector<std::vector<OpMatch>> align_calls(std::span<const OpKey> nodes, std::span<const OpKey> ops,
                                              std::size_t fewest);

}  // namespace opscope::torch
