#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/dumps/debugprint_line.h"
#include "graph/expansion.h"

namespace opscope::dumps {

/// One output of an entry.
struct Mention {
    std::uint32_t entry = 0;
    std::uint32_t output = 0;
};

/// All that a debugprint says under one id.
struct Entry {
    Line line;  ///< its first, without the number of the output
    int line_number = 0;
    bool is_node = false;
    std::vector<Mention> inputs;
    std::map<std::uint32_t, Line> outputs;
    std::vector<Mention> inner_outputs;
};

/// A debugprint, gathered by id. It refers to the text that it was read from.
struct Dump {
    std::vector<Entry> entries;
    std::unordered_map<std::string_view, std::uint32_t> by_id;
    std::vector<Mention> roots;
    int second_graph_line = 0;  ///< where the ids start over, if they do
    std::deque<std::string> joined_lines;
};

/// Lines that are no part of a tree are passed over. Throws InputError.
Dump gather(std::string_view text, Expansion& expansion);

}  // namespace opscope::dumps
