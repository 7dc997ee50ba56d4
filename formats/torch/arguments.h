#pragma once

#include <string>
#include <vector>

#include "formats/torch/document.h"
#include "graph/attribute.h"

namespace opscope::torch {

/// An argument or a result, as a node of the file gives it.
struct Argument {
    /// With "?" in the place of each tensor or symbolic number.
    Attribute literal;
    /// The names of those, in order.
    std::vector<std::string> references;

    /// The items of a list, or else itself.
    std::vector<Argument> items() const;
    bool is_reference() const { return references.size() == 1 && literal.is_text(); }
};

/// Of any kind but a graph. Throws InputError.
Argument read_argument(const Document& item);

}  // namespace opscope::torch
