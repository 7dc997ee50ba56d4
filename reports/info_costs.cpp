#include "reports/info_costs.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/scope_rows.h"
#include "reports/table.h"

namespace opscope {
namespace {

std::vector<Cost> costs_of_parts(const Outline& outline, const Costs& costs) {
    std::vector<Cost> own(outline.parts().size());
    for (const auto& [path, cost] : costs.nodes()) {
        own[outline.part_of(path)] += cost;
    }
    return with_children(outline, std::move(own));
}

double fraction(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/// A part matters by its weights and by its arithmetic. Nodes decide only where there is little of either.
std::vector<double> importance(const Outline& outline, const std::vector<Cost>& parts) {
    constexpr double kWorthOfNodes = 0.1;
    std::vector<double> weights;
    for (PartId id = 0; id < parts.size(); ++id) {
        weights.push_back(
            fraction(static_cast<double>(parts[id].weight_bytes), static_cast<double>(parts[0].weight_bytes)) +
            fraction(parts[id].estimate, parts[0].estimate) +
            kWorthOfNodes * fraction(static_cast<double>(outline[id].nodes), static_cast<double>(outline[0].nodes)));
    }
    return weights;
}

Json cost_json(const Cost& cost) {
    constexpr std::size_t kLongestFormula = 200;
    const std::optional<std::int64_t> number = cost.multiply_adds.number();
    return {{"parameters", cost.parameters},
            {"weight_bytes", cost.weight_bytes},
            {"macs", number ? Json(*number) : Json()},
            {"macs_text", multiply_adds_text(cost, kLongestFormula)},
            {"macs_estimate", cost.estimate}};
}

}  // namespace

std::string cost_lines(const Costs& costs) {
    constexpr std::size_t kLongestFormula = 90;
    const Cost& total = costs.total();
    std::string text;
    if (total.weight_bytes > 0) {
        text += fmt::format("  {} in {} of weights\n", parameters_text(total.parameters),
                            weight_bytes_text(total.weight_bytes));
    }
    if (!total.multiply_adds.is(0)) {
        const std::string count = multiply_adds_text(total, kLongestFormula);
        text += fmt::format("  {} multiply-adds in a call", count);
        if (count.starts_with("≈")) {
            text += fmt::format(", by a guess: {}\n", costs.guess());
            text +=
                "  --shape and --inputs set the sizes of inputs, and `opscope run` finds those that the data decides";
        } else if (!total.multiply_adds.number()) {
            text += fmt::format("\n  that is {} for {}; --shape and --inputs set the sizes",
                                short_count(total.estimate), costs.guess());
        }
        text += "\n";
    }
    if (costs.unsized_weights() > 0) {
        text += fmt::format("  not counted: {} whose size the file does not give\n",
                            plural(costs.unsized_weights(), "shared variable"));
    }
    if (costs.unknown_nodes() > 0) {
        text += fmt::format("  not counted: the arithmetic of {} whose op opscope does not know\n",
                            plural(costs.unknown_nodes(), "node"));
    }
    return text;
}

std::string cost_tree(const Model& model, const Costs& costs, std::size_t rows) {
    constexpr std::size_t kLongestFormula = 42;
    const Outline outline(model);
    const std::vector<Cost> parts = costs_of_parts(outline, costs);
    Table table({"scope", "nodes", "parameters", "weights", "multiply-adds", "share"}, "lrrrrr");
    for (const ScopeRow& row : scope_rows(outline, importance(outline, parts), rows, RowOrder::Computing)) {
        const Cost cost = sum_over(row.parts, parts);
        std::int64_t nodes = 0;
        for (const PartId id : row.parts) {
            nodes += outline[id].nodes;
        }
        std::vector<std::string> cells{row.label, format_count(nodes), "", "", "", ""};
        if (cost.weight_bytes > 0) {
            cells[2] = short_count(static_cast<double>(cost.parameters));
            cells[3] = weight_bytes_text(cost.weight_bytes);
        }
        if (!cost.multiply_adds.is(0)) {
            cells[4] = multiply_adds_text(cost, kLongestFormula);
            cells[5] = fmt::format("{:.1f}%", 100 * fraction(cost.estimate, parts[0].estimate));
        }
        table.add(std::move(cells));
    }
    return table.size() == 0 ? "" : "\nBy scope (a repeat shows the sum of all)\n" + table.text();
}

Json costs_json(const Model& model, const Costs& costs) {
    const Outline outline(model);
    const std::vector<Cost> parts = costs_of_parts(outline, costs);
    Json document = cost_json(costs.total());
    document["macs_guess"] = costs.guess();
    document["unknown_nodes"] = costs.unknown_nodes();
    document["unsized_weights"] = costs.unsized_weights();
    Json scopes = Json::array();
    for (PartId id = 1; id < parts.size(); ++id) {
        const Part& part = outline[id];
        Json scope{{"path", part.path}, {"nodes", part.nodes}};
        scope.update(cost_json(parts[id]));
        scope["repeat_of"] = part.twin != id ? Json(outline[part.twin].path) : Json();
        scopes.push_back(std::move(scope));
    }
    document["scopes"] = std::move(scopes);
    return document;
}

}  // namespace opscope
