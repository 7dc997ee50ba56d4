#pragma once

#include "diagram/diagram.h"

// The steps of `describe`, in order.
namespace opscope::diagram_steps {

/// Merges equal repeats, and puts helpers into their cards.
void find_stand_ins(Diagram& diagram);
/// Makes the boxes and edges that the view's folds and focus leave.
void select(Diagram& diagram);
void cut_into_stubs(Diagram& diagram);
void write_classic_labels(Diagram& diagram);
void write_cards(Diagram& diagram);
void write_short_edge_labels(Diagram& diagram);
/// Also makes the legend.
void paint(Diagram& diagram);

/// Adds a stub or an ellipsis beside another box.
std::uint32_t add_marker(Diagram& diagram, Shape shape, std::uint32_t beside, ElementId element, std::string text);

/// What both stubs of an edge are called.
std::string stub_name(const Diagram& diagram, const Edge& edge);

}  // namespace opscope::diagram_steps
