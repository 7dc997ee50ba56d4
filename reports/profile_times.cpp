// The time of a call by scope, by op and by node.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/rates.h"
#include "base/text.h"
#include "graph/scope.h"
#include "reports/profile_view.h"
#include "reports/scope_rows.h"

namespace opscope {
namespace {

struct OpTimes {
    double seconds = 0;
    std::int64_t nodes = 0;
    std::int64_t calls = 0;
    std::vector<NodePath> places;
};

template <class Key>
std::vector<std::pair<Key, OpTimes>> slowest_ops_first(const std::map<Key, OpTimes>& groups) {
    std::vector<std::pair<Key, OpTimes>> sorted(groups.begin(), groups.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.seconds; });
    return sorted;
}

void count_node(OpTimes& times, const ProfileView& view, const NodeProfile& node) {
    times.seconds += view.shares.own(node.node);
    times.calls += node.calls;
    ++times.nodes;
}

std::string outputs_text(const NodeProfile& node) {
    const auto type = [](const OutputRecord& output) {
        return output.dtype == DType::Unknown ? "-" : to_string(tensor_type(output.dtype, output.shape));
    };
    return shorten(join(node.outputs, ", ", type), 32);
}

/// "ReduceMean, Sub, Pow".
std::string replaced_text(const Model& model, const NodeProfile& node) {
    constexpr std::size_t kLongest = 80;
    const auto op = [&](const NodePath& path) {
        const auto found = find_node(model, path);
        return found ? printable(found->node().op) : "?";
    };
    return shorten(join(node.replaced, ", ", op), kLongest);
}

std::vector<std::string> node_cells(const ProfileView& view, const NodeProfile& node, bool is_placed) {
    const double seconds = view.shares.per_call(node.seconds);
    const Rates rates = rates_of(view.costs, node);
    const Frame* source = view.lines.of_node[&node - view.profile.nodes.data()];
    const std::string label = node.fused_op.empty() ? view.label(node.node) : shorten(printable(node.fused_op), 44);
    return {view.share(seconds),
            format_seconds(seconds),
            node.spread > 0 ? format_seconds(node.spread) : "",
            view.runs(node.calls),
            path_text(node.node),
            view.name(node.node),
            node.is_recorded ? label + " (recorded)" : label,
            outputs_text(node),
            rates.flops ? short_count(*rates.flops) : "",
            rates.bytes_per_second ? short_count(*rates.bytes_per_second) : "",
            is_placed ? printable(node.device) : "",
            source != nullptr ? short_place(*source) : ""};
}

}  // namespace

std::vector<std::pair<std::string, double>> times_of_no_node(const ProfileView& view, bool with_extra_ops) {
    constexpr double kLeastPercent = 0.05;
    std::vector<std::pair<std::string, double>> rows{
        {"(copies between host and device)", view.shares.copies()},
        {"(ops that the runtime added)", with_extra_ops ? view.shares.extra_ops() : 0},
        {view.profile.device == "cpu" ? "(between nodes)" : "(between nodes: launching, waiting)",
         view.shares.between()}};
    std::erase_if(rows, [&](const auto& row) { return view.shares.percent(row.second) < kLeastPercent; });
    return rows;
}

std::string op_of_row(const NodeProfile& node) {
    return shorten(printable(node.fused_op.empty() ? node.op : node.fused_op), 60);
}

std::string scope_times_table(const ProfileView& view) {
    const std::vector<ScopeRow> rows = scope_rows(view.outline, view.total_seconds, 2 * view.rows, RowOrder::Heaviest);
    if (rows.empty()) {
        return "";
    }
    Table table({"share", "total", "own", "scope"}, "rrrl");
    const auto add = [&](double total, double own, const std::string& label) {
        table.add({view.share(total), format_seconds(total), own > 0 ? format_seconds(own) : "", label});
    };
    for (const ScopeRow& row : rows) {
        add(sum_over(row.parts, view.total_seconds), sum_over(row.innermost, view.own_seconds), row.label);
    }
    if (view.own_seconds[0] > 0) {
        add(view.own_seconds[0], view.own_seconds[0], "(nodes in no scope)");
    }
    for (const auto& [label, seconds] : times_of_no_node(view, true)) {
        add(seconds, 0, label);
    }
    return "\nBy scope (time in one call; a repeat shows the sum of all)\n" + table.text();
}

std::string op_times_table(const ProfileView& view) {
    std::map<std::string, OpTimes> groups;
    for (const NodeProfile& node : view.profile.nodes) {
        count_node(groups[op_of_row(node)], view, node);
    }
    for (const ExtraOp& extra : view.profile.extra_ops) {
        OpTimes& times = groups[shorten(printable(extra.op), 60) + " (added by the runtime)"];
        times.seconds += view.shares.per_call(extra.seconds);
        times.calls += extra.calls;
    }
    for (const auto& [label, seconds] : times_of_no_node(view, false)) {
        groups[label].seconds = seconds;
    }
    Table table({"share", "time", "nodes", "runs", "op"}, "rrrrl");
    double rest = 0;
    for (const auto& [op, times] : slowest_ops_first(groups)) {
        if (view.rows != 0 && table.size() == view.rows) {
            rest += times.seconds;
            continue;
        }
        table.add({view.share(times.seconds), format_seconds(times.seconds),
                   times.nodes > 0 ? format_count(times.nodes) : "",
                   times.nodes > 0 || times.calls > 0 ? view.runs(times.calls) : "", op});
    }
    if (const auto hidden = std::ssize(groups) - static_cast<std::int64_t>(table.size()); hidden > 0) {
        table.add({view.share(rest), format_seconds(rest), "", "", "… " + format_count(hidden) + " more"});
    }
    return groups.empty() ? "" : "\nBy op (time in one call, without inner graphs)\n" + table.text();
}

std::string node_times_table(const ProfileView& view) {
    std::vector<const NodeProfile*> nodes;
    std::ranges::for_each(view.profile.nodes, [&](const NodeProfile& node) { nodes.push_back(&node); });
    std::ranges::stable_sort(nodes, std::greater<>(), &NodeProfile::seconds);
    const bool is_placed = std::ranges::any_of(nodes, [](const NodeProfile* node) { return node->device != "cpu"; });
    Table table({"share", "time", "±", "runs", "id", "name", "node", "output", "FLOP/s", "B/s", "on", "source"},
                "rrrrllllrrll");
    for (const NodeProfile* node : nodes) {
        const bool is_only_counted = view.rows != 0 && table.size() >= view.rows;
        table.add(is_only_counted ? std::vector<std::string>() : node_cells(view, *node, is_placed));
    }
    return view.section("By node (with its inner graph)", table);
}

std::string fused_ops_table(const ProfileView& view) {
    std::map<std::pair<std::string, std::string>, OpTimes> groups;
    for (const NodeProfile& node : view.profile.nodes) {
        if (!node.fused_op.empty()) {
            OpTimes& times = groups[{shorten(printable(node.fused_op), 60), replaced_text(view.model, node)}];
            count_node(times, view, node);
            times.places.push_back(node.node);
        }
    }
    Table table({"share", "time", "count", "op", "in place of", "in"}, "rrrlll");
    for (const auto& [ops, times] : slowest_ops_first(groups)) {
        table.add({view.share(times.seconds), format_seconds(times.seconds), format_count(times.nodes), ops.first,
                   ops.second, view.outline.places(times.places, 52)});
    }
    return view.section("Fused by the runtime (the nodes that each replaced are worked out from the events)", table);
}

}  // namespace opscope
