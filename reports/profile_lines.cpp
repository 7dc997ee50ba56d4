// The time of a call by source line.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/source.h"
#include "reports/profile_view.h"

namespace opscope {
namespace {

/// Library code that says how an op is made, and not what the model does with it.
bool is_framework_frame(const Frame& frame) {
    constexpr std::array kFrameworks{"/theano/", "/aesara/", "/pytensor/", "/torch/", "/onnxscript/", "/numpy/"};
    const std::string path = "/" + replace_all(frame.file, "\\", "/");
    const bool is_of_python = !contains(path, "-packages/") && !contains(path, "/pymc");
    const auto holds = [&](const char* part) { return contains(path, part); };
    return is_library_frame(frame) && (is_of_python || std::ranges::any_of(kFrameworks, holds));
}

/// One node, and the line that it is charged to.
struct Charge {
    double seconds = 0;
    const Frame* line = nullptr;
    const Trace* trace = nullptr;  ///< that holds the line
};

const Trace* trace_holding(const Model& model, NodePath path, const Frame* line) {
    for (; line != nullptr && !path.empty(); path.pop_back()) {
        const auto found = find_node(model, path);
        if (found && model.source(found->node().trace) == line) {
            return &model.traces[found->node().trace];
        }
    }
    return nullptr;
}

/// The innermost line that it calls, in a library of models; or itself.
const Frame* line_below(const Charge& charge) {
    for (const Frame* frame = &charge.trace->back(); frame != charge.line; --frame) {
        if (!is_framework_frame(*frame)) {
            return frame;
        }
    }
    return charge.line;
}

/// The user's line that calls it; or itself.
const Frame* line_above(const Charge& charge) {
    for (const Frame* frame = charge.line; frame != charge.trace->data();) {
        if (!is_library_frame(*--frame)) {
            return frame;
        }
    }
    return charge.line;
}

struct LineTimes {
    double seconds = 0;
    std::int64_t nodes = 0;
    const Frame* line = nullptr;
};

std::vector<LineTimes> sum_by_line(const std::vector<Charge>& charges) {
    std::map<std::string, LineTimes> lines;
    for (const Charge& charge : charges) {
        LineTimes& times = lines[charge.line != nullptr ? to_string(*charge.line) : ""];
        times.seconds += charge.seconds;
        times.line = charge.line;
        ++times.nodes;
    }
    std::vector<LineTimes> sorted;
    std::ranges::for_each(lines, [&](const auto& entry) { sorted.push_back(entry.second); });
    std::ranges::stable_sort(sorted, std::greater(), &LineTimes::seconds);
    return sorted;
}

/// Moves the nodes of one line to the lines that `step` gives, unless that would only put one line for another.
bool spread_over_lines(std::vector<Charge>& charges, const Frame& wrapper, const Frame* (*step)(const Charge&)) {
    std::vector<Charge> moved = charges;
    std::set<std::string> reached;
    for (Charge& charge : moved) {
        if (charge.trace != nullptr && charge.line->line == wrapper.line && charge.line->file == wrapper.file) {
            charge.line = step(charge);
            reached.insert(to_string(*charge.line));
        }
    }
    if (reached.size() > 1) {
        charges = std::move(moved);
    }
    return reached.size() > 1;
}

/// A line that holds nearly all says nothing. Returns the words for the title, if it could be passed.
std::string go_past_wrapper(std::vector<Charge>& charges) {
    constexpr double kNearlyAll = 0.8;
    std::vector<LineTimes> lines = sum_by_line(charges);
    double total = 0;
    double with_line = 0;
    for (const LineTimes& times : lines) {
        total += times.seconds;
        with_line += times.line != nullptr ? times.seconds : 0;
    }
    if (lines.empty() || lines[0].line == nullptr || lines[0].seconds < std::max(kNearlyAll * with_line, total / 2)) {
        return "";
    }
    const Frame& wrapper = *lines[0].line;
    if (spread_over_lines(charges, wrapper, line_below)) {
        return fmt::format(" (inside {}, which holds nearly all)", short_place(wrapper));
    }
    if (spread_over_lines(charges, wrapper, line_above)) {
        return fmt::format(" (by the callers of {}, which holds nearly all)", short_place(wrapper));
    }
    return "";
}

}  // namespace

ChargedLines charge_lines(const Model& model, const Profile& profile, const TimeShares& shares) {
    std::vector<Charge> charges;
    for (const NodeProfile& node : profile.nodes) {
        const Frame* line = source_of(model, node.node);
        charges.push_back({shares.own(node.node), line, trace_holding(model, node.node, line)});
    }
    ChargedLines lines{.remark = go_past_wrapper(charges)};
    std::ranges::transform(charges, std::back_inserter(lines.of_node), &Charge::line);
    return lines;
}

std::string code_at(const Frame& line) {
    const std::string function = line.function.empty() ? "" : "in " + line.function;
    return shorten(printable(line.text.empty() ? function : trim(line.text)), 70);
}

std::string line_times_table(const ProfileView& view) {
    std::vector<Charge> charges;
    for (const NodeProfile& node : view.profile.nodes) {
        charges.push_back({view.shares.own(node.node), view.lines.of_node[charges.size()]});
    }
    if (std::ranges::count(charges, nullptr, &Charge::line) == std::ssize(charges)) {
        return "";
    }
    Table table({"share", "time", "nodes", "line", ""}, "rrrll");
    for (const auto& [seconds, nodes, line] : sum_by_line(charges)) {
        table.add({view.share(seconds), format_seconds(seconds), format_count(nodes),
                   line != nullptr ? short_place(*line) : "(no line)", line != nullptr ? code_at(*line) : ""});
    }
    return view.section("By source line" + view.lines.remark, table);
}

}  // namespace opscope
