#pragma once

#include <map>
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
    bool is_node = false;
    std::vector<Mention> inputs;
    std::map<std::uint32_t, Line> outputs;
    std::vector<std::size_t> bodies;  ///< indices into Dump::listings
};

/// The top level, or one inner graph.
struct Listing {
    std::string_view name;        ///< such as "true_branch"
    std::vector<Mention> inputs;  ///< empty unless `print_fgraph_inputs` was set
    std::vector<Mention> outputs;
    /// What feeds each input of a Scan, by entry. Several Scans may share an entry.
    std::unordered_map<std::uint32_t, std::string_view> outer_ids;
};

/// A debugprint, gathered by id.
struct Dump {
    std::vector<Entry> entries;
    std::unordered_map<std::string_view, std::uint32_t> by_id;
    std::vector<Listing> listings = {Listing()};  ///< the top level first
    int second_graph_line = 0;                    ///< where the ids start over, if they do
};

/// Throws InputError.
Dump gather(const std::vector<Line>& lines, Expansion& expansion);

}  // namespace opscope::dumps
