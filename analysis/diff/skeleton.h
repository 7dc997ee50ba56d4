#pragma once

#include <array>
#include <vector>

#include "analysis/diff/signer.h"

namespace opscope {

/// One graph as the matcher sees it. Its vertices are the nodes, then the inputs, then one sink that reads the
/// outputs. Constants are part of the label of the node that reads them.
class Skeleton {
public:
    using Vertex = std::uint32_t;
    enum Direction : std::uint8_t { kUp, kDown };
    static constexpr std::size_t kRadius = 3;

    struct Link {
        Vertex to = 0;
        std::uint64_t port = 0;  ///< which output meets which input
    };

    struct Facts {
        std::uint64_t kind = 0;
        std::uint64_t label = 0;
        std::uint64_t name = 0;  ///< 0 for none, as with the next two
        std::uint64_t stem = 0;  ///< the name without its numbers
        std::uint64_t scope = 0;
        std::uint64_t shape = 0;  ///< of its first result; 0 if it is not known
        int rank = -1;
        /// By direction: its label with everything on that side of it.
        std::array<std::uint64_t, 2> whole{};
        /// By direction: the labels within 1, 2 and 3 steps, without its own.
        std::array<std::array<std::uint64_t, kRadius>, 2> near{};
        std::array<std::vector<Link>, 2> links;
    };

    /// `input_keys` holds what identifies each input.
    Skeleton(Signer& signer, const Graph& graph, const std::vector<std::uint64_t>& input_keys);

    const Facts& operator[](Vertex vertex) const { return facts_[vertex]; }
    Vertex size() const { return static_cast<Vertex>(facts_.size()); }
    Vertex sink() const { return size() - 1; }

private:
    void link(Vertex reader, const std::vector<ValueId>& inputs, bool is_symmetric);
    void summarise(Direction direction);

    const Graph& graph_;
    std::vector<Vertex> makers_;
    std::vector<Facts> facts_;
};

/// For each value, the vertex that makes it; kNone for a constant.
std::vector<Skeleton::Vertex> vertices_of_values(const Graph& graph);

}  // namespace opscope
