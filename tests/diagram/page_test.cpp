#include "diagram/page.h"

#include <QTest>
#include <algorithm>

#include "base/text.h"
#include "diagram/sheet.h"
#include "tests/support/graphs.h"
#include "tests/support/layouts.h"
#include "tests/support/networks.h"
#include "tests/support/pictures.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

Diagram page_of(Model model, Overlay overlay = {}, View view = {}) {
    view.color = view.color == ColorBy::Op ? natural_color(overlay) : view.color;
    return make_page(
        std::make_shared<const Subject>(std::make_shared<const Model>(std::move(model)), std::move(overlay)), view);
}

const Box& card_of(const Diagram& page, const std::string& name) {
    return page.boxes[page.box_of[page.hierarchy().find(require_node(page.subject->model(), name).path())]];
}

QStringList titles_of(const Diagram& page) {
    QStringList titles;
    for (const Box& box : page.boxes) {
        titles << QString::fromStdString(box.lines.at(0).text);
    }
    return titles;
}

/// Each node takes a millisecond, and the one with this name `seconds`.
std::shared_ptr<const Profile> even_profile(const Model& model, const std::string& name = "", double seconds = 0) {
    Profile profile{.calls = 1};
    for (NodeIndex index = 0; index < model.top().nodes.size(); ++index) {
        const Node& node = model.top().nodes[index];
        profile.nodes.push_back({{index}, node.op, 1, node.name == name && !name.empty() ? seconds : 1e-3});
    }
    return std::make_shared<const Profile>(profile);
}

class SmallestText : public Canvas {
public:
    int pixels = 100;

    void text(Point /*at*/, Anchor /*anchor*/, std::string_view /*text*/, Font font, Color /*color*/) override {
        pixels = std::min(pixels, font.pixels);
    }
};

bool flows_downward(const Diagram& diagram) {
    return std::ranges::all_of(diagram.edges, [&](const Edge& edge) {
        return diagram.layout.boxes[edge.from].bottom() < diagram.layout.boxes[edge.to].y;
    });
}

}  // namespace

class PageTest : public QObject {
    Q_OBJECT

private slots:
    void a_repeated_layer_is_drawn_once_with_its_sums() {
        const Diagram page = page_of(transformer(6));
        const QStringList titles = titles_of(page);
        QCOMPARE(titles.count("layer ×6"), 1);
        QCOMPARE(titles.count("query"), 1);
        QVERIFY(titles.contains("past.* (6)") && titles.contains("present.* (6)"));
        QCOMPARE(page.boxes[titles.indexOf("layer ×6")].marks.parameters, 6 * 4 * 8 * 8);
        QCOMPARE(card_of(page, "/encoder/layer.4/attention/query/MatMul").marks.parameters, 6 * 8 * 8);
        QCOMPARE(text_of(card_of(page, "/head/MatMul")), "head|MatMul  B[8×8]");
    }

    void the_last_repeat_feeds_what_follows() {
        const Diagram page = page_of(transformer(6));
        const auto head = static_cast<std::uint32_t>(&card_of(page, "/head/MatMul") - page.boxes.data());
        QCOMPARE(std::ranges::count(page.edges, head, &Edge::to), 1);
        QCOMPARE(text_of(page.boxes[std::ranges::find(page.edges, head, &Edge::to)->from]), "Add");
    }

    void a_repeat_with_a_finding_is_drawn_apart_and_opened() {
        const Model model = transformer(6);
        const std::string name = "/encoder/layer.2/attention/Shape";
        const Diagram page =
            page_of(model, {{{.rule = "rule", .message = "message", .node = require_node(model, name).path()}}});
        const QStringList titles = titles_of(page);
        QVERIFY(titles.contains("layer.0–1 ×2") && titles.contains("layer.2") && titles.contains("layer.3–5 ×3"));
        QCOMPARE(text_of(card_of(page, name)), "Shape");
        QCOMPARE(card_of(page, name).badge, "1");
    }

    void a_cause_in_every_layer_keeps_them_together() {
        const Model model = transformer(6);
        Finding finding{.rule = "rule", .message = "message"};
        for (int layer = 0; layer < 6; ++layer) {
            finding.members.push_back(
                require_node(model, "/encoder/layer." + std::to_string(layer) + "/mlp/Relu").path());
        }
        finding.node = finding.members.front();
        const Diagram page = page_of(model, {{finding}});
        QVERIFY(titles_of(page).contains("layer ×6"));
        QCOMPARE(card_of(page, "/encoder/layer.5/mlp/Relu").badge, "1");
    }

    void a_hot_spot_is_drawn_by_itself() {
        const Model model = transformer(40);
        const std::string name = "/encoder/layer.17/attention/Softmax";
        const Diagram page = page_of(model, {.profile = even_profile(model, name, 5)});
        QCOMPARE(card_of(page, name).shape, Shape::Card);
        QCOMPARE(card_of(page, name).marks.seconds, 5.0);
    }

