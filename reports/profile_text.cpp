// The head of a profile's text, and its tables of devices and of memory.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/definition.h"
#include "reports/profile.h"
#include "reports/profile_view.h"
#include "reports/variables.h"

namespace opscope {
namespace {

std::string device_split(const ProfileView& view) {
    double host = 0;
    double copies = 0;
    for (const NodeProfile& node : view.profile.nodes) {
        host += node.device == "cpu" ? view.shares.own(node.node) : 0;
    }
    for (const TransferProfile& transfer : view.profile.transfers) {
        copies += view.shares.per_call(transfer.seconds);
    }
    const bool is_measured = view.profile.origin == ProfileOrigin::Measured;
    return fmt::format("  in a call: {} {}, transfers {}, host nodes {}, queueing and waiting {}\n",
                       is_measured ? "device kernels" : "nodes on " + printable(view.profile.device),
                       format_seconds(std::max(view.shares.placed() - copies - host, 0.0)), format_seconds(copies),
                       format_seconds(host), format_seconds(view.shares.between()));
}

std::string origin_lines(const ProfileView& view) {
    const Profile& profile = view.profile;
    if (profile.origin == ProfileOrigin::Recorded) {
        const std::string by = view.model.producer.empty() ? "the framework" : printable(view.model.producer);
        return "  recorded by " + by + ", not measured by opscope\n";
    }
    const std::string split = profile.device == "cpu" ? "" : device_split(view);
    if (profile.origin == ProfileOrigin::OnnxRuntime) {
        const std::string warm_up =
            "  not counted: the first run, " + format_seconds(profile.first_call_seconds) + "\n";
        return "  recorded by ONNX Runtime, not measured by opscope\n" +
               (profile.first_call_seconds > 0 ? warm_up : "") + split;
    }
    const std::string compiling = "compiling kernels " + format_seconds(profile.compile_seconds) + ", ";
    return fmt::format("  measured with opscope's own kernels on {} ({}), {}\n", profile.device,
                       printable(profile.device_name), plural(profile.threads, "thread")) +
           fmt::format("  not counted: preparing {}, {}first call {}, timer {} a reading\n",
                       format_seconds(profile.prepare_seconds), profile.device == "cpu" ? "" : compiling,
                       format_seconds(profile.first_call_seconds), format_seconds(profile.timer_overhead)) +
           split;
}

std::string recorded_line(const ProfileView& view) {
    double seconds = 0;
    std::vector<std::string> labels;
    for (const NodeProfile& node : view.profile.nodes) {
        if (node.is_recorded) {
            seconds += view.shares.per_call(node.seconds);
            labels.push_back(path_text(node.node) + " " + printable(node.op));
        }
    }
    if (labels.empty()) {
        return "";
    }
    return fmt::format("  recorded in Python and replayed, for lack of a kernel: {} of the call, in {} ({})\n",
                       format_seconds(seconds), plural(std::ssize(labels), "node"), shorten(join(labels, ", "), 80));
}

std::string profile_head(const ProfileView& view) {
    const Profile& profile = view.profile;
    const std::string spread = profile.spread > 0 ? " ± " + format_seconds(profile.spread) : "";
    std::string text = fmt::format("{}: {} a call{}, over {}\n", printable(view.model.file),
                                   format_seconds(profile.seconds_per_call), spread, plural(profile.calls, "call"));
    text += origin_lines(view) + recorded_line(view);
    const Cost& total = view.costs.total();
    if (total.multiply_adds.number() > 0 && view.costs.unknown_nodes() == 0 && profile.seconds_per_call > 0) {
        text += fmt::format("  {} multiply-adds in a call, at {}\n", multiply_adds_text(total),
                            with_unit(2 * total.estimate / profile.seconds_per_call, "FLOP/s"));
    }
    return text;
}

/// Fallbacks one by one, then the nodes that are on the host by design, counted by reason.
std::string host_table(const ProfileView& view) {
    Table table({"time", "id", "name", "node", "why"}, "rllll");
    std::map<std::string, std::vector<NodePath>> deliberate;
    for (const NodeProfile& node : view.profile.nodes) {
        if (node.fallback) {
            table.add({format_seconds(view.shares.per_call(node.seconds)), path_text(node.node), view.name(node.node),
                       view.label(node.node), "fallback: " + printable(node.fallback_reason)});
        } else if (!node.fallback_reason.empty() && node.calls > 0) {
            deliberate[printable(node.fallback_reason)].push_back(node.node);
        }
    }
    for (const auto& [reason, nodes] : deliberate) {
        double seconds = 0;
        std::ranges::for_each(nodes, [&](const NodePath& node) { seconds += view.shares.own(node); });
        table.add({format_seconds(seconds), shorten(join(nodes, ", ", path_text), 24), "",
                   plural(std::ssize(nodes), "node"), reason});
    }
    return view.section("On the host", table);
}

std::string purpose_of(const ProfileView& view, const TransferProfile& transfer) {
    const auto reader = find_node(view.model, transfer.node);
    if (!reader && transfer.position < view.model.top().outputs.size()) {
        return fmt::format("output {} of the graph", transfer.position);
    }
    if (!reader) {
        return transfer.to_device ? "the graph's inputs, or an unknown reader" : "its outputs, or an unknown reader";
    }
    if (definition_of(*reader).is_transfer()) {
        return fmt::format("node {} {}", path_text(transfer.node), view.label(transfer.node));
    }
    const bool is_input = transfer.position < reader->node().inputs.size();
    const std::string text =
        fmt::format("{} {} {} {}", is_input ? fmt::format("input {} of", transfer.position) : "a value inside",
                    path_text(transfer.node), view.label(transfer.node), view.name(transfer.node));
    return std::string(trim(text));
}

std::string transfers_table(const ProfileView& view) {
    std::vector<TransferProfile> sorted = view.profile.transfers;
    std::ranges::stable_sort(sorted, std::greater<>(), &TransferProfile::seconds);
    Table table({"share", "time", "bytes", "runs", "to", "for"}, "rrrrll");
    for (const TransferProfile& transfer : sorted) {
        const double seconds = view.shares.per_call(transfer.seconds);
        table.add({view.share(seconds), format_seconds(seconds), transfer.bytes > 0 ? format_bytes(transfer.bytes) : "",
                   view.runs(transfer.calls), transfer.to_device ? "device" : "host", purpose_of(view, transfer)});
    }
    return view.section("Transfers", table);
}

/// The runtime's profile gives only the totals of its arena, and some weights lie outside that.
std::string arena_lines(const Profile& profile) {
    if (profile.peak_bytes == 0) {
        return "";
    }
    std::string text = fmt::format("\nPeak memory: {} in the runtime's arena on {}\n", format_bytes(profile.peak_bytes),
                                   printable(profile.device));
    if (profile.peak_weight_bytes > 0) {
        text += fmt::format(
            "  activations: {}\n  weights: {}, which is what it held before the first node; it may keep more "
            "elsewhere\n",
            format_bytes(profile.peak_activation_bytes), format_bytes(profile.peak_weight_bytes));
    }
    return text;
}

std::string live_values(const ProfileView& view, bool are_weights, std::size_t rows) {
    Table table({"bytes", "kind", "value", "name"}, "rlll");
    for (const LiveValue& value : view.profile.live_at_peak) {
        if (value.is_weight() == are_weights) {
            table.add({format_bytes(value.bytes), value.kind, value.label, view.name(value.node)});
        }
    }
    const std::int64_t bytes = are_weights ? view.profile.peak_weight_bytes : view.profile.peak_activation_bytes;
    const std::string title = are_weights ? "weights and constants" : "activations and inputs";
    const std::string amount = bytes > 0 ? ": " + format_bytes(bytes) : "";
    return table.size() == 0 ? "" : fmt::format(" {}{}\n{}", title, amount, table.text(rows));
}

std::string memory_tables(const ProfileView& view) {
    const Profile& profile = view.profile;
    if (profile.live_at_peak.empty()) {
        return profile.origin == ProfileOrigin::OnnxRuntime ? arena_lines(profile) : "";
    }
    std::string peak = format_bytes(profile.peak_bytes);
    if (profile.device != "cpu") {
        peak += fmt::format(" on the host, and {} on the device", format_bytes(profile.peak_device_bytes));
    }
    if (!profile.peak_node.empty()) {
        peak += fmt::format(" during {} {}", path_text(profile.peak_node), view.label(profile.peak_node));
    }
    const std::size_t rows = (view.rows + 1) / 2;
    return "\nPeak memory: " + peak + ", holding\n" + live_values(view, false, rows) + live_values(view, true, rows);
}

}  // namespace

std::string profile_text(const Model& model, const Profile& profile, std::size_t rows) {
    const ProfileView view(model, profile, rows);
    return profile_head(view) + (model.statistical ? variable_times_table(view) : scope_times_table(view)) +
           op_times_table(view) + node_times_table(view) + fused_ops_table(view) + line_times_table(view) +
           host_table(view) + transfers_table(view) + memory_tables(view) + results_table(view) + ranges_table(view);
}

}  // namespace opscope
