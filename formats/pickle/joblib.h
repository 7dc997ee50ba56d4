#pragma once

#include <optional>

#include "formats/pickle/object.h"

// joblib pickles a description of each array, and writes the elements right after it, between two opcodes.
namespace opscope::pickle {

struct JoblibLayout {
    bool is_pickled = false;  ///< the elements are Python objects, so a whole pickle of the array follows
    bool is_padded = false;   ///< a byte comes first, which counts the bytes of padding after it
    std::uint64_t bytes = 0;
};

/// Absent unless the object is such a description. Throws InputError.
std::optional<JoblibLayout> joblib_layout(const Object& description);

/// Absent unless the elements are plain numbers.
std::optional<Array> joblib_array(const Object& description, std::string_view elements);

}  // namespace opscope::pickle
