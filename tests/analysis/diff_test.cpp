#include "analysis/diff.h"

#include <algorithm>
#include <set>

#include "analysis/check.h"
#include "dialects/validate.h"
#include "graph/scope.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

class DiffTest : public QObject {
    Q_OBJECT

    static std::string summaries(const Diff& diff) { return join(diff.edits, "\n", &Edit::summary); }

    /// Edits the step, or puts a new one after it. Each edit uses an op or a constant that stands nowhere else.
    static void edit(Recipe& recipe, int index, std::mt19937& random) {
        Recipe::Step& step = recipe.steps[index];
        if (random() % 2 == 0) {
            step.name = "edited";
            if (step.operands.back() != -2) {
                step.op = step.operands.size() == 1 ? "Sin" : "Pow";
            }
            step.constant = 100 + index;
            return;
        }
        for (Recipe::Step& later : recipe.steps) {
            std::ranges::for_each(later.operands, [&](int& operand) { operand += operand >= index ? 1 : 0; });
        }
        recipe.steps.insert(recipe.steps.begin() + index + 1, {.op = "Cos", .operands = {index}, .name = "edited"});
    }

    static Model nested(const std::string& inner) {
        return graph_from(R"(inputs: {x: "float32[?]"}
nodes: [{out: y, op: OpFromGraph, in: [x], call: f}, {out: z, op: OpFromGraph, in: [y], call: f}]
outputs: [z]
graphs: {f: {inputs: {a: "float32[?]"}, outputs: [r], nodes: [)" +
                          inner + "]}}");
    }

private slots:
    void order_and_names_do_not_matter() {
        std::mt19937 random(4);
        for (int round = 0; round < 50; ++round) {
            const Recipe recipe = Recipe::random(random, 200);
            Recipe rebuilt = recipe;
            for (Recipe::Step& step : rebuilt.steps) {
                step.name = std::to_string(random());
                if (step.op == "Add" || step.op == "Mul") {
                    std::ranges::reverse(step.operands);
                }
            }
            COMPARE_TEXT(summaries(diff(recipe.build(), rebuilt.build(&random))), "");
        }
    }

    void k_edits_give_about_k_changes_that_name_them() {
        std::mt19937 random(5);
        for (int round = 0; round < 200; ++round) {
            const Recipe recipe = Recipe::random(random, 300);
            Recipe edited = recipe;
            std::set<int, std::greater<>> places;
            while (std::ssize(places) < 1 + round % 10) {
                places.insert(static_cast<int>(random() % 300));
            }
            for (const int place : places) {
                edit(edited, place, random);
            }
            const Model before = recipe.build();
            const Model after = edited.build(&random);
            const Diff forward = diff(before, after);
            const auto named = std::ranges::count_if(forward.changes, [&](const NodeChange& change) {
                return !change.new_node.empty() && find_node(after, change.new_node)->node().name == "edited";
            });
            QCOMPARE(named, std::ssize(places));
            QVERIFY2(forward.changes.size() <= places.size() + 2 + places.size() / 2, summaries(forward).c_str());
            QVERIFY(diff(after, before).changes.size() <= places.size() + 2 + places.size() / 2);
        }
    }

    void edits_stay_apart_in_a_graph_that_repeats() {
        Recipe recipe;
        for (int index = 0; index < 20'000; index += 2) {
            recipe.steps.push_back({"Tanh", {index - 1}});
            recipe.steps.push_back({"Add", {index - 1, index}});
        }
        Recipe edited = recipe;
        std::mt19937 random(6);
        for (int place = 19'000; place > 0; place -= 1'901) {
            edit(edited, place, random);
        }
        const Diff found = diff(recipe.build(), edited.build());
        QVERIFY2(found.changes.size() == 10, summaries(found).c_str());
    }

    void an_edit_is_told_from_what_followed() {
        Recipe recipe{{{"Mul", {-1, -2}, 2.5}, {"Tanh", {0}}, {"Exp", {1}}}};
        const Model before = recipe.build();
        recipe.steps[0].constant = 3.5;
        COMPARE_TEXT(summaries(diff(before, recipe.build())), "constant 2.5 → 3.5");

        recipe.steps[0].constant_dtype = DType::Float64;
        const Model after = recipe.build();
        const Diff leak = diff(before, after);
        QCOMPARE(leak.edits.size(), 1U);
        QCOMPARE(leak.edits[0].followers, 2);
        QCOMPARE(leak.count(ChangeKind::Changed), 1);
        QCOMPARE(diff_findings(before, after, leak, check(before), check(after)).appeared.size(), 1U);
        QCOMPARE(diff_findings(after, after, diff(after, after), check(after), check(after)).unchanged, 1);
    }

    void weights_count_only_on_request() {
        const auto with_weight = [](const std::string& keys) {
            return graph_from("inputs: {w: {type: \"float32[?]\", shared: true, " + keys +
                              "}}\nnodes: [{out: y, op: Elemwise, in: [w], attrs: {scalar_op: Exp}}]\noutputs: [y]");
        };
        const Model before = with_weight("data: [1, 2]");
        COMPARE_TEXT(summaries(diff(before, with_weight("data: [1, 3]"))), "");
        COMPARE_TEXT(summaries(diff(before, with_weight("data: [1, 3]"), {.weights = true})),
                     "weight 'w': [1.0, 2.0] → [1.0, 3.0]");
        VERIFY_CONTAINS(summaries(diff(before, with_weight("data: [1, 2, 3]"))), "float32[3]");
    }

    void a_removal_inside_a_body_shows_at_each_use() {
        const Model before = nested("{out: s, op: SortOp, in: [a]}, {out: r, op: Softmax, in: [s]}");
        const Model after = nested("{out: r, op: Softmax, in: [a]}");
        const Diff changes = diff(before, after);
        COMPARE_TEXT(join(changes.changes, " ", [](const NodeChange& change) { return path_text(change.old_node); }),
                     "0/0 1/0");
        QCOMPARE(counterpart(before, after, changes, {1, 1}), (NodePath{1, 0}));

        const Comparison both = comparison(before, after, changes);
        validate(*both.merged);
        QCOMPARE(both.marks.size(), 2U);
        COMPARE_TEXT(find_node(*both.merged, both.marks[1].node)->node().op, "SortOp");
    }

    void time_changes_only_beyond_the_spread() {
        const Model model = Recipe{{{"Tanh", {-1}}, {"Exp", {0}}}}.build();
        const Profile before{.calls = 10,
                             .seconds_per_call = 2,
                             .spread = 0.1,
                             .nodes = {{{0}, "", 10, 10, 0.1}, {{1}, "", 10, 10, 0.1}}};
        const Profile after{.calls = 20,
                            .seconds_per_call = 3.1,
                            .spread = 0.1,
                            .nodes = {{{0}, "", 20, 22, 0.1}, {{1}, "", 20, 40, 0.1}}};
        const ProfileDiff times = diff_profiles(model, model, diff(model, model), before, after);
        QVERIFY(times.total.is_significant());
        QCOMPARE(times.nodes.size(), 1U);
        QCOMPARE(times.nodes[0].new_node, NodePath{1});
    }
};

QTEST_APPLESS_MAIN(DiffTest)
#include "diff_test.moc"
