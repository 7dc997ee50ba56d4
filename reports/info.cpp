#include "reports/info.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"
#include "formats/json.h"
#include "graph/scope.h"
#include "reports/info_costs.h"
#include "reports/variables.h"

namespace opscope {
namespace {

struct OpCount {
    std::string op;
    std::int64_t top = 0;
    std::int64_t inner = 0;
};

/// Inner nodes count once for each use. The steps of a formula are no nodes to a user.
std::vector<OpCount> count_ops(const Model& model) {
    std::map<std::string_view, OpCount> by_op;
    for_each_scope(model, [&](const Scope& scope) {
        if (scope.body() == nullptr || scope.body()->kind != BodyKind::Scalar) {
            for (const Node& node : scope.graph().nodes) {
                OpCount& count = by_op[node.op];
                ++(scope.body() == nullptr ? count.top : count.inner);
            }
        }
    });
    std::vector<OpCount> counts;
    for (const auto& [op, count] : by_op) {
        counts.push_back({std::string(op), count.top, count.inner});
    }
    std::ranges::stable_sort(counts, std::greater(), [](const OpCount& count) { return count.top + count.inner; });
    return counts;
}

std::int64_t inner_nodes(const std::vector<OpCount>& counts) {
    std::int64_t total = 0;
    for (const OpCount& count : counts) {
        total += count.inner;
    }
    return total;
}

/// A shared variable's type leaves open the sizes that its value shows.
Type shown_type(const Value& value) {
    Type type = value.type;
    if (value.kind == ValueKind::Shared && value.data) {
        type.shape = value.data->type().shape;
    }
    return type;
}

const Update* update_at(const Graph& graph, std::size_t position) {
    const std::size_t first = graph.outputs.size() - graph.updates.size();
    return position < first ? nullptr : &graph.updates[position - first];
}

Json value_json(const Value& value, std::string_view kind) {
    Json shape;
    if (value.type.shape) {
        shape = Json::array();
        for (const Dim& dim : *value.type.shape) {
            shape.push_back(dim.known() ? Json(dim.size) : Json());
        }
    }
    Json described{{"name", value.name.empty() ? Json() : Json(value.name)},
                   {"dtype", value.type.dtype == DType::Unknown ? Json() : Json(dtype_name(value.type.dtype))},
                   {"shape", shape},
                   {"kind", kind},
                   {"type", to_string(value.type)}};
    if (value.data) {
        described["value_shape"] = value.data->shape();
    }
    return described;
}

/// A name, a type and a remark.
using ValueRow = std::array<std::string, 3>;

/// "past_key_values.*", or "*.bias" where they end alike.
std::string family_name(const std::vector<const ValueRow*>& members) {
    const std::string& first = (*members[0])[0];
    std::string ending = first.substr(first.find_last_of("0123456789") + 1);
    if (!std::ranges::all_of(members, [&](const ValueRow* row) { return (*row)[0].ends_with(ending); })) {
        ending.clear();
    }
    return fmt::format("{}*{} ×{}", first.substr(0, first.find_first_of("0123456789")), ending, members.size());
}

/// An exporter writes one size as 'past + sequence' here and as 'sequence + past' there.
std::string in_any_order(const std::string& type) {
    bool is_formula = true;
    return join(split(type, '\''), "'", [&](std::string_view part) {
        std::string text(part);
        is_formula = !is_formula;
        if (is_formula && text.find_first_of("-/(") == std::string::npos) {
            std::ranges::sort(text);
        }
        return text;
    });
}

/// Values of one type whose names are alike up to a number become one row, where the first of them stood.
std::vector<ValueRow> with_families(const std::vector<ValueRow>& rows) {
    constexpr std::size_t kSmallestFamily = 4;
    const auto key_of = [](const ValueRow& row) {
        return ValueRow{row[0].substr(0, row[0].find_first_of("0123456789")), in_any_order(row[1]), row[2]};
    };
    std::map<ValueRow, std::vector<const ValueRow*>> families;
    for (const ValueRow& row : rows) {
        if (key_of(row)[0] != row[0]) {
            families[key_of(row)].push_back(&row);
        }
    }
    std::vector<ValueRow> shown;
    for (const ValueRow& row : rows) {
        const std::vector<const ValueRow*>& family = families[key_of(row)];
        if (family.size() < kSmallestFamily || key_of(row)[0] == row[0]) {
            shown.push_back(row);
        } else if (family[0] == &row) {
            shown.push_back({family_name(family), row[1], row[2]});
        }
    }
    return shown;
}

std::string values_table(std::string_view title, const std::vector<ValueRow>& all, bool shows_all) {
    const std::vector<ValueRow> rows = shows_all ? all : with_families(all);
    std::array<std::size_t, 2> widths{};
    for (const auto& row : rows) {
        widths = {std::max(widths[0], std::min<std::size_t>(row[0].size(), 40)), std::max(widths[1], row[1].size())};
    }
    std::string text = rows.empty() ? "" : fmt::format("\n{}\n", title);
    for (const auto& row : rows) {
        const std::string line = fmt::format("{:{}}  {:{}}  {}", row[0], widths[0], row[1], widths[1], row[2]);
        text += fmt::format("  {}\n", trim(line));
    }
    return text;
}

}  // namespace

std::string op_histogram(const Model& model) {
    const std::vector<OpCount> counts = count_ops(model);
    const bool has_inner = inner_nodes(counts) > 0;
    std::string text = has_inner ? "Ops\n      top    inner\n" : "Ops\n";
    for (const OpCount& count : counts) {
        text += fmt::format("  {:>7}{}  {}\n", format_count(count.top),
                            has_inner ? fmt::format("  {:>7}", format_count(count.inner)) : "", printable(count.op));
    }
    return text;
}

std::string info_text(const Model& model, const GivenSizes& sizes, std::size_t most_rows) {
    const Graph& graph = model.top();
    const std::int64_t inner = inner_nodes(count_ops(model));
    const std::string producer = model.producer.empty() ? "" : " from " + printable(model.producer);
    const std::string opset = standard_opset(model) > 0 ? fmt::format(", opset {}", standard_opset(model)) : "";
    const std::string deeper = inner > 0 ? " and " + format_count(inner) + " more in inner graphs" : "";
    std::string text = fmt::format("{}: {}{}{}, {}{}\n", printable(model.file), model.format, producer, opset,
                                   plural(std::ssize(graph.nodes), "node"), deeper);
    const Costs costs(model, sizes);
    text += model.statistical ? variables_table(model, 5 * most_rows) : cost_lines(costs);
    if (model.recorded_profile) {
        text += "It carries a profile, which `opscope report` shows.\n";
    }
    std::vector<ValueRow> rows;
    for (const ValueId input : graph.inputs) {
        const Value& value = graph.values[input];
        rows.push_back({value_label(graph, input), printable(to_string(shown_type(value))),
                        value.kind == ValueKind::Shared ? "shared" : ""});
    }
    text += values_table("Inputs", rows, most_rows == 0);
    rows.clear();
    for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
        const Value& value = graph.values[graph.outputs[position]];
        const Update* update = update_at(graph, position);
        const bool anonymous = value.name.empty() && value.kind == ValueKind::Result;
        const std::string label =
            anonymous ? fmt::format("node {}", value.producer) : value_label(graph, graph.outputs[position]);
        const std::string remark = update != nullptr ? "updates " + value_label(graph, update->shared) : "";
        rows.push_back({label, printable(to_string(value.type)), remark});
    }
    text += values_table("Outputs", rows, most_rows == 0);
    text += model.statistical ? "" : cost_tree(model, costs, most_rows);
    return text + (graph.nodes.empty() ? "" : "\n" + op_histogram(model));
}

