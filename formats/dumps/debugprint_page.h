#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dumps/debugprint_line.h"
#include "graph/expansion.h"

namespace opscope::dumps {

/// The lines of a debugprint, less whatever was pasted with it. They refer to the text that they were read from.
struct Page {
    std::vector<Line> lines;
    bool has_ids = true;
    std::deque<std::string> own_text;  ///< of lines that were joined, and of invented ids
};

/// Whether some line has an id, or is drawn as an operand.
bool has_graph_lines(std::string_view text);

Page read_page(std::string_view text, Expansion& expansion);

}  // namespace opscope::dumps
