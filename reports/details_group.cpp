// What a group of elements amounts to.
#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "diagram/contents.h"
#include "reports/details_writer.h"

namespace opscope::details {
namespace {

struct OpTally {
    std::string_view name;
    std::int64_t count = 0;
    ElementId first = kNone;
};

/// One connection for each value that crosses the edge of a group. `inside` is sorted.
std::vector<const Connection*> crossings(const Hierarchy& hierarchy, const std::vector<ElementId>& inside, bool leave) {
    std::vector<const Connection*> found;
    std::set<std::pair<std::uint32_t, ValueId>> seen;
    for (const ElementId id : inside) {
        for (const std::uint32_t index : leave ? hierarchy.outgoing[id] : hierarchy.incoming[id]) {
            const Connection& connection = hierarchy.connections[index];
            const bool crosses = !std::ranges::binary_search(inside, leave ? connection.to : connection.from);
            if (crosses && seen.emplace(connection.scope, connection.value).second) {
                found.push_back(&connection);
            }
        }
    }
    return found;
}

}  // namespace

void write_boundary(Writer& out, ElementId group) {
    const Hierarchy& hierarchy = out.hierarchy;
    std::vector<ElementId> inside = hierarchy.subtree(group);
    std::ranges::sort(inside);
    const auto add_maker = [&](const Connection* connection) {
        out.row({out.link(connection->from), out.type_of(hierarchy.value_of(*connection))});
    };
    out.list(crossings(hierarchy, inside, false), add_maker);
    out.section("Inputs");
    out.list(crossings(hierarchy, inside, true), add_maker);
    out.section("Results");
}

void write_op_counts(Writer& out, std::span<const ElementId> elements) {
    constexpr std::size_t kMostOps = 12;
    const Hierarchy& hierarchy = out.hierarchy;
    std::map<std::string_view, OpTally> by_name;
    for (const ElementId id : elements) {
        // Small constants are no elements, so a count of the others would mislead.
        if (hierarchy.node_of(id) != nullptr && !hierarchy.definition_of(id).has(Trait::HoldsConstant)) {
            const std::string_view name = op_name(hierarchy, id);
            ++by_name.try_emplace(name, OpTally{name, 0, id}).first->second.count;
        }
    }
    std::vector<OpTally> tallies;
    for (const auto& [name, tally] : by_name) {
        tallies.push_back(tally);
    }
    std::ranges::stable_sort(tallies, std::greater(), &OpTally::count);
    for (const OpTally& tally : std::span(tallies).first(std::min(tallies.size(), kMostOps))) {
        out.row({{.text = plain(tally.name).text, .element = tally.first}}, {plain(format_count(tally.count))});
    }
    if (tallies.size() > kMostOps) {
        out.row({faint("and " + plural(static_cast<std::int64_t>(tallies.size() - kMostOps), "other op"))});
    }
    out.section("Most used ops");
}

}  // namespace opscope::details
