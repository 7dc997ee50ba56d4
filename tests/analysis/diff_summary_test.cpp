#include "analysis/diff_summary.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "graph/scope.h"
#include "reports/review.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

class DiffSummaryTest : public QObject {
    Q_OBJECT

    /// Layers of a product, a scale and a Tanh.
    struct Layers {
        int count = 6;
        std::string type = "float32";
        bool is_quantised = false;
        std::string fill = "1";
        std::string scale = "0.5";
        std::string mask = "-3.4e38";
        std::string output = "y";

        std::string layer(int number) const {
            std::string nodes =
                "  - {{out: p{0}, op: MatMul, in: [h{0}, w{0}], name: product{0}, scope: layer.{0}/dense}}\n";
            if (is_quantised) {
                nodes = R"(  - {{out: [q{0}, s{0}, z{0}], op: DynamicQuantizeLinear, in: [h{0}], name: quantise{0}}}
  - {{out: i{0}, op: MatMulInteger, in: [q{0}, w{0}, z{0}], name: integers{0}, scope: layer.{0}/dense}}
  - {{out: c{0}, op: Cast, in: [i{0}], attrs: {{to: 1}}, name: cast{0}, scope: layer.{0}/dense}}
  - {{out: p{0}, op: Mul, in: [c{0}, s{0}], name: rescale{0}, scope: layer.{0}/dense}}
)";
            }
            nodes += R"(  - {{out: m{0}, op: Mul, in: [p{0}, scale], name: scale{0}, scope: layer.{0}/gate}}
  - {{out: h{1}, op: Tanh, in: [m{0}], name: tanh{0}, scope: layer.{0}/gate}}
)";
            return fmt::format(fmt::runtime(nodes), number, number + 1);
        }

        Model build() const {
            std::string constants = fmt::format(
                "  scale: {{type: {0}, data: [{1}]}}\n  mask: {{type: {0}, data: [{2}]}}\n", type, scale, mask);
            std::string nodes;
            for (int number = 0; number < count; ++number) {
                constants += fmt::format("  w{}: {{type: '{}[10,10]', fill: {}}}\n", number,
                                         is_quantised ? "int8" : type, number == 2 ? fill : "1");
                nodes += layer(number);
            }
            return graph_from(fmt::format(R"(family: onnx
opsets: {{"": 17}}
inputs: {{h0: "{}[n,10]"}}
constants:
{}nodes:
{}  - {{out: {}, op: Add, in: [h{}, mask], name: mask}}
outputs: [{}])",
                                          type, constants, nodes, output, count, output));
        }
    };

    static Review review_of(Model before, Model after, const DiffOptions& options = {}) {
        Review review{std::make_shared<const Model>(std::move(before)),
                      std::make_shared<const Model>(std::move(after))};
        review.diff = diff(*review.old_model, *review.new_model, options);
        review.summary = summarise(*review.old_model, *review.new_model, review.diff);
        return review;
    }

    static std::string summary_of(const Layers& after, const DiffOptions& options = {}) {
        return join(review_of(Layers().build(), after.build(), options).summary.lines(), "\n");
    }

