#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace opscope {

struct NodeOrder {
    std::vector<std::uint32_t> order;
    /// A node on a cycle, in which case `order` is incomplete.
    std::optional<std::uint32_t> cycle;
};

/// Puts each node after those that it needs. An order that is right already stays as it is.
NodeOrder order_nodes(const std::vector<std::vector<std::uint32_t>>& needs);

}  // namespace opscope
