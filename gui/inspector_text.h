#pragma once

#include <QString>

#include "diagram/diagram.h"

// Rich text about one element. All text from the user's file is escaped.
namespace opscope {

/// Everything known of the element; for kNone, a summary of the graph. A link's address is the id of an element.
QString inspector_text(const Subject& subject, ElementId id, const Theme& theme);

QString tooltip_text(const Diagram& diagram, const Box& box);

}  // namespace opscope