std::string info_json(const Model& model, const GivenSizes& sizes) {
    const Graph& graph = model.top();
    const std::vector<OpCount> counts = count_ops(model);
    Json document{{"schema", 1},
                  {"file", model.file},
                  {"format", model.format},
                  {"producer", model.producer},
                  {"opset", standard_opset(model) > 0 ? Json(standard_opset(model)) : Json()},
                  {"nodes", graph.nodes.size()},
                  {"inner_nodes", inner_nodes(counts)},
                  {"ops", Json::object()},
                  {"inputs", Json::array()},
                  {"outputs", Json::array()}};
    for (const OpCount& count : counts) {
        if (count.top > 0) {
            document["ops"][count.op] = count.top;
        }
    }
    for (const ValueId input : graph.inputs) {
        const Value& value = graph.values[input];
        document["inputs"].push_back(value_json(value, value.kind == ValueKind::Shared ? "shared" : "input"));
    }
    for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
        const Update* update = update_at(graph, position);
        Json output = value_json(graph.values[graph.outputs[position]], update != nullptr ? "update" : "output");
        if (update != nullptr) {
            output["updates"] = graph.values[update->shared].name;
        }
        document["outputs"].push_back(std::move(output));
    }
    document.update(costs_json(model, Costs(model, sizes)));
    if (model.statistical) {
        document["variables"] = variables_json(model);
    }
    return json_text(document);
}

}  // namespace opscope
