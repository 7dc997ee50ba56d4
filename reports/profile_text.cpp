#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/definition.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/scope.h"
#include "reports/profile.h"
#include "reports/table.h"

namespace opscope {
namespace {

struct Group {
    double seconds = 0;
    std::int64_t nodes = 0;
    std::int64_t calls = 0;
    std::string detail;
};

using Groups = std::map<std::string, Group>;

/// "model.py:12", with as many of its folders as fit.
std::string place_of(const Frame& frame) {
    std::string text = printable(to_string(frame));
    while (text.size() > 40 && contains(text, "/")) {
        text.erase(0, text.find('/') + 1);
    }
    return shorten(text, 80);
}

class ProfileText {
public:
    ProfileText(const Model& model, const Profile& profile, std::size_t rows)
        : model_(model),
          profile_(profile),
          rows_(rows),
          calls_(static_cast<double>(std::max<std::int64_t>(profile.calls, 1))) {
        for (const NodeProfile& node : profile.nodes) {
            own_[node.node] += node.seconds;
            own_[parent_path(node.node)] -= node.seconds;
        }
        for (const TransferProfile& transfer : profile.transfers) {
            const auto reader = find_node(model, transfer.node);
            const bool is_node = reader && definition_of(*reader).is_transfer();
            const NodePath parent = transfer.node.empty() ? NodePath() : parent_path(transfer.node);
            own_[parent] -= is_node ? 0 : transfer.seconds;
            transfer_seconds_ += transfer.seconds;
        }
        total_ = -own_[{}];
    }

    std::string text() const {
        return summary() + by_op() + by_node() + by_line() + on_host() + transfers() + memory();
    }

private:
    double own(const NodeProfile& node) const { return std::max(own_.at(node.node), 0.0); }
    std::string per_call(double seconds) const { return format_seconds(seconds / calls_); }
    std::string share(double seconds) const { return fmt::format("{:.1f}%", total_ > 0 ? 100 * seconds / total_ : 0); }
    std::string times(std::int64_t calls) const {
        const double each = static_cast<double>(calls) / calls_;
        return each < 100 ? fmt::format("{:.3g}", each) : format_count(std::llround(each));
    }

    std::string label(const NodePath& path) const {
        const auto found = find_node(model_, path);
        return found ? op_label(model_, found->scope.graph(), found->node(), 44) : "?";
    }

    std::string section(std::string_view title, const Table& table) const {
        return table.size() == 0 ? "" : fmt::format("\n{}\n{}", title, table.text(rows_));
    }

    std::string summary() const {
        const Profile& p = profile_;
        std::string text = fmt::format("{}: {} a call", printable(model_.file), format_seconds(p.seconds_per_call));
        text += (p.spread > 0 ? " ± " + format_seconds(p.spread) : "") + ", over " + plural(p.calls, "call") + "\n";
        if (p.origin != ProfileOrigin::Measured) {
            const std::string by = p.origin == ProfileOrigin::OnnxRuntime ? "ONNX Runtime" : printable(model_.producer);
            return text + "  recorded by " + (by.empty() ? "the framework" : by) + ", not measured by opscope\n";
        }
        text += fmt::format("  measured with opscope's own kernels on {} ({}), {}\n", p.device,
                            printable(p.device_name), plural(p.threads, "thread"));
        text += fmt::format("  not counted: preparing {}, {}first call {}, timer {} a reading\n",
                            format_seconds(p.prepare_seconds),
                            p.device == "cpu" ? "" : "compiling kernels " + format_seconds(p.compile_seconds) + ", ",
                            format_seconds(p.first_call_seconds), format_seconds(p.timer_overhead));
        return p.device == "cpu" ? text : text + device_split();
    }

    std::string device_split() const {
        double host = 0;
        for (const NodeProfile& node : profile_.nodes) {
            host += node.device == "cpu" ? own(node) : 0;
        }
        return fmt::format("  in a call: device kernels {}, transfers {}, host nodes {}, queueing and waiting {}\n",
                           per_call(std::max(total_ - transfer_seconds_ - host, 0.0)), per_call(transfer_seconds_),
                           per_call(host), format_seconds(std::max(profile_.seconds_per_call - total_ / calls_, 0.0)));
    }

    static std::vector<std::pair<std::string, Group>> slowest_first(const Groups& groups) {
        std::vector<std::pair<std::string, Group>> sorted(groups.begin(), groups.end());
        std::ranges::stable_sort(sorted, std::greater<>(), [](const auto& entry) { return entry.second.seconds; });
        return sorted;
    }

    void count(Group& group, const NodeProfile& node) const {
        group.seconds += own(node);
        group.calls += node.calls;
        ++group.nodes;
    }

    std::string by_op() const {
        Groups groups;
        std::ranges::for_each(profile_.nodes, [&](const NodeProfile& node) { count(groups[node.op], node); });
        Table table({"share", "time", "nodes", "runs", "op"}, "rrrrl");
        for (const auto& [op, group] : slowest_first(groups)) {
            table.add({share(group.seconds), per_call(group.seconds), format_count(group.nodes), times(group.calls),
                       shorten(printable(op), 60)});
        }
        return section("By op (time in one call, without inner graphs)", table);
    }

