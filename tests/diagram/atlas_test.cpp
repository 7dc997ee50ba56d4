#include "diagram/atlas.h"

#include <set>

#include "diagram/page.h"
#include "diagram/place.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

using Arc = std::pair<ElementId, ElementId>;

Diagram page_of(Model model) {
    const auto subject = std::make_shared<const Subject>(std::make_shared<const Model>(std::move(model)), Overlay{});
    return make_page(subject, {.stubs = false});
}

/// Walks the atlas as a reader does who has opened everything, and follows each line through the gates.
class LineFollower {
public:
    explicit LineFollower(const Atlas& atlas) : atlas_(atlas) {
        for (std::uint32_t index = 0; index < atlas.rooms.size(); ++index) {
            const Room& room = atlas.rooms[index];
            for (std::size_t edge = 0; edge < room.passages.size(); ++edge) {
                for (const Spot& from : ends(index, room.map.edges[edge].from, room.passages[edge].from_gates)) {
                    std::ranges::copy(ends(index, room.map.edges[edge].to, room.passages[edge].to_gates),
                                      std::back_inserter(next_[from]));
                }
            }
        }
    }

    std::set<Arc> arcs() const {
        std::set<Arc> found;
        for (const auto& [start, first] : next_) {
            for (std::vector<Spot> waiting = first; box_at(start).is_element() && !waiting.empty();) {
                const Spot at = waiting.back();
                waiting.pop_back();
                if (box_at(at).is_element()) {
                    found.emplace(box_at(start).element, box_at(at).element);
                } else if (next_.contains(at)) {
                    std::ranges::copy(next_.at(at), std::back_inserter(waiting));
                }
            }
        }
        return found;
    }

private:
    using Spot = std::pair<std::uint32_t, std::uint32_t>;  ///< a room and a box

    const Box& box_at(Spot spot) const { return atlas_.rooms[spot.first].map.boxes[spot.second]; }

    std::vector<Spot> ends(std::uint32_t room, std::uint32_t box, const std::vector<std::uint32_t>& gates) const {
        std::vector<Spot> spots;
        spots.reserve(gates.size());
        for (const std::uint32_t gate : gates) {
            spots.emplace_back(atlas_.room_of[box_at({room, box}).element], gate);
        }
        return gates.empty() ? std::vector<Spot>{{room, box}} : spots;
    }

    const Atlas& atlas_;
    std::map<Spot, std::vector<Spot>> next_;
};

Diagram all_open(const Diagram& page) {
    View view = page.view;
    view.is_open.assign(view.is_open.size(), true);
    return describe(page.subject, view);
}

/// Without the edges into helpers. A folded group may have no such edge, and then a tag takes its place.
std::set<Arc> arcs_of(const Diagram& diagram) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    std::set<Arc> arcs;
    for (const Edge& edge : diagram.edges) {
        const bool feeds_helper = hierarchy.elements[hierarchy.connections[edge.connection].to].host != kNone;
        if (diagram.boxes[edge.from].is_element() && diagram.boxes[edge.to].is_element() && !feeds_helper) {
            arcs.emplace(diagram.boxes[edge.from].element, diagram.boxes[edge.to].element);
        }
    }
    return arcs;
}

/// The arcs that only the first set has, in words.
std::string surplus(const Hierarchy& hierarchy, const std::set<Arc>& first, const std::set<Arc>& second) {
    std::vector<Arc> arcs;
    std::ranges::set_difference(first, second, std::back_inserter(arcs));
    const auto name = [&](ElementId id) { return layer_path(hierarchy, id) + " " + element_label(hierarchy, id); };
    return join(arcs, "; ", [&](const Arc& arc) { return name(arc.first) + " → " + name(arc.second); });
}

}  // namespace

class AtlasTest : public QObject {
    Q_OBJECT

private slots:
    void repeats_share_their_rooms() {
        QCOMPARE(make_atlas(page_of(transformer(40))).rooms.size(), make_atlas(page_of(transformer(20))).rooms.size());
    }

    void every_element_is_drawn_as_exactly_one_box() {
        for (unsigned seed = 1; seed <= 30; ++seed) {
            std::minstd_rand random(seed);
            const Atlas atlas = make_atlas(page_of(random_network(random, 10 * static_cast<int>(seed))));
            std::multiset<ElementId> drawn;
            for (const Room& room : atlas.rooms) {
                for (const Box& box : room.map.boxes) {
                    if (box.is_element()) {
                        drawn.insert(box.element);
                    }
                }
            }
            for (const ElementId id : atlas.drawn_as) {
                QVERIFY2(drawn.count(id) == 1, std::to_string(seed).c_str());
            }
        }
    }

    /// The other way round need not hold, since values that leave one group together share a line.
    void every_edge_of_the_open_graph_can_be_followed() {
        for (unsigned seed = 1; seed <= 30; ++seed) {
            std::minstd_rand random(seed);
            const Diagram page = page_of(random_network(random, 10 * static_cast<int>(seed)));
            const Atlas atlas = make_atlas(page);
            const std::set<Arc> followed = LineFollower(atlas).arcs();
            COMPARE_TEXT(surplus(page.hierarchy(), arcs_of(all_open(page)), followed), "");
        }
    }

    void layers_in_a_row_get_no_other_edge() {
        const Diagram page = page_of(transformer(3));
        const Atlas atlas = make_atlas(page);
        COMPARE_TEXT(surplus(page.hierarchy(), LineFollower(atlas).arcs(), arcs_of(all_open(page))), "");
    }
};

QTEST_GUILESS_MAIN(AtlasTest)
#include "atlas_test.moc"
