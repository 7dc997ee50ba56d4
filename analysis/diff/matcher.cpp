#include "analysis/diff/matcher.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>

#include "analysis/diff/name_evidence.h"
#include "base/hash.h"

namespace opscope {
namespace {

using Vertex = Skeleton::Vertex;
using Link = Skeleton::Link;
using Facts = Skeleton::Facts;
using Direction = Skeleton::Direction;
using Candidates = std::array<std::vector<Link>, 2>;

constexpr Direction kUp = Skeleton::kUp;
constexpr Direction kDown = Skeleton::kDown;

/// Bounds on the work for one pair, which keep the whole near linear.
constexpr std::size_t kMostNearby = 12;
constexpr std::size_t kMostLinksCompared = 16;

std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
    return Hash().add(first).add(second).value();
}

std::uint64_t surroundings(const Facts& facts, std::size_t radius) {
    return mix(facts.label, mix(facts.near[kUp][radius], facts.near[kDown][radius]));
}

class Matcher {
public:
    Matcher(const Skeleton& old_graph, const Skeleton& new_graph)
        : sides_{&old_graph, &new_graph},
          partners_{std::vector<Vertex>(old_graph.size(), kNone), std::vector<Vertex>(new_graph.size(), kNone)} {}

    Partners run() {
        pair(sides_[0]->sink(), sides_[1]->sink());
        match_everywhere([](const Facts& f) { return mix(f.whole[kUp], f.whole[kDown]); }, Ties::InOrder);
        match_everywhere([](const Facts& f) { return f.whole[kUp]; });
        match_everywhere([](const Facts& f) { return f.whole[kDown]; });
        evidence_.emplace(*sides_[0], *sides_[1], partners_[0]);
        spread();
        match_everywhere([](const Facts& f) { return surroundings(f, Skeleton::kRadius - 1); });
        match_by_names();
        step_over_edits();
        match_everywhere([](const Facts& f) { return surroundings(f, 0); });
        match_everywhere([](const Facts& f) { return f.name == 0 ? 0 : mix(f.label, f.name); });
        step_over_edits();
        match_everywhere([](const Facts& f) { return f.whole[kUp]; }, Ties::InOrder);
        return std::move(partners_);
    }

private:
    enum class Ties : std::uint8_t { Skip, InOrder };
    /// 0 keeps a vertex out.
    using Key = std::function<std::uint64_t(std::size_t side, Vertex vertex)>;

    const Facts& facts(std::size_t side, Vertex vertex) const { return (*sides_[side])[vertex]; }
    bool is_free(std::size_t side, Vertex vertex) const { return partners_[side][vertex] == kNone; }

    bool are_strangers(Vertex old_vertex, Vertex new_vertex) const {
        return evidence_ && evidence_->are_strangers(old_vertex, new_vertex);
    }

    void pair(Vertex old_vertex, Vertex new_vertex) {
        partners_[0][old_vertex] = new_vertex;
        partners_[1][new_vertex] = old_vertex;
        for (auto& queue : queues_) {
            queue.push_back(old_vertex);
        }
    }

    void match(const Candidates& candidates, const Key& key, Ties ties) {
        std::array<std::vector<std::pair<std::uint64_t, Vertex>>, 2> keyed;
        for (std::size_t side = 0; side < 2; ++side) {
            for (const Link& link : candidates[side]) {
                if (const std::uint64_t value = is_free(side, link.to) ? key(side, link.to) : 0; value != 0) {
                    keyed[side].emplace_back(mix(value, link.port), link.to);
                }
            }
            std::ranges::sort(keyed[side]);
            keyed[side].erase(std::unique(keyed[side].begin(), keyed[side].end()), keyed[side].end());
        }
        const auto is_tied = [&](std::size_t side, std::size_t at) {
            const auto& list = keyed[side];
            return (at > 0 && list[at - 1].first == list[at].first) ||
                   (at + 1 < list.size() && list[at + 1].first == list[at].first);
        };
        for (std::size_t i = 0, j = 0; i < keyed[0].size() && j < keyed[1].size();) {
            const auto [old_key, old_vertex] = keyed[0][i];
            const auto [new_key, new_vertex] = keyed[1][j];
            if (old_key == new_key && (ties == Ties::InOrder || (!is_tied(0, i) && !is_tied(1, j))) &&
                is_free(0, old_vertex) && is_free(1, new_vertex) && !are_strangers(old_vertex, new_vertex)) {
                pair(old_vertex, new_vertex);
            }
            i += old_key <= new_key ? 1 : 0;
            j += new_key <= old_key ? 1 : 0;
        }
    }