    void cards_use_the_schemas_and_the_users_names() {
        const Diagram slice = page_of(graph_from(R"(
            family: onnx
            opsets: {"": 17}
            inputs: {x: "float32[batch_size,8]", stop: "int64[1]"}
            constants: {start: {type: "int64[1]", data: [2]}}
            nodes: [{out: y, op: Slice, in: [x, start, stop]}]
            outputs: [y]
        )"));
        QCOMPARE(text_of(card_of(slice, "y")), "Slice|starts=2");
        QCOMPARE(slice.edges[1].label, std::vector<std::string>{"ends"});
        QCOMPARE(text_of(slice.boxes[0]), "x|b×8");
        QVERIFY(contains(slice.key, "b = batch_size"));

        const Diagram formula = page_of(graph_from(R"(
            inputs: {x: "float32[3]", bias: {type: "float32[3]", shared: true}}
            nodes: [{out: y, op: Elemwise, in: [x, bias], attrs: {scalar_op: Sub}}]
            outputs: [y]
        )"),
                                        {}, {.shows_ids = true});
        QCOMPARE(text_of(card_of(formula, "y")), "y = x - bias|bias[3]|#0");
    }

    void a_constant_that_differs_between_repeats_is_not_shown() {
        Network net;
        ValueId value = net.input("x");
        for (int layer = 0; layer < 3; ++layer) {
            net.scope = "layer." + std::to_string(layer);
            value = net.op("", "Div", {net.op("", "Sub", {net.linear("", value), net.scalar(layer)}), net.scalar(2)});
        }
        net.output(value, "y");
        const Diagram page = page_of(net.model());
        QCOMPARE(text_of(card_of(page, "/layer.1/Sub")), "Sub|B=varies");
        QCOMPARE(text_of(card_of(page, "/layer.1/Div")), "Div|B=2.0");
    }

    void both_sides_of_a_change_are_shown() {
        const std::string change = "attribute " + std::string(300, 'a') + " → new";
        const Diagram page = page_of(nested_model(), {.changes = {{{{0}, ChangeKind::Changed, change}}}});
        QVERIFY(contains(replace_all(text_of(card_of(page, "0")), "|", " "), "→ new"));
    }

    void cost_colours_the_heaviest_card() {
        Network net;
        const ValueId light = net.linear("light", net.input("x"));
        net.output(net.op("heavy", "MatMul", {light, net.weight("w", {8, 80})}), "y");
        for (const ColorBy color : {ColorBy::MultiplyAdds, ColorBy::Parameters}) {
            const Diagram page = page_of(net.model(), {}, {.color = color});
            QCOMPARE(card_of(page, "y").paint, Theme::light().heat(1));
            QCOMPARE(card_of(page, "/light/MatMul").paint, Theme::light().heat(0.1));
        }
    }

    void any_graph_fits_the_page_and_loses_no_time() {
        std::minstd_rand random(7);
        for (int round = 0; round < 40; ++round) {
            const Model model = round == 0 ? training_model(4000) : random_network(random, 1 + round * round);
            const Diagram page = page_of(model, {.profile = even_profile(model)});
            const Size size = sheet_size(page);
            QVERIFY2(size.width <= 1400 && size.height <= 2000, qPrintable(QString::number(round)));
            SmallestText smallest;
            draw_sheet(smallest, page);
            QCOMPARE(smallest.pixels, 11);
            QVERIFY(flows_downward(page));
            double seconds = 0;
            for (const Box& box : page.boxes) {
                seconds += box.is_element() && box.shape != Shape::Cluster ? box.marks.seconds : 0;
            }
            QCOMPARE(std::llround(seconds * 1e3), std::ssize(model.top().nodes));
        }
    }

    void no_choice_of_folds_makes_a_cycle() {
        std::minstd_rand random(9);
        for (int round = 0; round < 120; ++round) {
            const Model model =
                round % 4 == 0 ? transformer(2 + round % 5, round % 8 == 0) : random_network(random, 60);
            const auto subject = std::make_shared<const Subject>(std::make_shared<const Model>(model), Overlay());
            View view;
            for (std::size_t id = 0; id < subject->hierarchy().elements.size(); ++id) {
                view.is_open.push_back(random() % 5 != 0);
                view.is_apart.push_back(random() % 3 == 0);
            }
            QVERIFY(flows_downward(make_diagram(subject, view)));
        }
    }

    void every_node_can_be_shown() {
        const auto subject = std::make_shared<const Subject>(std::make_shared<const Model>(transformer(3)), Overlay());
        View view;
        show_every_node(subject->hierarchy(), view);
        QCOMPARE(std::ranges::count(describe(subject, view).boxes, Shape::Card, &Box::shape),
                 std::ssize(subject->model().top().nodes));
    }
};

QTEST_APPLESS_MAIN(PageTest)
#include "page_test.moc"
