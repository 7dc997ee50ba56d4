#pragma once

#include "graph/model.h"

namespace opscope::exec {

/// The same nodes and values, with `dtype` for every float of 16 to 64 bits. As in the usual converters, a stored
/// number that is too large becomes the largest of the type, and settings such as the scales of a Resize stay.
Model with_floats_as(const Model& model, DType dtype);

}  // namespace opscope::exec
