#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope::dumps {

enum class Role : std::uint8_t {
    Root,         ///< no branch is drawn before it: an output, or the node whose inner graph follows
    Operand,      ///< after | or ├─
    InnerOutput,  ///< after > or ←
    Input,        ///< after →, in the list that `print_fgraph_inputs` gives
    Elision,      ///< the ··· under a node whose operands are not shown again
    Heading,      ///< "Inner graphs:"
    BodyName,     ///< "true_branch:"
};

/// One line of a debugprint: ` │  └─ Add.0 [id C] <Matrix(float32, shape=(?, ?))> 'name' 7 --> 1.2e-05s ...`.
struct Line {
    int number = 0;
    std::size_t column = 0;  ///< where the label starts, in characters
    Role role = Role::Root;
    std::string_view label;
    std::string_view id;  ///< "A, C" where an inner graph has several users
    std::string_view type;
    std::string_view shape;                ///< "(?, 3)", from `print_shape`
    std::optional<std::string_view> name;  ///< only the result of a node has this field
    std::string_view outer_id;             ///< what feeds this input of a Scan
    std::optional<std::int64_t> order;
    std::optional<double> seconds;
};

/// The line up to its label. `label` is then the whole rest.
Line parse_prefix(std::string_view text);

/// Absent for a line with no id.
std::optional<Line> parse_line(std::string_view text);

/// A line of a dump that was printed with `id_type=""`.
Line parse_line_without_id(std::string_view text);

struct OutputLabel {
    std::string_view op;
    std::uint32_t output = 0;
};

/// Takes ".1" off "Scan{...}.1". A label that is a number is a constant, and stays whole.
OutputLabel split_output(std::string_view label);

}  // namespace opscope::dumps
