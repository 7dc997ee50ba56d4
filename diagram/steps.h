#pragma once

#include "diagram/diagram.h"

// The steps of `describe`, in order.
namespace opscope::diagram_steps {

/// Makes the boxes and edges that the view's folds and focus leave.
void select(Diagram& diagram);
void cut_into_stubs(Diagram& diagram);
void write_labels(Diagram& diagram);
/// Also makes the legend.
void paint(Diagram& diagram);

/// Adds a stub or an ellipsis beside another box.
std::uint32_t add_marker(Diagram& diagram, Shape shape, std::uint32_t beside, ElementId element, std::string text);

}  // namespace opscope::diagram_steps
