// The lists beside the picture. A row leads to the first of its elements, and marks the others.
#include <algorithm>

#include "base/text.h"
#include "diagram/place.h"
#include "reports/html/parts.h"
#include "reports/html/shapes.h"
#include "reports/time_tree.h"

namespace opscope::html {
namespace {

constexpr std::size_t kMostRows = 500;
constexpr std::size_t kFewRows = 6;
constexpr double kLeastPartOfTime = 0.02;
constexpr std::size_t kMostMarked = 2000;

Json badge_json(std::string_view text, Color color) {
    return {{"text", text}, {"fill", color.hex()}, {"ink", Theme::ink_on(color).hex()}};
}

Json note_row(const std::string& note) {
    return {{"text", ""}, {"notes", Json::array({note})}};
}

/// Takes the first of `count` rows, and says how many it leaves out.
template <class Row>
Json first_rows(std::size_t count, const Row& row, std::string_view noun) {
    Json rows = Json::array();
    for (std::size_t index = 0; index < std::min(count, kMostRows); ++index) {
        rows.push_back(row(index));
    }
    if (count > kMostRows) {
        rows.push_back(note_row("and " + plural(static_cast<std::int64_t>(count - kMostRows), noun)));
    }
    return rows;
}

std::vector<ElementId> elements_of(const Hierarchy& hierarchy, const Finding& finding) {
    std::vector<ElementId> elements{hierarchy.find(finding.node)};
    for (const std::vector<NodePath>* paths : {&finding.members, &finding.affected}) {
        for (const NodePath& path : std::span(*paths).first(std::min(paths->size(), kMostMarked))) {
            elements.push_back(hierarchy.find(path));
        }
    }
    std::erase(elements, kNone);
    return elements;
}

Json finding_row(const Hierarchy& hierarchy, const Finding& finding, std::size_t number, const Theme& theme) {
    std::vector<std::string> facts{std::string(severity_name(finding.severity)), finding.rule, finding.scope};
    facts.push_back(finding.source ? printable(to_string(*finding.source)) : "");
    std::erase(facts, "");
    std::vector<std::string> notes{finding.hint.empty() ? "" : "Fix: " + finding.hint, join(facts, " · ")};
    std::erase(notes, "");
    return {{"text", finding.message},
            {"notes", notes},
            {"badge", badge_json(std::to_string(number), theme.of(finding.severity))},
            {"elements", elements_of(hierarchy, finding)}};
}

Json findings_list(const Subject& subject, const Theme& theme) {
    const std::vector<Finding>& findings = subject.overlay().findings;
    const auto row = [&](std::size_t index) {
        return finding_row(subject.hierarchy(), findings[index], index + 1, theme);
    };
    const std::string title = subject.overlay().changes ? "New findings" : "Findings";
    return {{"title", title + " (" + format_count(std::ssize(findings)) + ")"},
            {"rows", first_rows(findings.size(), row, "more finding")}};
}

Json changes_list(const Subject& subject, const Theme& theme) {
    const Hierarchy& hierarchy = subject.hierarchy();
    std::vector<ElementId> changed = changed_elements(subject);
    std::ranges::stable_partition(changed, [&](ElementId id) { return !subject.marks(id).change->is_consequence; });
    const auto row = [&](std::size_t index) {
        const ElementId id = changed[index];
        const ChangeMark& change = *subject.marks(id).change;
        std::vector<std::string> notes{change.summary, layer_path(hierarchy, id)};
        std::erase(notes, "");
        return Json{{"text", element_label(hierarchy, id)},
                    {"notes", notes},
                    {"badge", badge_json(change_kind_name(change.kind), theme.of(change.kind).fill)},
                    {"elements", Json::array({id})}};
    };
    Json rows = first_rows(changed.size(), row, "more change");
    if (rows.empty()) {
        rows.push_back(note_row("No node has changed."));
    }
    return {{"title", "Changes"}, {"rows", std::move(rows)}};
}

Json timed_row(const TimeTree& tree, const std::string& label, double seconds) {
    const double share = tree[0].seconds > 0 ? 100 * seconds / tree[0].seconds : 0;
    return {{"text", label}, {"figure", format_seconds(seconds)}, {"share", rounded(share)}};
}

/// Rows that matter little would push the others out of view, so they go below one that sums them up.
Json time_rows(const TimeTree& tree, std::span<const std::uint32_t> ids, double least_seconds) {
    const auto is_large = [&](std::uint32_t id) { return tree[id].seconds >= least_seconds; };
    const auto large = static_cast<std::size_t>(std::ranges::count_if(ids, is_large));
    const std::size_t shown = ids.size() <= kFewRows ? ids.size() : std::clamp(large, kFewRows - 2, kMostRows);
    Json rows = Json::array();
    for (const std::uint32_t id : ids.first(shown)) {
        const TimeRow& own = tree[id];
        Json row = timed_row(tree, own.label, own.seconds);
        row["notes"] = own.remark.empty() ? Json::array() : Json::array({own.remark});
        row["elements"] = own.element == kNone ? Json::array() : Json::array({own.element});
        row["children"] = time_rows(tree, own.children, own.seconds * kLeastPartOfTime);
        rows.push_back(std::move(row));
    }
    if (const std::span<const std::uint32_t> rest = ids.subspan(shown); !rest.empty()) {
        double seconds = 0;
        std::ranges::for_each(rest, [&](std::uint32_t id) { seconds += tree[id].seconds; });
        rows.push_back(timed_row(tree, format_count(std::ssize(rest)) + " more", seconds));
        rows.back()["children"] = time_rows(tree, rest.first(std::min(rest.size(), kMostRows)), 0);
    }
    return rows;
}

void add_time_lists(Json& lists, const Subject& subject) {
    const ProfileView view(subject.model(), *subject.overlay().profile, 0);
    const auto add = [&](std::string_view title, Grouping grouping) {
        const TimeTree tree = time_tree(view, subject.hierarchy(), grouping);
        lists.push_back(
            {{"title", title}, {"rows", time_rows(tree, tree[0].children, tree[0].seconds * kLeastPartOfTime)}});
    };
    if (view.outline.parts().size() > 1) {
        add(subject.model().statistical ? "Time by variable" : "Time by layer", Grouping::Scope);
    }
    add(view.outline.parts().size() > 1 ? "by op" : "Time by op", Grouping::Op);
    if (std::ranges::any_of(view.lines.of_node, [](const Frame* line) { return line != nullptr; })) {
        add("by line", Grouping::Line);
    }
}

}  // namespace

Json lists_json(const Subject& subject, const Theme& theme) {
    Json lists = Json::array();
    if (subject.overlay().changes) {
        lists.push_back(changes_list(subject, theme));
    }
    if (!subject.overlay().findings.empty()) {
        lists.push_back(findings_list(subject, theme));
    }
    if (subject.overlay().profile) {
        add_time_lists(lists, subject);
    }
    return lists;
}

}  // namespace opscope::html
