#pragma once

#include <QString>

#include "diagram/edge_contents.h"
#include "reports/details.h"

// Rich text about one element. All text from the user's file is escaped.
namespace opscope {

/// Shows nothing, and lets a line end inside a long name or type. Take it out of text that is copied.
inline constexpr QChar kSoftBreak(0x200b);

/// The title and the subtitle.
QString heading_html(const Details& details, const Theme& theme);
/// A link's address is its `url`, or else the id of its element.
QString section_html(const DetailSection& section, const Theme& theme);

QString tooltip_text(const Diagram& diagram, const Box& box);
QString tooltip_text(const Hierarchy& hierarchy, const EdgeContents& edge);

/// The whole type of the value on an edge, or how many there are. Printable.
std::string edge_caption(const Hierarchy& hierarchy, const EdgeContents& edge);

}  // namespace opscope
