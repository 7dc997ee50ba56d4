#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/contents.h"
#include "diagram/label_text.h"

namespace opscope {
namespace {

constexpr std::size_t kMostDifferences = 3;

/// Each side of an arrow is cut by itself, so that both always show.
void add_difference(Box& box, std::string_view text, Font font) {
    constexpr std::string_view kArrow = " → ";
    constexpr std::size_t kLongestSide = 96;
    const std::size_t arrow = text.find(kArrow);
    if (arrow == std::string_view::npos) {
        add_line(box, text, font);
        return;
    }
    add_line(box, shorten(text.substr(0, arrow), kLongestSide) + shorten(text.substr(arrow), kLongestSide), font);
}

void add_change(Box& box, const ChangeMark& change) {
    const std::string text = sign_of(change.kind) + change_text(change);
    const std::vector<std::string_view> differences = split(text, ';');
    for (const std::string_view difference :
         std::span(differences).first(std::min(differences.size(), kMostDifferences))) {
        add_difference(box, trim(difference), change.kind == ChangeKind::Followed ? kSmallFont : kStrongFont);
    }
    if (differences.size() > kMostDifferences) {
        add_line(box, fmt::format("and {} more", differences.size() - kMostDifferences));
    }
}

/// The change of one op, which may stand for its twins in other repeats.
void add_change_of(const Subject& subject, const Buckets& merged, ElementId op, Box& box) {
    const ChangeMark& change = *subject.marks(op).change;
    add_change(box, change);
    const auto differs = [&](ElementId twin) {
        const ChangeMark* other = subject.marks(twin).change;
        return subject.hierarchy().elements[twin].host == kNone && other != nullptr && other->summary != change.summary;
    };
    if (std::ranges::any_of(merged[op], differs)) {
        add_line(box, "in the first repeat; the others differ");
    }
}

void add_changes_inside(const Subject& subject, const Buckets& merged, Box& box) {
    const Hierarchy& hierarchy = subject.hierarchy();
    std::map<ChangeKind, std::vector<ElementId>> by_kind;
    for (const ElementId id : main_ops(hierarchy, box.element)) {
        if (const auto kind = change_kind_at(subject, id)) {
            by_kind[*kind].push_back(id);
        }
    }
    const std::size_t lines = box.lines.size();
    for (const ChangeKind kind : {ChangeKind::Removed, ChangeKind::Added}) {
        if (by_kind.contains(kind)) {
            add_line(box, sign_of(kind) + ops_text(hierarchy, by_kind[kind]), kStrongFont);
        }
    }
    const std::vector<ElementId>& edited = by_kind[ChangeKind::Changed];
    if (edited.size() == 1) {
        add_change_of(subject, merged, edited.front(), box);
    } else if (!edited.empty()) {
        add_line(box, "changed: " + ops_text(hierarchy, edited), kStrongFont);
    }
    if (box.lines.size() == lines) {
        add_line(box, plural(box.marks.changes, "node") + (box.marks.edits > 0 ? " changed" : " followed"));
    }
}

}  // namespace

void add_changes(const Subject& subject, const Buckets& merged, Box& box) {
    if (box.marks.change != nullptr) {
        add_change_of(subject, merged, box.element, box);
    } else if (box.marks.changes > 0 && box.shape == Shape::Card) {
        add_line(box, plural(box.marks.changes, "change") + " in its helpers", kStrongFont);
    } else if (box.marks.changes > 0 && box.shape == Shape::Folded) {
        add_changes_inside(subject, merged, box);
    }
}

}  // namespace opscope