    static std::string outputs_text(const NodeProfile& node) {
        return shorten(
            join(node.outputs, ", ",
                 [](const OutputRecord& output) {
                     return output.dtype == DType::Unknown ? "-" : to_string(tensor_type(output.dtype, output.shape));
                 }),
            32);
    }

    std::string by_node() const {
        std::vector<const NodeProfile*> nodes;
        std::ranges::for_each(profile_.nodes, [&](const NodeProfile& node) { nodes.push_back(&node); });
        std::ranges::stable_sort(nodes, std::greater<>(), &NodeProfile::seconds);
        const bool placed = std::ranges::any_of(nodes, [](const NodeProfile* node) { return node->device != "cpu"; });
        Table table({"share", "time", "±", "runs", "id", "node", "output", placed ? "on" : "", "source"}, "rrrrlllll");
        for (const NodeProfile* node : nodes) {
            if (rows_ != 0 && table.size() >= rows_) {
                table.add({});  // only counted
                continue;
            }
            const Frame* source = source_of(model_, node->node);
            const std::string place = source != nullptr ? place_of(*source) : "";
            const std::string spread = node->spread > 0 ? format_seconds(node->spread) : "";
            const std::string device = placed ? printable(node->device) : "";
            table.add({share(node->seconds), per_call(node->seconds), spread, times(node->calls), path_text(node->node),
                       label(node->node), outputs_text(*node), device, place});
        }
        return section("By node (with its inner graph)", table);
    }

    std::string by_line() const {
        constexpr std::string_view kUnknown = "(no line)";
        Groups groups;
        for (const NodeProfile& node : profile_.nodes) {
            const Frame* source = source_of(model_, node.node);
            Group& group = groups[source != nullptr ? place_of(*source) : std::string(kUnknown)];
            group.detail = source != nullptr ? shorten(printable(trim(source->text)), 70) : "";
            count(group, node);
        }
        Table table({"share", "time", "nodes", "line", ""}, "rrrll");
        for (const auto& [line, group] : slowest_first(groups)) {
            table.add({share(group.seconds), per_call(group.seconds), format_count(group.nodes), line, group.detail});
        }
        return groups.size() == 1 && groups.begin()->first == kUnknown ? "" : section("By source line", table);
    }

    /// Fallbacks one by one, then the nodes that are on the host by design, counted by reason.
    std::string on_host() const {
        Table table({"time", "id", "node", "why"}, "rlll");
        Groups deliberate;
        for (const NodeProfile& node : profile_.nodes) {
            if (node.fallback) {
                table.add({per_call(node.seconds), path_text(node.node), label(node.node),
                           "fallback: " + printable(node.fallback_reason)});
            } else if (!node.fallback_reason.empty() && node.calls > 0) {
                Group& group = deliberate[printable(node.fallback_reason)];
                group.detail += (group.detail.empty() ? "" : ", ") + path_text(node.node);
                count(group, node);
            }
        }
        for (const auto& [reason, group] : slowest_first(deliberate)) {
            table.add({per_call(group.seconds), shorten(group.detail, 24), plural(group.nodes, "node"), reason});
        }
        return section("On the host", table);
    }

    std::string purpose(const TransferProfile& transfer) const {
        const auto reader = find_node(model_, transfer.node);
        if (!reader) {
            return fmt::format("output {} of the graph", transfer.position);
        }
        const bool is_input = transfer.position < reader->node().inputs.size();
        return fmt::format("{} {} {}", is_input ? fmt::format("input {} of", transfer.position) : "a value inside",
                           path_text(transfer.node), label(transfer.node));
    }

    std::string transfers() const {
        std::vector<TransferProfile> sorted = profile_.transfers;
        std::ranges::stable_sort(sorted, std::greater<>(), &TransferProfile::seconds);
        Table table({"share", "time", "bytes", "runs", "to", "for"}, "rrrrll");
        for (const TransferProfile& transfer : sorted) {
            table.add({share(transfer.seconds), per_call(transfer.seconds), format_bytes(transfer.bytes),
                       times(transfer.calls), transfer.to_device ? "device" : "host", purpose(transfer)});
        }
        return section("Transfers", table);
    }

    std::string memory() const {
        const Profile& p = profile_;
        Table table({"bytes", "kind", "value"}, "rll");
        std::ranges::for_each(p.live_at_peak, [&](const LiveValue& value) {
            table.add({format_bytes(value.bytes), value.kind, value.label});
        });
        const std::string peak = p.device == "cpu"
                                     ? format_bytes(p.peak_bytes)
                                     : fmt::format("{} on the host, and {} on the device", format_bytes(p.peak_bytes),
                                                   format_bytes(p.peak_device_bytes));
        const std::string when =
            p.peak_node.empty() ? "" : fmt::format(" during {} {}", path_text(p.peak_node), label(p.peak_node));
        return section("Peak memory: " + peak + when + ", holding", table);
    }

    const Model& model_;
    const Profile& profile_;
    std::size_t rows_;
    double calls_;
    std::map<NodePath, double> own_;  ///< seconds without what lies inside
    double total_ = 0;
    double transfer_seconds_ = 0;
};

}  // namespace

std::string profile_text(const Model& model, const Profile& profile, std::size_t rows) {
    return ProfileText(model, profile, rows).text();
}

}  // namespace opscope
