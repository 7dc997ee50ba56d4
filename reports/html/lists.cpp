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
constexpr std::size_t kMostTimesInRow = 40;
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

/// The rows below one, of which the quickest are summed up.
Json time_rows(const TimeTree& tree, const TimeRow& parent) {
    const auto timed = [&](const std::string& label, double seconds) {
        const double share = tree[0].seconds > 0 ? 100 * seconds / tree[0].seconds : 0;
        return Json{{"text", label}, {"figure", format_seconds(seconds)}, {"share", rounded(share)}};
    };
    Json rows = Json::array();
    double rest = 0;
    for (const std::uint32_t child : parent.children) {
        const TimeRow& own = tree[child];
        if (rows.size() == kMostTimesInRow) {
            rest += own.seconds;
            continue;
        }
        Json row = timed(own.label, own.seconds);
        row["notes"] = own.remark.empty() ? Json::array() : Json::array({own.remark});
        row["elements"] = own.element == kNone ? Json::array() : Json::array({own.element});
        row["children"] = time_rows(tree, own);
        rows.push_back(std::move(row));
    }
    if (parent.children.size() > rows.size()) {
        rows.push_back(timed(format_count(static_cast<std::int64_t>(parent.children.size() - rows.size())) + " more", rest));
    }
    return rows;
}

void add_time_lists(Json& lists, const Subject& subject) {
    const ProfileView view(subject.model(), *subject.overlay().profile, 0);
    const auto add = [&](std::string_view title, Grouping grouping) {
        const TimeTree tree = time_tree(view, subject.hierarchy(), grouping);
        lists.push_back({{"title", title}, {"rows", time_rows(tree, tree[0])}});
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
