#include "reports/profile_view.h"

#include <cmath>

#include <fmt/core.h>

#include "analysis/variables/times.h"
#include "base/text.h"
#include "dialects/label.h"
#include "reports/scope_rows.h"

namespace opscope {
namespace {

/// Drops the leading parts of a path until it fits.
std::string path_ending(std::string path, std::size_t most, std::string_view mark) {
    constexpr std::size_t kLongest = 80;
    const std::size_t whole = path.size();
    while (path.size() > most && contains(path, "/")) {
        path.erase(0, path.find('/') + 1);
    }
    return std::string(path.size() < whole ? mark : "") + shorten(path, kLongest);
}

}  // namespace

ProfileView::ProfileView(const Model& of_model, const Profile& of_profile, std::size_t most_rows)
    : model(of_model),
      profile(of_profile),
      rows(most_rows),
      shares(model, profile),
      outline(model),
      costs(model, profile),
      lines(charge_lines(model, profile, shares)),
      own_seconds(outline.parts().size()) {
    for (const NodeProfile& node : profile.nodes) {
        for (const auto& [part, seconds] : charges_of(node.node)) {
            own_seconds[part] += seconds;
        }
    }
    total_seconds = with_children(outline, own_seconds);
}

std::vector<std::pair<PartId, double>> ProfileView::charges_of(const NodePath& node) const {
    const std::vector<ScopeShare> served = variable_shares(model, node);
    if (served.size() <= 1) {
        return {{outline.part_of(node), shares.own(node)}};
    }
    std::vector<std::pair<PartId, double>> charges;
    for (const auto& [scope, share] : served) {
        charges.emplace_back(outline.find(printable(scope)).value_or(0), share * shares.own(node));
    }
    return charges;
}

std::string ProfileView::share(double seconds) const {
    return fmt::format("{:.1f}%", shares.percent(seconds));
}

std::string ProfileView::runs(std::int64_t calls) const {
    const double each = shares.per_call(static_cast<double>(calls));
    return each < 100 ? fmt::format("{:.3g}", each) : format_count(std::llround(each));
}

std::string ProfileView::label(const NodePath& node) const {
    const auto found = find_node(model, node);
    return found ? op_label(model, found->scope.graph(), found->node(), 44) : "?";
}

std::string ProfileView::name(const NodePath& node) const {
    constexpr std::size_t kLongest = 48;
    const auto found = find_node(model, node);
    if (!found) {
        return "";
    }
    std::string own = printable(found->node().name);
    const std::vector<ValueId>& outputs = found->node().outputs;
    if (own.empty() && !outputs.empty() && outputs[0] != kNone) {
        own = printable(found->scope.value(outputs[0]).name);
    }
    const std::string& scope = outline.path_of(node);
    if (contains(own, "/") || scope.empty()) {
        return path_ending(own.substr(own.starts_with('/') ? 1 : 0), kLongest, "…/");
    }
    const bool is_named_by_scope = own.empty() || outline[outline.part_of(node)].name == own;
    return path_ending(is_named_by_scope ? scope : scope + "/" + own, kLongest, "…/");
}

std::string ProfileView::section(std::string_view title, const Table& table) const {
    return table.size() == 0 ? "" : fmt::format("\n{}\n{}", title, table.text(rows));
}

std::string short_place(const Frame& frame) {
    constexpr std::size_t kLongest = 40;
    return path_ending(printable(to_string(frame)), kLongest, "");
}

}  // namespace opscope
