#include "diagram/badges.h"

#include <numeric>

#include "diagram/drawing.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/pictures.h"

using namespace opscope;
using namespace opscope::testing;

/// Where the numbers of findings are drawn.
class BadgesTest : public QObject {
    Q_OBJECT

    /// Notes the room that each text takes.
    struct TextPlaces : Canvas {
        std::vector<std::pair<std::string, Rect>> texts;

        void text(Point at, Anchor anchor, std::string_view words, Font font, Color /*color*/) override {
            const double width = text_width(words, font);
            const double left = at.x - width * static_cast<int>(anchor) / 2;
            texts.emplace_back(words, Rect{left, at.y - font.baseline(), width, font.line_height()});
        }
    };

    static std::vector<std::uint32_t> below(std::size_t count) {
        std::vector<std::uint32_t> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        return numbers;
    }

    static Overlay findings_at(const std::vector<NodePath>& nodes) {
        Overlay overlay;
        for (const NodePath& node : nodes) {
            overlay.findings.push_back({.rule = "rule", .node = node});
        }
        return overlay;
    }

    static void verify_no_text_is_covered(const Diagram& diagram) {
        TextPlaces places;
        draw_parts(places, diagram, below(diagram.boxes.size()), below(diagram.edges.size()));
        int badges = 0;
        for (std::uint32_t box = 0; box < diagram.boxes.size(); ++box) {
            if (diagram.boxes[box].badge.empty()) {
                continue;
            }
            ++badges;
            const Rect badge = badge_rect(diagram, box);
            QVERIFY(diagram.layout.boxes[box].united(badge).width <= diagram.layout.boxes[box].width + 1e-6);
            for (const auto& [words, place] : places.texts) {
                QVERIFY2(words == diagram.boxes[box].badge || !place.intersects(badge), words.c_str());
            }
        }
        QVERIFY(badges > 0);
    }

private slots:
    void a_badge_covers_no_text() {
        const auto model = std::make_shared<const Model>(transformer(3));
        std::vector<NodePath> nodes;
        for (std::uint32_t index = 0; index < 3 * model->top().nodes.size(); index += 2) {
            nodes.push_back({index % static_cast<std::uint32_t>(model->top().nodes.size())});
        }
        for (const Style style : {Style::Cards, Style::Classic}) {
            const auto subject = std::make_shared<const Subject>(model, findings_at(nodes), style);
            for (const std::int64_t depth : {0, 1, 2, 9}) {
                verify_no_text_is_covered(
                    make_diagram(subject, {.is_open = open_to_depth(subject->hierarchy(), depth)}));
            }
        }
    }

    void an_open_op_shows_its_own_finding_beside_one_inside_it() {
        const Diagram diagram = diagram_of(nested_model(), findings_at({{1, 0}, {1}}));
        QCOMPARE(diagram.boxes[diagram.box_of[diagram.hierarchy().find({1, 0})]].badge, "1");
        QCOMPARE(diagram.boxes[diagram.box_of[diagram.hierarchy().find({1})]].badge, "2");
        verify_no_text_is_covered(diagram);
    }

    void a_box_gives_the_numbers_of_all_its_findings() {
        const Diagram diagram =
            diagram_of(nested_model(), findings_at({{0}, {0}, {0}, {0}, {2}, {0}, {2}, {2}, {2}, {0}}));
        COMPARE_TEXT(diagram.boxes[diagram.box_of[diagram.hierarchy().find({0})]].badge, "1–4,6,10");
        COMPARE_TEXT(diagram.boxes[diagram.box_of[diagram.hierarchy().find({2})]].badge, "5,7–9");
        COMPARE_TEXT(badge_text(std::vector<std::uint32_t>{0, 1, 3, 4, 20}), "1,2,4,5+");
    }
};

QTEST_APPLESS_MAIN(BadgesTest)
#include "badges_test.moc"
