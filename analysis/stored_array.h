#pragma once

#include <memory>

#include "analysis/flow.h"

namespace opscope {

/// The array of a leaf, or of a node that holds a constant. Null for a value that the file does not store.
std::shared_ptr<const Array> stored_array(const Flow& flow, Flow::SlotId slot);

}  // namespace opscope
