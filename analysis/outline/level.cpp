#include "analysis/outline/level.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope::outline {
namespace {

/// Readers of one kind that lie this far apart belong to different layers.
constexpr std::uint32_t kLayerDistance = 8;

/// Depth first from the outputs, along the longest path first.
class Sequencer {
public:
    explicit Sequencer(const Level& level)
        : level_(level), readers_(level.dag.readers()), anchor_(level.size(), kNone), is_shared_(level.size()) {
        for (const std::vector<Vertex>& sources : level.dag.sources) {
            std::uint32_t depth = 0;
            for (const Vertex source : sources) {
                depth = std::max(depth, depth_[source] + 1);
            }
            depth_.push_back(depth);
        }
    }

    Level run() {
        // What all layers share comes first, or it would land in the middle of the first layer.
        for (const Vertex vertex : shared_units()) {
            is_shared_[vertex] = true;
            emit(vertex);
        }
        std::vector<Vertex> ends;
        for (Vertex vertex = 0; vertex < level_.size(); ++vertex) {
            if (readers_[vertex].empty()) {
                ends.push_back(vertex);
            }
        }
        std::ranges::stable_sort(ends, std::greater(), [&](Vertex vertex) { return rank_of(vertex); });
        for (const Vertex end : ends) {
            const std::size_t first = order_.size();
            emit(end);
            if (end != ends.front()) {
                move_beside_sources(first);
            }
        }
        std::ranges::stable_sort(order_, {}, [&](Vertex vertex) { return anchor_[vertex]; });
        return reordered();
    }

private:
    std::pair<std::uint32_t, std::uint64_t> rank_of(Vertex vertex) const {
        return {depth_[vertex], level_.units[vertex].token};
    }

    /// How far apart its readers of one kind lie; 0 if they are in one layer.
    std::uint32_t spread_of(Vertex vertex) const {
        std::map<std::uint64_t, std::vector<std::uint32_t>> depths_by_token;
        for (const Vertex reader : readers_[vertex]) {
            depths_by_token[level_.units[reader].token].push_back(depth_[reader]);
        }
        std::uint32_t spread = 0;
        for (const auto& [token, depths] : depths_by_token) {
            const auto [least, most] = std::ranges::minmax(depths);
            const bool has_third = std::ranges::any_of(depths, [low = least, high = most](std::uint32_t depth) {
                return depth > low + 1 && depth + 1 < high;
            });
            if (has_third || most - least >= kLayerDistance) {
                spread = std::max(spread, most - least);
            }
        }
        return spread;
    }

    std::vector<Vertex> shared_units() const {
        std::vector<std::uint32_t> spread(level_.size());
        std::vector<Vertex> shared;
        for (Vertex vertex = 0; vertex < level_.size(); ++vertex) {
            spread[vertex] = readers_[vertex].size() > 1 ? spread_of(vertex) : 0;
            if (spread[vertex] > 0) {
                shared.push_back(vertex);
            }
        }
        std::ranges::stable_sort(shared, std::greater(), [&](Vertex vertex) { return spread[vertex]; });
        return shared;
    }

    void emit(Vertex root) {
        std::vector<std::pair<Vertex, bool>> stack{{root, false}};
        std::vector<Vertex> sources;
        while (!stack.empty()) {
            const auto [vertex, has_its_sources] = stack.back();
            stack.pop_back();
            if (anchor_[vertex] != kNone) {
                continue;
            }
            if (has_its_sources) {
                anchor_[vertex] = static_cast<std::uint32_t>(order_.size());
                order_.push_back(vertex);
                continue;
            }
            stack.emplace_back(vertex, true);
            sources = level_.dag.sources[vertex];
            std::ranges::stable_sort(sources, std::greater(), [&](Vertex source) { return rank_of(source); });
            for (std::size_t at = sources.size(); at-- > 0;) {
                stack.emplace_back(sources[at], false);
            }
        }
    }

    /// A side output, such as a layer's cache or the update of its weights, belongs with that layer.
    void move_beside_sources(std::size_t first) {
        const std::span<const Vertex> added = std::span(order_).subspan(first);
        std::int64_t last_source = -1;
        for (const Vertex vertex : added) {
            for (const Vertex source : level_.dag.sources[vertex]) {
                if (anchor_[source] < first) {
                    last_source = std::max<std::int64_t>(last_source, anchor_[source]);
                }
            }
        }
        for (const Vertex vertex : last_source >= 0 ? added : std::span<const Vertex>()) {
            anchor_[vertex] = static_cast<std::uint32_t>(last_source);
        }
    }

    Level reordered() const {
        std::vector<Vertex> place(level_.size());
        Level result;
        for (const Vertex vertex : order_) {
            place[vertex] = result.size();
            result.units.push_back(level_.units[vertex]);
            result.units.back().is_shared = is_shared_[vertex];
            for (Vertex& source : result.dag.sources.emplace_back(level_.dag.sources[vertex])) {
                source = place[source];
            }
        }
        return result;
    }

    const Level& level_;
    std::vector<std::vector<Vertex>> readers_;
    std::vector<std::uint32_t> depth_;
    std::vector<Vertex> order_;
    std::vector<std::uint32_t> anchor_;  ///< the place in `order_` that it is to follow; kNone until it is emitted
    std::vector<bool> is_shared_;
};

}  // namespace

Level in_natural_order(const Level& level) {
    return Sequencer(level).run();
}

Level slice(const Level& level, Range range) {
    Level part;
    for (Vertex vertex = range.begin; vertex < range.end; ++vertex) {
        part.units.push_back(level.units[vertex]);
        std::vector<Vertex>& sources = part.dag.sources.emplace_back();
        for (const Vertex source : level.dag.sources[vertex]) {
            if (source >= range.begin) {
                sources.push_back(source - range.begin);
            }
        }
    }
    return part;
}

Level contract(const Level& level, std::span<const Range> ranges, std::span<const Unit> units) {
    Level result;
    std::vector<Vertex> place(level.size());
    std::size_t next = 0;
    for (Vertex vertex = 0; vertex < level.size();) {
        const bool is_group = next < ranges.size() && ranges[next].begin == vertex;
        const Range range = is_group ? ranges[next] : Range{vertex, vertex + 1};
        Unit unit = is_group ? units[next] : level.units[vertex];
        next += is_group ? 1 : 0;
        std::vector<Vertex> sources;
        for (; vertex < range.end; ++vertex) {
            place[vertex] = result.size();
            for (const Vertex source : level.dag.sources[vertex]) {
                if (source < range.begin) {
                    sources.push_back(place[source]);
                }
            }
        }
        if (is_group) {
            std::ranges::sort(sources);
            sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
            unit.is_shared = level.units[range.end - 1].is_shared;
        }
        result.units.push_back(unit);
        result.dag.sources.push_back(std::move(sources));
    }
    return result;
}

std::vector<std::uint32_t> cut_widths(const Level& level) {
    std::vector<Vertex> last_reader(level.size());
    for (Vertex vertex = 0; vertex < level.size(); ++vertex) {
        last_reader[vertex] = vertex;
        for (const Vertex source : level.dag.sources[vertex]) {
            last_reader[source] = vertex;
        }
    }
    std::vector<std::uint32_t> widths(level.size() + 1);
    for (Vertex vertex = 0; vertex < level.size(); ++vertex) {
        if (!level.units[vertex].is_shared) {
            ++widths[vertex + 1];
            --widths[last_reader[vertex] + 1];
        }
    }
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    return widths;
}

}  // namespace opscope::outline
