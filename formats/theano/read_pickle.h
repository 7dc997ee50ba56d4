#pragma once

#include "formats/load.h"
#include "graph/expansion.h"

namespace opscope {

/// Reads every compiled function, FunctionGraph and variable in a pickle, or in a zip of `pkl_utils.dump`, into one
/// graph.
Model read_pickle(const Bytes& bytes, const LoadOptions& options, Expansion& expansion);

}  // namespace opscope
