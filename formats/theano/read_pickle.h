#pragma once

#include "formats/load.h"

namespace opscope {

/// Reads every compiled function, FunctionGraph and variable in a pickle into one graph.
Model read_pickle(Bytes bytes, const LoadOptions& options);

}  // namespace opscope