    template <class Of>
    Key by(Of of) const {
        return [this, of](std::size_t side, Vertex vertex) { return of(facts(side, vertex)); };
    }

    template <class Of>
    void match_everywhere(Of of, Ties ties = Ties::Skip) {
        Candidates all;
        for (std::size_t side = 0; side < 2; ++side) {
            for (Vertex vertex = 0; vertex < sides_[side]->size(); ++vertex) {
                if (is_free(side, vertex)) {
                    all[side].push_back({vertex});
                }
            }
        }
        match(all, by(of), ties);
    }

    void match_by_names() {
        if (!evidence_->has_stable_names()) {
            return;
        }
        match_everywhere([](const Facts& f) { return f.name == 0 ? 0 : mix(f.label, f.name); });
        spread();
        match_everywhere([](const Facts& f) { return f.name == 0 ? 0 : mix(f.kind, f.name); });
    }

    /// Empty on both sides if it would be on either.
    Candidates free_neighbours(Vertex old_vertex, Direction direction) const {
        Candidates found;
        for (std::size_t side = 0; side < 2; ++side) {
            for (const Link& link : facts(side, side == 0 ? old_vertex : partners_[0][old_vertex]).links[direction]) {
                if (is_free(side, link.to)) {
                    found[side].push_back(link);
                }
            }
            if (found[side].empty()) {
                return {};
            }
        }
        return found;
    }

    /// The neighbours that are paired, named alike on both sides.
    std::vector<Vertex> paired_neighbours(std::size_t side, Vertex vertex, Direction direction) const {
        std::vector<Vertex> found;
        const std::vector<Link>& links = facts(side, vertex).links[direction];
        for (const Link& link : std::span(links).first(std::min(links.size(), kMostLinksCompared))) {
            if (!is_free(side, link.to)) {
                found.push_back(side == 0 ? link.to : partners_[1][link.to]);
            }
        }
        std::ranges::sort(found);
        return found;
    }

    Key by_company(std::uint64_t Facts::*field) const {
        return [this, field](std::size_t side, Vertex vertex) {
            Hash hash;
            for (const Direction direction : {kUp, kDown}) {
                for (const Vertex neighbour : paired_neighbours(side, vertex, direction)) {
                    hash.add(neighbour);
                }
            }
            return hash.add(facts(side, vertex).*field).value();
        };
    }

    void break_ties(const Candidates& tied, Direction direction) {
        match(tied, by([=](const Facts& f) { return f.whole[direction]; }), Ties::Skip);
        match(tied, by_company(&Facts::label), Ties::Skip);
        for (std::size_t radius = Skeleton::kRadius; radius-- > 0;) {
            match(tied, by([=](const Facts& f) { return mix(f.label, f.near[direction][radius]); }), Ties::Skip);
        }
        match(tied, by([](const Facts& f) { return f.name == 0 ? 0 : mix(f.label, f.name); }), Ties::Skip);
        match(tied, by([=](const Facts& f) { return f.whole[direction]; }), Ties::InOrder);
        match(tied, by([](const Facts& f) { return f.label; }), Ties::InOrder);
    }

    /// Ties wait until nothing else is left, since another path often settles them.
    void spread() {
        while (!queues_[0].empty() || !queues_[1].empty()) {
            const bool sure = !queues_[0].empty();
            const Vertex vertex = queues_[sure ? 0 : 1].front();
            queues_[sure ? 0 : 1].pop_front();
            for (const Direction direction : {kUp, kDown}) {
                if (const Candidates found = free_neighbours(vertex, direction); !found[0].empty() && sure) {
                    match(found, by([](const Facts& f) { return f.label; }), Ties::Skip);
                } else if (!found[0].empty()) {
                    break_ties(found, direction);
                }
            }
        }
    }

