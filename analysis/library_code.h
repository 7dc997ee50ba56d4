#pragma once

#include <optional>
#include <string>

#include "graph/trace.h"

namespace opscope {

/// The place in an installed package where an op was written.
struct LibraryCode {
    std::string package;  ///< printable
    std::string place;    ///< printable: "apply_rotary of transformers (models/llama/modeling_llama.py:140)"
};

/// Absent when the user's own line wrote the op, and the frames below it only build what that line asks for.
std::optional<LibraryCode> library_code_of(const Trace& trace);

}  // namespace opscope
