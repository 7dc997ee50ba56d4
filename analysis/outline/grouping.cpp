#include "analysis/outline/grouping.h"

#include <algorithm>

#include "analysis/outline/cuts.h"
#include "analysis/outline/numbered_names.h"
#include "base/hash.h"
#include "dialects/definition.h"

namespace opscope::outline {
namespace {

constexpr std::uint32_t kMostChildren = 4;
/// A level with fewer units is easy to read as it is.
constexpr std::uint32_t kCrowdedLevel = 12;
constexpr std::uint32_t kLongestLayer = 14;
/// So many units without a name, among some that have one, are glue between the modules.
constexpr std::uint32_t kShortestGlue = 4;
/// Fewer blocks that differ in size say more one by one.
constexpr std::uint32_t kFewestOfVariedSize = 5;
/// Keeps nested skip connections from costing quadratic time.
constexpr int kDeepestNesting = 8;

bool reads_turn_before(const Level& level, const Tandem& tandem) {
    const Range before = tandem.turn(0);
    const auto is_before = [&](Vertex source) { return source >= before.begin && source < before.end; };
    for (Vertex vertex = before.end; vertex < tandem.turn(1).end; ++vertex) {
        if (std::ranges::any_of(level.dag.sources[vertex], is_before)) {
            return true;
        }
    }
    return false;
}

/// The longest pieces of the range in which `key` stays the same.
template <class Key>
std::vector<Range> runs_of_equals(Range range, Key key) {
    std::vector<Range> runs;
    for (std::uint32_t at = range.begin; at < range.end; ++at) {
        if (at == range.begin || key(at) != key(at - 1)) {
            runs.push_back({at, at});
        }
        ++runs.back().end;
    }
    return runs;
}

}  // namespace

Unit Grouping::unit_of(BlockId id) const {
    const Block& block = blocks_[id];
    return {id, Hash().add(block.form).add(name_stem(block.name)).value()};
}

std::uint64_t Grouping::sizes_of(const Level& level, Range range) const {
    Hash hash;
    for (std::uint32_t at = range.begin; at < range.end; ++at) {
        hash.add(blocks_[level.units[at].block].sizes);
    }
    return hash.value();
}

bool Grouping::is_wanted(const Level& level, const Tandem& tandem) const {
    std::uint32_t nodes = 0;
    bool has_weights = false;
    bool has_scope = false;
    for (std::uint32_t at = tandem.begin; at < tandem.turn(0).end; ++at) {
        const Block& block = blocks_[level.units[at].block];
        nodes += block.nodes;
        has_weights |= block.has_weights;
        has_scope |= block.has_scope;
    }
    bool has_equal_sizes = false;
    for (std::uint32_t turn = 1; turn < tandem.count && !has_equal_sizes; ++turn) {
        has_equal_sizes = sizes_of(level, tandem.turn(turn - 1)) == sizes_of(level, tandem.turn(turn));
    }
    if (!has_equal_sizes && tandem.count < kFewestOfVariedSize) {
        return false;
    }
    if (tandem.period == 1 && has_scope && nodes > 1) {
        return true;
    }
    // A few branches side by side, such as query, key and value, are things of their own.
    if (tandem.count < 4 && !reads_turn_before(level, tandem)) {
        return false;
    }
    const std::uint32_t hidden = (tandem.count - 1) * nodes;
    return hidden >= (has_weights ? 3 : 6);
}

Level Grouping::with_series(const Level& level) {
    std::vector<Range> turns;
    std::vector<Range> runs;
    std::uint32_t saved = 0;
    for (const Tandem& tandem : find_tandems(level, [&](const Tandem& found) { return is_wanted(level, found); })) {
        runs.push_back({tandem.begin - saved, tandem.begin - saved + tandem.count});
        saved += tandem.count * (tandem.period - 1);
        for (std::uint32_t turn = 0; tandem.period > 1 && turn < tandem.count; ++turn) {
            turns.push_back(tandem.turn(turn));
        }
    }
    return with_series_of_equals(with_groups(level, BlockKind::Repeat, turns), runs);
}

/// Equal tokens leave open how the units of a turn are wired, and how large their weights are.
Level Grouping::with_series_of_equals(const Level& level, const std::vector<Range>& runs) {
    const auto form_at = [&](std::uint32_t at) { return level.units[at].token; };
    const auto sizes_at = [&](std::uint32_t at) { return blocks_[level.units[at].block].sizes; };
    std::vector<Range> series;
    for (const Range run : runs) {
        for (const Range alike : runs_of_equals(run, form_at)) {
            const std::vector<Range> equals = runs_of_equals(alike, sizes_at);
            if (alike.size() >= kFewestOfVariedSize && 4 * equals.size() > 3 * std::size_t{alike.size()}) {
                series.push_back(alike);
            } else {
                series.insert(series.end(), equals.begin(), equals.end());
            }
        }
    }
    std::erase_if(series, [](Range range) { return range.size() < 2; });
    return with_groups(level, BlockKind::Series, series);
}

bool Grouping::is_plain_node(const Block& block) const {
    if (block.kind != BlockKind::Node || block.has_scope) {
        return false;
    }
    const OpDefinition& definition = definition_of(scope_, scope_.node(block.node));
    const bool holds_graph = std::ranges::any_of(scope_.node(block.node).bodies, &Body::is_cluster);
    return definition.is_defined() && !definition.is_transfer() && !holds_graph;
}

bool Grouping::is_finishing_touch(const Block& block) const {
    if (!is_plain_node(block)) {
        return false;
    }
    const Node& node = scope_.node(block.node);
    const OpKind kind = definition_of(scope_, node).kind;
    const auto is_data = [&](ValueId input) { return input != kNone && roles_.of_value[input] == Content::Data; };
    const bool is_simple = kind == OpKind::Elementwise || (block.has_weights && kind != OpKind::LinearAlgebra);
    return is_simple && std::ranges::count_if(node.inputs, is_data) == 1;
}

/// A layer ends before the next product, and before a node that reads anything from outside it.
Level Grouping::with_layers(const Level& level) {
    std::vector<Range> layers;
    for (std::uint32_t at = 0; at < level.size(); ++at) {
        const Block& block = blocks_[level.units[at].block];
        if (!is_plain_node(block)) {
            continue;
        }
        const std::vector<Vertex>& sources = level.dag.sources[at];
        const auto is_inside = [&](Vertex source) { return source >= layers.back().begin; };
        const auto is_near = [&](Vertex source) { return is_inside(source) || level.units[source].is_shared; };
        const bool has_room = !layers.empty() && layers.back().end == at && layers.back().size() < kLongestLayer;
        if (has_room && std::ranges::any_of(sources, is_inside) && std::ranges::all_of(sources, is_near) &&
            !level.units[at - 1].is_shared &&
            definition_of(scope_, scope_.node(block.node)).kind != OpKind::LinearAlgebra) {
            ++layers.back().end;
        } else {
            layers.push_back({at, at + 1});
        }
    }
    std::erase_if(layers, [&](Range range) { return range.size() < 2 || range.size() == level.size(); });
    return with_groups(level, BlockKind::Layer, layers);
}

bool Grouping::is_named(const Unit& unit) const {
    const Block& block = blocks_[unit.block];
    const bool holds_graph =
        block.node != kNone && std::ranges::any_of(scope_.node(block.node).bodies, &Body::is_cluster);
    return block.has_scope || block.kind == BlockKind::Series || holds_graph;
}

Level Grouping::with_glue(const Level& level) {
    std::vector<Range> runs =
        runs_of_equals({0, level.size()}, [&](std::uint32_t at) { return is_named(level.units[at]); });
    std::erase_if(runs, [&](Range run) { return run.size() < kShortestGlue || is_named(level.units[run.begin]); });
    return with_groups(level, BlockKind::Region, runs);
}

/// The activation after a residual block, or the scale after a normalisation, belongs to it.
Level Grouping::with_regions(const Level& level) {
    std::vector<Range> regions = single_entry_regions(level);
    const std::vector<std::vector<Vertex>> readers = level.dag.readers();
    for (std::size_t index = 0; index < regions.size(); ++index) {
        std::uint32_t& end = regions[index].end;
        const std::uint32_t next = index + 1 < regions.size() ? regions[index + 1].begin : level.size() - 1;
        const std::uint32_t limit = std::min(next, end + 2);
        while (end < limit && readers[end - 1] == std::vector{end} &&
               is_finishing_touch(blocks_[level.units[end].block])) {
            ++end;
        }
    }
    return with_groups(level, BlockKind::Region, regions);
}

Level Grouping::with_groups(const Level& level, BlockKind kind, const std::vector<Range>& ranges) {
    const int deeper = kind == BlockKind::Stretch ? 0 : 1;
    nesting_ += deeper;
    std::vector<Unit> units;
    for (const Range range : ranges) {
        const bool is_plain = kind == BlockKind::Series || kind == BlockKind::Layer;
        units.push_back(is_plain ? add_block(kind, slice(level, range)) : add_group(kind, slice(level, range)));
    }
    nesting_ -= deeper;
    return contract(level, ranges, units);
}

Unit Grouping::add_group(BlockKind kind, const Level& level, std::string scope_name) {
    const bool is_fresh = kind != BlockKind::Stretch;
    const bool may_nest = nesting_ < kDeepestNesting;
    Level grouped = is_fresh ? in_natural_order(level) : level;
    if (is_fresh && may_nest) {
        grouped = with_series(grouped);
    }
    const auto has_scope = [&](const Unit& unit) {
        const Block& block = blocks_[unit.block];
        return block.has_scope || (block.kind == BlockKind::Series && blocks_[block.children.front()].has_scope);
    };
    const bool has_scopes = std::ranges::any_of(grouped.units, has_scope);
    if (may_nest && !has_scopes && grouped.size() > kCrowdedLevel) {
        grouped = with_regions(grouped);
    }
    if (is_fresh && grouped.size() > kMostChildren) {
        grouped = with_layers(grouped);
    }
    if (is_fresh && may_nest && has_scopes) {
        grouped = with_glue(grouped);
    }
    if (grouped.size() > kMostChildren) {
        grouped = with_groups(grouped, BlockKind::Stretch, quarters(grouped));
    }
    return add_block(kind, grouped, std::move(scope_name));
}

Unit Grouping::add_block(BlockKind kind, const Level& level, std::string scope_name) {
    Block block{.kind = kind, .name = std::move(scope_name), .nodes = 0, .sizes = sizes_of(level, {0, level.size()})};
    block.has_scope = !block.name.empty();
    Hash form;
    for (Vertex vertex = 0; vertex < level.size(); ++vertex) {
        const Block& child = blocks_[level.units[vertex].block];
        block.children.push_back(level.units[vertex].block);
        block.nodes += child.nodes;
        block.has_weights |= child.has_weights;
        form.add(child.form);
        std::vector<Vertex> sources = level.dag.sources[vertex];
        if (child.node == kNone) {
            std::ranges::sort(sources);
        }
        for (const Vertex source : sources) {
            form.add(source);
        }
    }
    block.form = form.value();
    blocks_.push_back(std::move(block));
    return unit_of(static_cast<BlockId>(blocks_.size() - 1));
}

}  // namespace opscope::outline