    /// Free vertices a few steps on, nearest first. The port is the number of vertices in between.
    std::vector<Link> nearby(std::size_t side, const std::vector<Link>& start, Direction direction) const {
        std::vector<Link> found;
        const auto add = [&](const std::vector<Link>& links, std::uint64_t distance) {
            for (const Link& link : std::span(links).first(std::min(links.size(), kMostLinksCompared))) {
                if (found.size() < kMostNearby && is_free(side, link.to) &&
                    std::ranges::count(found, link.to, &Link::to) == 0) {
                    found.push_back({link.to, distance});
                }
            }
        };
        add(start, 0);
        for (std::size_t at = 0; at < found.size() && found[at].port < Skeleton::kRadius; ++at) {
            add(facts(side, found[at].to).links[direction], found[at].port + 1);
        }
        return found;
    }

    /// Negative when they cannot be the same vertex.
    std::int64_t likeness(const Link& old_link, const Link& new_link, Direction onward) const {
        const Facts& before = facts(0, old_link.to);
        const Facts& after = facts(1, new_link.to);
        if (before.kind != after.kind || are_strangers(old_link.to, new_link.to)) {
            return -1;
        }
        // Skipping must be dear, or a graph that repeats would slip by one period.
        const auto skipped = static_cast<std::int64_t>(2 * (old_link.port + new_link.port));
        std::int64_t shared = 0;
        std::int64_t score = 100 + (before.label == after.label ? 5 : 0) +
                             (before.links[kUp].size() == after.links[kUp].size() ? 3 : 0) +
                             (before.name != 0 && before.name == after.name ? 2 : 0) - skipped;
        score += before.scope != 0 && before.scope == after.scope ? 2 : 0;
        score += before.shape != 0 && before.shape == after.shape ? 4 : 0;
        for (const Direction direction : {kUp, kDown}) {
            const auto old_company = paired_neighbours(0, old_link.to, direction);
            const auto new_company = paired_neighbours(1, new_link.to, direction);
            std::vector<Vertex> common;
            std::ranges::set_intersection(old_company, new_company, std::back_inserter(common));
            shared += std::ssize(common);
            score += 3 * std::ssize(common) -
                     4 * (std::min(std::ssize(old_company), std::ssize(new_company)) - std::ssize(common));
            for (std::size_t radius = 0; radius < Skeleton::kRadius; ++radius) {
                if (before.near[direction][radius] == after.near[direction][radius]) {
                    score += direction == onward ? 2 : 1;
                }
            }
        }
        return before.label == after.label || shared > 0 || before.near[onward][0] == after.near[onward][0] ? score
                                                                                                            : -1;
    }

    bool pair_likeliest(const Candidates& start, Direction direction) {
        std::int64_t best = 0;
        std::pair<Vertex, Vertex> chosen;
        const std::vector<Link> new_links = nearby(1, start[1], direction);
        for (const Link& old_link : nearby(0, start[0], direction)) {
            for (const Link& new_link : new_links) {
                if (const std::int64_t score = likeness(old_link, new_link, direction); score > best) {
                    best = score;
                    chosen = {old_link.to, new_link.to};
                }
            }
        }
        if (best > 0) {
            pair(chosen.first, chosen.second);
        }
        return best > 0;
    }

    void step_over_edits() {
        for (spread(); !queues_[2].empty(); queues_[2].pop_front()) {
            const Vertex vertex = queues_[2].front();
            for (const Direction direction : {kUp, kDown}) {
                if (const Candidates found = free_neighbours(vertex, direction); found[0].size() > kMostNearby) {
                    match(found, by_company(&Facts::kind), Ties::InOrder);
                    spread();
                }
                for (std::size_t tries = 0;
                     tries < kMostNearby && pair_likeliest(free_neighbours(vertex, direction), direction); ++tries) {
                    spread();
                }
            }
        }
    }

    std::array<const Skeleton*, 2> sides_;
    Partners partners_;
    std::optional<NameEvidence> evidence_;  ///< once the surest pairs have shown what names are worth
    /// Old vertices whose pairs have yet to pass on their sure neighbours, their tied ones, and their edited ones.
    std::array<std::deque<Vertex>, 3> queues_;
};

}  // namespace

Partners match_vertices(const Skeleton& old_graph, const Skeleton& new_graph) {
    return Matcher(old_graph, new_graph).run();
}

}  // namespace opscope