private slots:
    void quantisation_is_one_line_and_the_sizes_follow() {
        COMPARE_TEXT(summary_of({.is_quantised = true}),
                     "6 MatMul became MatMulInteger, in layer.0–5/dense\n"
                     "weights: 2.4 kB → 600 B\n"
                     "the same: parameters (600), multiply-adds (600·n), inputs and outputs");
    }

    void an_edit_that_repeats_is_told_once() {
        VERIFY_CONTAINS(summary_of({.scale = "0.25"}), "constant 0.5 → 0.25 at 6 nodes, in layer.0–5/gate\n");
    }

    void more_layers_change_the_sizes() {
        const std::string summary = summary_of({.count = 8});
        VERIFY_CONTAINS(summary, "added 2 MatMul, 2 Mul, 2 Tanh, in layer.6–7");
        VERIFY_CONTAINS(summary, "parameters: 600 → 800\nweights: 2.4 kB → 3.2 kB\nmultiply-adds: 600·n → 800·n");
    }

    void a_number_that_does_not_fit_comes_first() {
        const std::string summary = summary_of({.type = "float16", .mask = "-65504"});
        QVERIFY2(summary.starts_with("constant -3.4e+38 → -65504"), summary.c_str());
        VERIFY_CONTAINS(summary, "6 weights float32 → float16");
        VERIFY_CONTAINS(summary, "inputs: 'h0' float32 → float16");
    }

    void other_weights_are_not_called_no_change() {
        COMPARE_TEXT(summary_of({}), "the graph did not change");
        COMPARE_TEXT(summary_of({.fill = "2"}),
                     "only weights differ\nother values in 1 weight: 'w2', in layer.2/dense; --weights compares them");
        VERIFY_CONTAINS(summary_of({.fill = "2"}, {.weights = true}), "only weights differ\nweight 'w2': element 0");
    }

    void other_data_is_called_data() {
        const auto observed = [](int value) {
            return graph_from(fmt::format(R"(inputs: {{x: "float32[20]"}}
constants: {{seen: {{type: "float32[20]", fill: {}}}}}
nodes: [{{out: y, op: Elemwise, in: [x, seen], attrs: {{scalar_op: Sub}}}}]
outputs: [y])",
                                          value));
        };
        COMPARE_TEXT(review_of(observed(1), observed(2)).summary.verdict, "only data differ");
    }

    void a_renamed_output_is_a_change_for_callers() {
        VERIFY_CONTAINS(summary_of({.output = "logits"}), "outputs: 'logits' added; 'y' removed");
    }

    void scopes_keep_an_added_node_from_a_removed_one() {
        const auto with = [](const std::string& constant, const std::string& scope) {
            return graph_from(fmt::format(R"(family: onnx
opsets: {{"": 17}}
inputs: {{x: "float32[4]"}}
constants: {{c: {{type: float32, data: [{}]}}}}
nodes:
  - {{out: a, op: Exp, in: [x], scope: first}}
  - {{out: b, op: Mul, in: [a, c], scope: {}}}
  - {{out: y, op: Tanh, in: [b], scope: second}}
outputs: [y])",
                                          constant, scope));
        };
        QCOMPARE(diff(with("2", "first"), with("3", "first")).count(ChangeKind::Changed), 1);
        const Diff apart = diff(with("2", "first"), with("3", "second"));
        QCOMPARE(apart.count(ChangeKind::Changed), 0);
        QCOMPARE(apart.count(ChangeKind::Added), 1);
        QCOMPARE(diff(with("2", "old_name"), with("3", "new_name")).count(ChangeKind::Changed), 1);
    }

    void any_two_graphs_fit_the_page_and_each_change_is_in_one_group() {
        std::mt19937 random(9);
        for (int round = 0; round < 30; ++round) {
            Recipe recipe = Recipe::random(random, 300);
            const Model before = recipe.build();
            for (Recipe::Step& step : recipe.steps) {
                step.constant += random() % 3 == 0 ? static_cast<double>(random() % 1000) : 0;
            }
            const Review review = review_of(before, (round % 2 == 0 ? recipe : Recipe::random(random, 200)).build());
            const std::string text = review_text(review, {});
            QVERIFY2(std::ranges::count(text, '\n') <= 40, text.c_str());

            std::vector<int> times(review.diff.changes.size());
            for (const EditGroup& group : review.summary.groups) {
                std::ranges::for_each(group.merged().changes, [&](std::size_t change) { ++times[change]; });
                VERIFY_CONTAINS(review_text(review, {.verbose = true}), group.headline);
            }
            for (std::size_t change = 0; change < times.size(); ++change) {
                QVERIFY(times[change] == 1 || review.diff.changes[change].is_consequence);
            }
            QVERIFY(std::ranges::is_sorted(review.summary.groups, std::greater(), &EditGroup::danger));
        }
    }

    void long_differences_keep_both_sides() {
        const std::vector<Difference> many(9, {"attribute", std::string(300, 'n'), "old", "new"});
        QVERIFY(differences_text(many, &Difference::text).ends_with("old → new"));
    }
};

QTEST_APPLESS_MAIN(DiffSummaryTest)
#include "diff_summary_test.moc"
