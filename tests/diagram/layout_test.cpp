#include "diagram/layout/layout.h"

#include <QTest>
#include <random>

#include "diagram/layout/row.h"
#include "tests/support/layouts.h"

using namespace opscope;

namespace {

/// Clusters hold runs of boxes and edges point forward, so no folding makes a cycle.
LayoutGraph random_graph(unsigned seed, bool with_clusters) {
    std::minstd_rand random(seed);
    const auto between = [&](unsigned low, unsigned high) {
        return static_cast<double>(low + random() % (high - low));
    };
    LayoutGraph graph{.widest = 400.0 * (seed % 4)};
    std::vector<std::uint32_t> leaves;
    std::uint32_t parent = kNone;
    for (std::uint32_t box = 0, count = 2 + random() % 45; box < count; ++box) {
        if (parent != kNone && random() % 5 == 0) {
            parent = graph.boxes[parent].parent;
        }
        const bool is_cluster = with_clusters && random() % 6 == 0;
        graph.boxes.push_back({{between(30, 160), between(20, 60)}, parent, is_cluster, random() % 2 == 0});
        if (is_cluster) {
            parent = box;
            continue;
        }
        for (std::uint32_t position = 0, inputs = leaves.empty() ? 0 : random() % 4; position < inputs; ++position) {
            const std::size_t reach = random() % 3 == 0 ? leaves.size() : std::min<std::size_t>(leaves.size(), 3);
            graph.edges.push_back({leaves[leaves.size() - 1 - random() % reach], box, position, {between(10, 90), 11}});
        }
        leaves.push_back(box);
    }
    return graph;
}

bool is_inside(const LayoutGraph& graph, std::uint32_t box, std::uint32_t cluster) {
    while (box != kNone && box != cluster) {
        box = graph.boxes[box].parent;
    }
    return box == cluster;
}

LayoutGraph plain_graph(std::size_t boxes, const std::vector<LayoutEdge>& edges) {
    return {std::vector<LayoutBox>(boxes, {{60, 30}}), edges};
}

}  // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private slots:
    void boxes_keep_apart_and_inside_their_clusters() {
        for (unsigned seed = 1; seed <= 60; ++seed) {
            const LayoutGraph graph = random_graph(seed, true);
            const Layout layout = lay_out(graph);
            for (std::uint32_t box = 0; box < graph.boxes.size(); ++box) {
                const std::uint32_t parent = graph.boxes[box].parent;
                const Rect around =
                    parent == kNone ? Rect{0, 0, layout.size.width, layout.size.height} : layout.boxes[parent];
                QVERIFY(around.grown(1e-6).contains(layout.boxes[box].corner()));
                QVERIFY(around.grown(1e-6).contains({layout.boxes[box].right(), layout.boxes[box].bottom()}));
                for (std::uint32_t other = 0; other < box; ++other) {
                    QVERIFY(is_inside(graph, box, other) || !layout.boxes[box].intersects(layout.boxes[other]));
                }
            }
        }
    }

    void edges_point_down_and_avoid_boxes_and_labels() {
        for (unsigned seed = 1; seed <= 60; ++seed) {
            const LayoutGraph graph = random_graph(seed, true);
            const Layout layout = lay_out(graph);
            std::vector<Rect> texts;
            for (std::uint32_t box = 0; box < graph.boxes.size(); ++box) {
                if (const LayoutBox& own = graph.boxes[box]; own.is_cluster) {
                    texts.push_back({layout.titles[box].x, layout.titles[box].y, own.size.width, own.size.height});
                }
            }
            for (const Route& route : layout.routes) {
                QVERIFY(std::ranges::none_of(texts, [&](const Rect& text) { return text.intersects(route.label); }));
                texts.push_back(route.label);
            }
            for (std::size_t index = 0; index < graph.edges.size(); ++index) {
                const LayoutEdge& edge = graph.edges[index];
                const std::vector<Point> points = testing::polyline(layout.routes[index]);
                QVERIFY(layout.boxes[edge.from].grown(1e-6).contains(points.front()));
                QVERIFY(layout.boxes[edge.to].grown(1e-6).contains(points.back()));
                for (std::size_t at = 1; at < points.size(); ++at) {
                    QVERIFY(points[at].y >= points[at - 1].y - 1e-6);
                    const auto is_hit = [&](const Rect& rect) { return rect.grown(-0.01).contains(points[at]); };
                    QVERIFY(std::ranges::none_of(texts, is_hit));
                    for (std::uint32_t box = 0; box < graph.boxes.size(); ++box) {
                        QVERIFY(is_inside(graph, edge.from, box) || is_inside(graph, edge.to, box) ||
                                !is_hit(layout.boxes[box]));
                    }
                }
            }
        }
    }

    void a_limit_narrows_a_staircase() {
        // Each box also feeds the third one after it, so that straight paths drift sideways.
        LayoutGraph graph = plain_graph(12, {});
        for (std::uint32_t box = 0; box + 1 < graph.boxes.size(); ++box) {
            graph.edges.push_back({box, box + 1});
            graph.edges.push_back({box, std::min<std::uint32_t>(box + 3, 11), 1, {50, 11}});
        }
        graph.widest = 0.9 * lay_out(graph).size.width;
        QVERIFY(lay_out(graph).size.width <= graph.widest);
    }

    void the_same_graph_gives_the_same_layout() {
        const LayoutGraph graph = random_graph(7, true);
        QVERIFY(lay_out(graph).boxes == lay_out(graph).boxes);
    }

    void a_tree_has_no_crossing_and_its_inputs_in_order() {
        LayoutGraph graph = plain_graph(121, {});
        for (std::uint32_t box = 1; box < graph.boxes.size(); ++box) {
            graph.edges.push_back({box, (box - 1) / 3, 2 - (box - 1) % 3});
        }
        const Layout layout = lay_out(graph);
        QCOMPARE(testing::count_crossings(graph, layout), 0);
        for (std::uint32_t box = 1; box + 1 < graph.boxes.size(); ++box) {
            QVERIFY(box % 3 == 0 || layout.boxes[box].x > layout.boxes[box + 1].x);
        }
    }

    void the_main_path_is_straight() {
        LayoutGraph graph = plain_graph(20, {});
        for (std::uint32_t box = 1; box < 10; ++box) {
            graph.edges.push_back({box - 1, box, box % 2, {50, 11}});
            graph.edges.push_back({box + 10, box, 1 - box % 2, {50, 11}});
        }
        const Layout layout = lay_out(graph);
        for (std::uint32_t box = 2; box < 10; ++box) {
            QCOMPARE(layout.boxes[box].x, layout.boxes[1].x);
        }
    }

    void two_full_layers_cross_as_often_as_they_must() {
        LayoutGraph graph = plain_graph(7, {});
        for (std::uint32_t pair = 0; pair < 12; ++pair) {
            graph.edges.push_back({pair % 3, 3 + pair / 3, pair % 3});
        }
        QCOMPARE(testing::count_crossings(graph, lay_out(graph)), 3 * 6);  // two of three times two of four
    }

    void a_long_edge_is_one_segment() {
        LayoutGraph graph = plain_graph(5000, {{0, 4999, 1}});
        for (std::uint32_t box = 1; box < 5000; ++box) {
            graph.edges.push_back({box - 1, box});
        }
        QVERIFY(lay_out(graph).routes[0].points.size() < 25);
    }

    void nesting_adds_only_a_margin_and_the_boxes_beside() {
        LayoutGraph graph;
        for (std::uint32_t level = 0; level < 30; ++level) {
            const std::uint32_t parent = level == 0 ? kNone : 2 * level - 1;
            graph.boxes.insert(graph.boxes.end(), {{{60, 30}, parent}, {{40, 14}, parent, true}});
        }
        QVERIFY(lay_out(graph).size.width < 30 * 150);
    }

    void stops_when_asked() {
        const std::atomic<bool> stop = true;
        QVERIFY_THROWS_EXCEPTION(Cancelled, lay_out(random_graph(3, false), {&stop}));
    }

    void a_row_behaves_like_a_vector() {
        std::minstd_rand random(1);
        layout::Row row(500);
        std::vector<std::uint32_t> expected;
        for (std::uint32_t number = 0; number < 500; ++number) {
            const std::uint32_t index = random() % (expected.size() + 1);
            row.insert(index, number);
            expected.insert(expected.begin() + index, number);
            const std::uint32_t probe = random() % expected.size();
            QCOMPARE(row.at(probe), expected[probe]);
            QCOMPARE(row.index_of(expected[probe]), probe);
            if (random() % 3 == 0) {
                row.erase(expected[probe]);
                expected.erase(expected.begin() + probe);
            }
        }
    }
};

QTEST_APPLESS_MAIN(LayoutTest)
#include "layout_test.moc"
