#pragma once

#include <span>
#include <vector>

#include "graph/model.h"

namespace opscope {

/// Who reads each value of one graph.
class Users {
public:
    struct Use {
        NodeIndex node = 0;
        std::uint32_t position = 0;
    };

    explicit Users(const Graph& graph);

    /// In node order; a node that reads the value twice appears twice.
    std::span<const Use> of(ValueId value) const {
        return {uses_.data() + starts_[value], starts_[value + 1] - starts_[value]};
    }
    bool is_output(ValueId value) const { return is_output_[value]; }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<Use> uses_;
    std::vector<bool> is_output_;
};

}  // namespace opscope
