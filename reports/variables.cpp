#include "reports/variables.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "analysis/variables/times.h"
#include "analysis/variables/words.h"
#include "base/text.h"
#include "reports/findings_json.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestVariableName = 32;

std::string line_cell(const Model& model, const ModelVariable& variable) {
    const Frame* line = model.source(variable.trace);
    return line != nullptr ? short_place(*line) : "";
}

Json variable_json(const Model& model, const ModelVariable& variable) {
    return {{"name", variable.name},
            {"role", role_word(variable.role)},
            {"definition", definition_text(variable)},
            {"source", source_json(model.source(variable.trace))}};
}

/// The node that takes a good part of the variable's time, with the shape of its result.
std::string slowest_cell(const ProfileView& view, const VariableTime& time) {
    constexpr double kGoodPart = 0.25;
    if (time.slowest == nullptr || time.in_slowest < kGoodPart * time.total()) {
        return "";
    }
    const NodeProfile& node = *time.slowest;
    const bool has_axes = !node.outputs.empty() && !node.outputs[0].shape.empty();
    const std::string shape = has_axes ? " → " + join(node.outputs[0].shape, "×", format_count) : "";
    return fmt::format("{:.0f}% {}{}{}", 100 * time.in_slowest / time.total(), shorten(view.label(node.node), 28),
                       shape, node.is_recorded ? " (recorded)" : "");
}

}  // namespace

std::string variables_table(const Model& model, std::size_t most_rows) {
    Table table({"variable", "role", "is", "dims", "transform", "line"}, "llllll");
    for (const ModelVariable& variable : model.statistical->variables) {
        table.add({shorten(printable(variable.name), kLongestVariableName), std::string(role_word(variable.role)),
                   variable.role == VariableRole::Data ? "" : shorten(definition_text(variable), 56),
                   shorten(axes_text(variable), 40), printable(variable.transform), line_cell(model, variable)});
    }
    return "\nVariables\n" + table.text(most_rows);
}

Json variables_json(const Model& model) {
    Json list = Json::array();
    for (const ModelVariable& variable : model.statistical->variables) {
        Json& item = list.emplace_back(variable_json(model, variable));
        item.update({{"transform", variable.transform}, {"parents", variable.parents}, {"dims", Json::array()}});
        for (const VariableAxis& axis : variable.axes) {
            item["dims"].push_back({{"name", axis.name}, {"size", axis.size >= 0 ? Json(axis.size) : Json()}});
        }
    }
    return list;
}

std::string variable_times_table(const ProfileView& view) {
    constexpr double kWorthARemark = 5;
    const std::vector<ModelVariable>& variables = view.model.statistical->variables;
    const std::vector<VariableTime> times = variable_times(view.model, view.profile, view.shares);
    std::vector<std::size_t> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t at) { return times[at].total() == 0; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return times[at].total(); });

    Table table({"share", "density", "gradient", "variable", "is", "line", "its slowest node"}, "rrrllll");
    const auto seconds_cell = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : ""; };
    VariableTime hidden;
    double rest = view.shares.whole();
    double shared = 0;
    for (const std::size_t at : order) {
        const VariableTime& time = times[at];
        rest -= time.total();
        shared += time.shared;
        if (view.rows != 0 && table.size() >= 2 * view.rows) {
            hidden.density += time.density;
            hidden.gradient += time.gradient;
            continue;
        }
        table.add({view.share(time.total()), seconds_cell(time.density), seconds_cell(time.gradient),
                   shorten(printable(variables[at].name), kLongestVariableName),
                   shorten(definition_text(variables[at]), 40), line_cell(view.model, variables[at]),
                   slowest_cell(view, time)});
    }
    if (hidden.total() > 0) {
        table.add({view.share(hidden.total()), seconds_cell(hidden.density), seconds_cell(hidden.gradient),
                   fmt::format("… {} more", order.size() - table.size()), "", "", ""});
    }
    if (view.shares.percent(rest) >= 0.05) {
        table.add({view.share(rest), "", "", "(no variable)", "", "", ""});
    }
    std::string text = "\nBy variable (time in one call)\n" + table.text();
    if (view.shares.percent(shared) >= kWorthARemark) {
        text += fmt::format("  {} is in nodes that serve several variables, and is divided among them by an estimate\n",
                            view.share(shared));
    }
    return text;
}

Json variable_times_json(const ProfileView& view) {
    const auto calls = static_cast<double>(std::max<std::int64_t>(view.profile.calls, 1));
    Json list = Json::array();
    for (const VariableTime& time : variable_times(view.model, view.profile, view.shares)) {
        Json item = variable_json(view.model, view.model.statistical->variables[list.size()]);
        item.update({{"seconds", time.total() * calls},
                     {"density_seconds", time.density * calls},
                     {"gradient_seconds", time.gradient * calls},
                     {"shared_seconds", time.shared * calls},
                     {"recorded_seconds", time.recorded * calls},
                     {"slowest", time.slowest != nullptr ? Json(path_text(time.slowest->node)) : Json()}});
        list.push_back(std::move(item));
    }
    return list;
}

}  // namespace opscope
