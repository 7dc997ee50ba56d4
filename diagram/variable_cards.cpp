#include <algorithm>

#include <fmt/core.h>

#include "analysis/outline/numbered_names.h"
#include "analysis/variables/words.h"
#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/label_text.h"

namespace opscope {
namespace {

std::string variable_title(const Hierarchy& hierarchy, ElementId id) {
    if (hierarchy.elements[id].group != GroupKind::Family) {
        return hierarchy.elements[id].title;
    }
    std::vector<std::string> names;
    for (const ElementId member : hierarchy.members(id)) {
        names.push_back(hierarchy.elements[member].title);
    }
    return fmt::format("{} ({})", merge_names(names), names.size());
}

std::string statement_of(const ModelVariable& variable, bool is_family) {
    constexpr std::size_t kLongest = 90;
    if (variable.role == VariableRole::Data) {
        return "";
    }
    if (is_family) {
        return variable.distribution.empty() ? "" : "~ " + shorten(printable(variable.distribution), kLongest);
    }
    return (variable.distribution.empty() ? "= " : "~ ") + shorten(definition_text(variable), kLongest);
}

}  // namespace

void write_variable_card(const Diagram& diagram, Box& box) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Element& element = hierarchy.elements[box.element];
    const ModelVariable& variable = *hierarchy.variable_of(box.element);
    add_line(box, variable_title(hierarchy, box.element), kTitleFont);
    const bool is_told_by_change =
        box.marks.change != nullptr && box.marks.change->summary.ends_with("→ " + definition_text(variable));
    add_line(box, is_told_by_change ? "" : statement_of(variable, element.group == GroupKind::Family));
    const bool speaks_for_itself = variable.role == VariableRole::Free || variable.role == VariableRole::Deterministic;
    box.tally = speaks_for_itself ? "" : role_word(variable.role);
    box.is_bold = variable.role == VariableRole::Observed;
    box.can_fold = !hierarchy.members(box.element).empty();

    const Subject& subject = *diagram.subject;
    if (diagram.view.color == ColorBy::Time && box.marks.is_timed) {
        const bool is_hot = subject.percent_of_time(box.marks) >= 5;
        const double gradient = 100 * box.marks.gradient_seconds / box.marks.seconds;
        const std::string split = is_hot && gradient > 0 ? fmt::format(", {:.0f}% of it gradient", gradient) : "";
        add_line(box, time_text(subject, box.marks) + split, is_hot ? kStrongFont : kSmallFont);
    } else if (diagram.view.color != ColorBy::Op && diagram.view.color != ColorBy::Change) {
        add_figures(diagram, box);
    }
}

}  // namespace opscope
