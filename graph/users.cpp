#include "graph/users.h"

#include <numeric>

namespace opscope {

Users::Users(const Graph& graph) : starts_(graph.values.size() + 1), is_output_(graph.values.size()) {
    for (const Node& node : graph.nodes) {
        for (const ValueId input : node.inputs) {
            if (input != kNone) {
                ++starts_[input + 1];
            }
        }
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    uses_.resize(starts_.back());
    std::vector<std::uint32_t> next = starts_;
    for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
        const std::vector<ValueId>& inputs = graph.nodes[index].inputs;
        for (std::uint32_t position = 0; position < inputs.size(); ++position) {
            if (inputs[position] != kNone) {
                uses_[next[inputs[position]]++] = {index, position};
            }
        }
    }
    for (const ValueId output : graph.outputs) {
        is_output_[output] = true;
    }
}

}  // namespace opscope
