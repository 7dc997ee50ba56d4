#include <QTest>
#include <algorithm>
#include <array>
#include <random>

#include "exec/compare.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

constexpr std::int64_t kWidth = 40;
constexpr std::array kOps{"MatMul", "MatMul", "Add", "Sub", "Mul", "Tanh", "Softsign", "LeakyRelu"};

/// One node, whose operands are earlier steps. Step 0 is the input.
struct Step {
    std::string op;
    std::array<std::size_t, 2> operands{};
    unsigned weight_seed = 0;
    double setting = 0.7;
    bool is_negated = false;  ///< by a node of its own after it
};

std::vector<Step> random_steps(std::minstd_rand& random, std::size_t count) {
    std::vector<Step> steps(1);
    while (steps.size() < count) {
        const std::size_t near = steps.size() - 1 - random() % std::min<std::size_t>(steps.size(), 2);
        steps.push_back(
            {kOps[random() % kOps.size()], {near, random() % steps.size()}, static_cast<unsigned>(random())});
    }
    return steps;
}

void plant_edit(Step& step, std::minstd_rand& random) {
    if (random() % 4 == 0) {
        step.is_negated = true;
    } else if (step.op == "MatMul") {
        ++step.weight_seed;
    } else if (step.op == "Mul" || step.op == "LeakyRelu") {
        step.setting = 0.2;
    } else if (step.op == "Add" || step.op == "Sub") {
        step.op = step.op == "Add" ? "Sub" : "Add";
    } else {
        step.op = "Sigmoid";
    }
}

Array random_weight(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<double> numbers(kWidth * kWidth);
    std::ranges::generate(numbers, [&] { return (static_cast<double>(random() % 2001) - 1000) / 3600; });
    return Array::of_reals(DType::Float32, {kWidth, kWidth}, numbers);
}

/// Each node is named `prefix` and the number of its step. Results that nothing reads are outputs.
Model model_of(const std::vector<Step>& steps, const std::string& prefix) {
    const Type type = tensor_type(DType::Float32, {kWidth, kWidth});
    Graph graph;
    std::vector<ValueId> results{graph.add_input("x", type)};
    std::vector<bool> is_read(steps.size());
    for (const Step& step : std::span(steps).subspan(1)) {
        Node node{.op = step.op, .name = prefix + std::to_string(results.size()), .opset = 17};
        node.inputs = {results[step.operands[0]]};
        is_read[step.operands[0]] = true;
        if (step.op == "MatMul") {
            node.inputs.push_back(graph.add_constant(random_weight(step.weight_seed)));
        } else if (step.op == "Mul") {
            node.inputs.push_back(graph.add_constant(Array::of_reals(DType::Float32, {}, std::array{step.setting})));
        } else if (step.op == "LeakyRelu") {
            node.attributes.set("alpha", step.setting);
        } else if (step.op == "Add" || step.op == "Sub") {
            node.inputs.push_back(results[step.operands[1]]);
            is_read[step.operands[1]] = true;
        }
        ValueId result = graph.add_node(node, {type}).outputs[0];
        if (step.is_negated) {
            result =
                graph.add_node({.op = "Neg", .name = node.name, .opset = 17, .inputs = {result}}, {type}).outputs[0];
        }
        results.push_back(result);
    }
    for (std::size_t at = 1; at < steps.size(); ++at) {
        if (!is_read[at]) {
            graph.outputs.push_back(results[at]);
        }
    }
    return {.family = Family::Onnx, .graphs = {graph}};
}

}  // namespace

class PlantedEditTest : public QObject {
    Q_OBJECT

private slots:
    /// The second graph has other names and another order, so only structure and numbers can pair the two.
    void a_planted_edit_is_the_first_divergence() {
        constexpr unsigned kGraphs = 300;
        unsigned visible = 0;
        for (unsigned seed = 1; seed <= kGraphs; ++seed) {
            std::minstd_rand random(seed);
            std::vector<Step> steps = random_steps(random, 5 + seed % 40);
            const Model first = model_of(steps, "a");
            const std::size_t edited = 1 + random() % (steps.size() - 1);
            plant_edit(steps[edited], random);
            const Model second = reordered(model_of(steps, "b"), random);

            const Agreement agreement = compare_graphs(first, second, {.run = {.threads = 1, .calls = 1}});
            QCOMPARE(agreement.first_divergence.has_value(), !agreement.agrees());
            if (const auto& found = agreement.first_divergence) {
                const std::string name = (found->side == 0 ? first : second).top().nodes.at(found->node.at(0)).name;
                COMPARE_TEXT(std::to_string(seed) + ": " + name.substr(1),
                             std::to_string(seed) + ": " + std::to_string(edited));
                QVERIFY2(found->cause == DivergenceCause::Edit || found->cause == DivergenceCause::Weight,
                         (std::to_string(seed) + ": " + found->reason).c_str());
                ++visible;
            }
        }
        QVERIFY(visible > kGraphs * 8 / 10);
    }

    void another_order_changes_no_number() {
        for (unsigned seed = 1; seed <= 20; ++seed) {
            std::minstd_rand random(seed);
            const std::vector<Step> steps = random_steps(random, 30);
            const Agreement agreement = compare_graphs(model_of(steps, "a"), reordered(model_of(steps, "b"), random),
                                                       {.run = {.threads = 1, .calls = 1}});
            QCOMPARE(agreement.error(), 0.0);
            QCOMPARE(std::ssize(agreement.partners), agreement.values);
            QVERIFY(
                std::ranges::all_of(agreement.partners, [](const PartnerError& value) { return value.error == 0; }));
        }
    }
};

QTEST_APPLESS_MAIN(PlantedEditTest)
#include "planted_edit_test.moc"
