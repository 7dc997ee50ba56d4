#pragma once

#include <compare>
#include <string>
#include <vector>

namespace opscope {

/// One line of a Python stack.
struct Frame {
    std::string file;
    int line = 0;
    std::string function;
    std::string text;  ///< the line of source, where the file records it

    auto operator<=>(const Frame&) const = default;
};

/// The stack when a value was created, outermost frame first.
using Trace = std::vector<Frame>;

/// Whether the frame lies in a framework, an installed package or Python's own library.
bool is_library_frame(const Frame& frame);

/// The innermost frame outside library code, or null.
const Frame* user_frame(const Trace& trace);

/// How many library frames lie between the user's line and the op; SIZE_MAX when there is no such line.
std::size_t library_depth(const Trace& trace);

/// "models.py:47".
std::string to_string(const Frame& frame);

}  // namespace opscope
