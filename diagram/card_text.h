#pragma once

#include <optional>
#include <span>
#include <string>

#include "diagram/diagram.h"
#include "diagram/short_types.h"

// The parts that the text of a card is made of. Each adds lines to the box.
namespace opscope {

inline constexpr Font kStrongFont{kSmallFont.pixels, true};

/// Wraps it to the width of a card. Empty text adds nothing.
void add_line(Box& box, std::string_view text, Font font = kSmallFont);
/// Breaks lines between the items where it can.
void add_items(Box& box, std::span<const std::string> items, std::string_view separator);

/// The title of a Scope and, if it is folded, what it holds.
void write_group_card(const Diagram& diagram, const ShortTypes& types, Box& box);
/// Its name, its distribution or formula, and its figures.
void write_variable_card(const Diagram& diagram, Box& box);
/// Its cost or its time, and where it ran.
void add_figures(const Diagram& diagram, Box& box);
/// `merged` gives for each element the others that it stands in for.
void add_changes(const Subject& subject, const Buckets& merged, Box& box);

/// Of the element's own change.
inline std::optional<ChangeKind> change_kind_at(const Subject& subject, ElementId id) {
    const ChangeMark* change = subject.marks(id).change;
    return change != nullptr ? std::optional(change->kind) : std::nullopt;
}

}  // namespace opscope
