#pragma once

#include <string>
#include <vector>

#include "diagram/hierarchy.h"

namespace opscope {

/// An array that the file stores. Borrows the model.
struct StoredWeight {
    std::string name;  ///< as the file has it; may be empty
    const Array* array = nullptr;
    ElementId element = kNone;
};

/// The arrays of more than one element that the element is, holds, or reads through helpers such as a dequantiser.
/// Each comes once. kNone gives those of the whole model.
std::vector<StoredWeight> weights_in(const Hierarchy& hierarchy, ElementId id);

}  // namespace opscope
