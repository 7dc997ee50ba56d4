#pragma once

#include <vector>

#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::torch {

/// PyTorch's tensors change, and a Graph's values do not. This tells which value a tensor holds at each point.
///
/// After `h[0] = 1`, the file reads `h` by its old name. The node that wrote then gets the old `h` as one more input
/// and gives the new one as one more output, as dialects::torch::kAliases describes. That happens only when `h` is
/// read, so a write that nothing else sees adds nothing.
class TensorTable {
public:
    using Id = std::uint32_t;

    TensorTable(Graph& graph, Expansion& expansion) : graph_(graph), expansion_(expansion) {}

    /// A tensor with memory of its own.
    Id add(ValueId value);
    /// `is_replayable`: the node that makes it is a view op, which would make it again from its first input.
    Id add_view(ValueId value, Id of, bool is_replayable);
    /// The last node has written to its input at `position`, and its output `result` is what that holds now.
    void write(Id tensor, std::uint32_t position, ValueId result);

    ValueId current(Id tensor);
    /// The tensor whose memory it lies in.
    Id whole_of(Id tensor) const { return tensors_[tensor].whole; }
    bool is_written(Id tensor) const { return !tensors_[whole_of(tensor)].writes.empty(); }

private:
    struct Write {
        NodeIndex node = 0;
        std::uint32_t position = 0;
        bool is_replayable = true;
        bool gives_whole = false;
    };
    struct Entry {
        ValueId value = kNone;
        Id whole = 0;
        bool is_replayable = true;
        std::size_t writes_seen = 0;
        std::vector<Write> writes;  ///< to any part of it; only a whole tensor has them
    };

    /// Makes the write's node also give what `before` holds afterwards.
    ValueId pass_through(Write& write, ValueId before, bool is_replayable);

    Graph& graph_;
    Expansion& expansion_;
    std::vector<Entry> tensors_;
};

}  // namespace opscope::torch
