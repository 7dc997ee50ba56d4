#pragma once

#include <cstdint>
#include <vector>

namespace opscope::outline {

using Vertex = std::uint32_t;

/// Who reads whom. A vertex comes after its sources, which are in the order of its inputs and may repeat.
struct Dag {
    std::vector<std::vector<Vertex>> sources;

    Vertex size() const { return static_cast<Vertex>(sources.size()); }

    /// By vertex, in rising order.
    std::vector<std::vector<Vertex>> readers() const {
        std::vector<std::vector<Vertex>> found(sources.size());
        for (Vertex reader = 0; reader < size(); ++reader) {
            for (const Vertex source : sources[reader]) {
                found[source].push_back(reader);
            }
        }
        return found;
    }
};

}  // namespace opscope::outline
