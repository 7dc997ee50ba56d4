#include "tests/support/recipes.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace opscope::testing {

Recipe Recipe::random(std::mt19937& random, int size) {
    constexpr std::array kUnary{"Tanh", "Exp", "Neg"};
    constexpr std::array kBinary{"Add", "Mul", "Sub"};
    Recipe recipe;
    for (int index = 0; index < size; ++index) {
        const int earlier = std::max(-1, index - 2 - static_cast<int>(random() % 8));
        const int first = random() % 5 == 0 ? earlier : index - 1;
        switch (random() % 3) {
            case 0: recipe.steps.push_back({kUnary[random() % 3], {first}}); break;
            case 1: recipe.steps.push_back({kBinary[random() % 3], {first, earlier}}); break;
            default: recipe.steps.push_back({kBinary[random() % 3], {first, -2}, 1.0 + random() % 3});
        }
    }
    return recipe;
}

Model Recipe::build(std::mt19937* shuffle) const {
    std::vector<double> rank(steps.size());
    std::vector<bool> is_read(steps.size());
    for (std::size_t index = 0; index < steps.size(); ++index) {
        rank[index] = shuffle != nullptr ? 0 : static_cast<double>(index);
        for (const int operand : steps[index].operands) {
            if (operand >= 0) {
                is_read[operand] = true;
                rank[index] = std::max(rank[index], rank[operand] + (shuffle != nullptr ? 1 + (*shuffle)() % 9 : 1));
            }
        }
    }
    std::vector<std::size_t> order(steps.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return rank[index]; });

    Graph graph;
    const ValueId input = graph.add_input("x", tensor_type(DType::Float32, {-1}));
    std::vector<ValueId> results(steps.size());
    for (const std::size_t index : order) {
        const Step& step = steps[index];
        Node node{.op = "Elemwise", .name = step.name, .attributes = {{"scalar_op", step.op}}};
        DType dtype = DType::Float32;
        for (const int operand : step.operands) {
            node.inputs.push_back(
                operand == -2   ? graph.add_constant(Array::of_reals(step.constant_dtype, {1}, {&step.constant, 1}))
                : operand == -1 ? input
                                : results[operand]);
            dtype = promote(dtype, graph.values[node.inputs.back()].type.dtype);
        }
        results[index] = graph.add_node(std::move(node), {tensor_type(dtype, {-1})}).outputs[0];
    }
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (!is_read[index]) {
            graph.outputs.push_back(results[index]);
        }
    }
    return {.file = "recipe", .graphs = {std::move(graph)}};
}

}  // namespace opscope::testing
