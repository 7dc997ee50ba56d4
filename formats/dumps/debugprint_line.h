#pragma once

#include <optional>
#include <string_view>

namespace opscope::dumps {

/// One line of a debugprint: ` │  └─ Add.0 [id C] <Matrix(float32, shape=(?, ?))> 'name' 7 --> 1.2e-05s ...`.
struct Line {
    std::size_t column = 0;     ///< where the label starts, in characters
    bool in_tree = false;       ///< it has a branch drawn before it, so it is no root
    bool inner_output = false;  ///< that branch is the > or ← of an inner graph
    std::string_view label;
    std::string_view id;  ///< "A, C" where an inner graph has several users
    std::string_view type;
    std::string_view name;
    std::string_view outer_id;  ///< what feeds this input of a Scan
    std::optional<std::int64_t> order;
    std::optional<double> seconds;
    bool is_result = false;  ///< the line has a field that only the result of a node gets
};

/// The line up to its label. `label` is then the whole rest.
Line parse_prefix(std::string_view text);

/// Absent for a line with no id.
std::optional<Line> parse_line(std::string_view text);

}  // namespace opscope::dumps
