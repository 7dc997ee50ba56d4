#pragma once

#include <string>
#include <vector>

#include "diagram/canvas.h"
#include "diagram/diagram.h"

// A whole picture: a heading, the graph, its findings and a legend.
namespace opscope {

/// Such as "Guessed sizes: batch=1". Empty unless the times come from a run that had to guess.
std::string guess_notice(const Overlay& overlay);

/// The file's name, then lines on what is shown, where its times come from, and which sizes were guessed.
std::vector<std::string> heading_of(const Diagram& diagram);

/// Sets the entries and the key in rows no wider than the area, and returns their height.
double draw_legend(Canvas& canvas, const Diagram& diagram, Point corner, double width);

Size sheet_size(const Diagram& diagram);
void draw_sheet(Canvas& canvas, const Diagram& diagram);

/// Empty when a reader can take the picture in. Otherwise it says why not, and names the flags that help.
std::string legibility_advice(const Diagram& diagram);

}  // namespace opscope
