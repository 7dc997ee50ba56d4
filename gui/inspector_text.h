#pragma once

#include <QString>

#include "diagram/diagram.h"
#include "reports/details.h"

// Rich text about one element. All text from the user's file is escaped.
namespace opscope {

/// Shows nothing, and lets a line end inside a long name or type. Take it out of text that is copied.
inline constexpr QChar kSoftBreak(0x200b);

/// A link's address is the id of an element, or a page of documentation.
QString inspector_text(const Details& details, const Theme& theme);

QString tooltip_text(const Diagram& diagram, const Box& box);

}  // namespace opscope
