#include "formats/node_order.h"

namespace opscope {

NodeOrder order_nodes(const std::vector<std::vector<std::uint32_t>>& needs) {
    enum class State : std::uint8_t { Waiting, Open, Placed };
    NodeOrder result;
    std::vector<State> states(needs.size(), State::Waiting);
    std::vector<std::pair<std::uint32_t, std::size_t>> stack;
    const auto visit = [&](std::uint32_t node) {
        if (states[node] == State::Waiting) {
            states[node] = State::Open;
            stack.emplace_back(node, 0);
        } else if (states[node] == State::Open) {
            result.cycle = node;
        }
    };
    for (std::uint32_t root = 0; root < needs.size() && !result.cycle; ++root) {
        visit(root);
        while (!stack.empty() && !result.cycle) {
            auto& [node, next] = stack.back();
            if (next < needs[node].size()) {
                visit(needs[node][next++]);
            } else {
                states[node] = State::Placed;
                result.order.push_back(node);
                stack.pop_back();
            }
        }
    }
    return result;
}

}  // namespace opscope
