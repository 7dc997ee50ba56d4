#include <QTest>
#include <algorithm>
#include <random>
#include <set>

#include <fmt/core.h>

#include "analysis/variables/changes.h"
#include "analysis/variables/times.h"
#include "diagram/page.h"
#include "formats/load.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/pictures.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

/// `variables` is the inside of a YAML map.
Model model_with(const std::string& variables) {
    return graph_from(fmt::format(R"(
        model: {{float: float64, variables: {{{}}}}}
        inputs: {{a: "float64[]"}}
        nodes:
          - {{out: p, op: Elemwise, attrs: {{scalar_op: Exp}}, in: [a], type: "float64[]", scope: a/density}}
          - {{out: q, op: Elemwise, attrs: {{scalar_op: Neg}}, in: [p], type: "float64[]", shares: {{b/density: 0.75, a/gradient: 0.25}}}}
        outputs: [q]
    )",
                                  variables));
}

std::string changes_between(const std::string& before, const std::string& after) {
    return join(variable_changes(model_with(before), model_with(after)), " | ",
                [](const VariableChange& change) { return change.name + ": " + change.summary; });
}

std::shared_ptr<const Subject> subject_of(Model model, Overlay overlay = {}) {
    return std::make_shared<const Subject>(std::make_shared<const Model>(std::move(model)), std::move(overlay));
}

Model shops(const std::string& name = "shops") {
    return load(data_path("pymc/" + name + ".yaml"));
}

const Box* box_titled(const Diagram& page, const std::string& title) {
    const auto found = std::ranges::find(page.boxes, title, [](const Box& box) { return box.lines.at(0).text; });
    return found != page.boxes.end() ? &*found : nullptr;
}

}  // namespace

/// The model of the fixtures is in make_pymc_models.py.
class VariablesTest : public QObject {
    Q_OBJECT

private slots:
    void a_shared_node_divides_its_time() {
        const Model model = model_with("a: {role: free}, b: {role: potential}");
        const Profile profile{.calls = 1, .nodes = {{{0}, "Elemwise", 1, 2.0}, {{1}, "Elemwise", 1, 8.0}}};
        const std::vector<VariableTime> times = variable_times(model, profile, TimeShares(model, profile));
        QCOMPARE(times[0].density, 2.0);
        QCOMPARE(times[0].gradient, 2.0);
        QCOMPARE(times[0].shared, 2.0);
        QCOMPARE(times[1].total(), 6.0);
    }

    void the_cards_of_any_profile_add_up_to_it() {
        std::minstd_rand random(1);
        for (int round = 0; round < 20; ++round) {
            Model model = shops(round % 2 == 0 ? "shops" : "shops_compiled");
            Profile profile{.calls = 1};
            double whole = 0;
            for (NodeIndex index = 0; index < model.top().nodes.size(); ++index) {
                profile.nodes.push_back(
                    {{index}, model.top().nodes[index].op, 1, static_cast<double>(1 + random() % 1000)});
                whole += profile.nodes.back().seconds;
            }
            const Diagram page =
                make_page(subject_of(std::move(model), {.profile = std::make_shared<const Profile>(profile)}),
                          {.color = ColorBy::Time});
            double shown = 0;
            for (const Box& box : page.boxes) {
                shown += box.shape == Shape::Cluster ? 0 : box.marks.seconds;
            }
            QVERIFY(std::abs(shown / whole - 1) < 1e-9);
        }
    }

    void an_edit_is_told_in_the_models_words_data() {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("told");
        const QString normal = "b: {role: free, distribution: Normal, parameters: [[mu, '0', m], [sigma, '1', s]]";
        QTest::newRow("prior") << normal + "}" << QString(normal).replace("'1', s", "'10', t") + "}"
                               << "b: Normal(0, 1) → Normal(0, 10)";
        QTest::newRow("distribution") << normal + "}" << QString(normal).replace("Normal", "Cauchy") + "}"
                                      << "b: Normal(0, 1) → Cauchy(0, 1)";
        QTest::newRow("hidden") << normal + "}" << QString(normal).replace("'1', s", "'1', t") + "}"
                                << "b: sigma differs in numbers or steps that '1' does not show";
        QTest::newRow("dims") << normal + ", axes: [[shop, 4]]}" << normal + ", axes: [[shop, 5]]}"
                              << "b: dims shop (4) → shop (5)";
        QTest::newRow("data") << "b: {role: data, data_digest: x}"
                              << "b: {role: data, data_digest: y}"
                              << "b: other values";
        QTest::newRow("renamed") << normal + "}" << QString(normal).replace(0, 1, "c") + "}"
                                 << "c: Normal(0, 1) | b: Normal(0, 1)";
        QTest::newRow("moved") << normal + "}, c: {role: data}"
                               << "c: {role: data}, " + normal + "}"
                               << "";
    }

    void an_edit_is_told_in_the_models_words() {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(QString, told);
        COMPARE_TEXT(changes_between(before.toStdString(), after.toStdString()), told.toStdString());
    }

    void the_picture_is_the_model() {
        for (const char* name : {"shops", "shops_compiled"}) {
            const Diagram page = make_page(subject_of(shops(name)), {});
            std::set<std::string> edges;
            for (const Edge& edge : page.edges) {
                edges.insert(page.boxes[edge.from].lines[0].text + ">" + page.boxes[edge.to].lines[0].text);
            }
            COMPARE_TEXT(
                join(edges, " "),
                "expected>sold level>expected noise>sold price>expected slope>expected slope>penalty spread>level");
            COMPARE_TEXT(text_of(*box_titled(page, "level")), "level|~ Normal(0, spread)");
            COMPARE_TEXT(box_titled(page, "sold")->tally, "observed");
            COMPARE_TEXT(page.boxes[box_titled(page, "level")->parent].lines[0].text, "shop (4)");
        }
    }

    void a_card_unfolds_to_its_input_and_its_ops() {
        const auto subject = subject_of(shops());
        const Hierarchy& hierarchy = subject->hierarchy();
        const auto card = std::ranges::find(hierarchy.elements, "level", &Element::title) - hierarchy.elements.begin();
        std::set<std::string> inside;
        for (const ElementId id : hierarchy.subtree(static_cast<ElementId>(card))) {
            const Node* node = hierarchy.node_of(id);
            const Value* value = hierarchy.value_of(id);
            inside.insert(node != nullptr ? node->scope : value != nullptr ? value->name : "");
        }
        for (const char* wanted : {"level", "level/density", "level/gradient"}) {
            QVERIFY2(inside.contains(wanted), wanted);
        }
    }

    void variables_from_a_loop_share_a_card() {
        std::string variables = "a: {role: free, distribution: Normal, input: a}, b: {role: potential}";
        for (int group = 0; group < 200; ++group) {
            variables += fmt::format(", effect_{}: {{role: free, distribution: Normal, parents: [a], axes: [{}]}}",
                                     group, group % 7);
        }
        const Diagram page = make_page(subject_of(model_with(variables)), {});
        QCOMPARE(page.boxes.size(), 3U);
    }
};

QTEST_APPLESS_MAIN(VariablesTest)
#include "variables_test.moc"
