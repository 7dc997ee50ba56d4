#pragma once

#include "gui/panels/element_table.h"

namespace opscope {

/// A list of elements, each on two lines: what it is with its id, and the layer that it lies in.
ElementList* make_search_results(Session& session);

}  // namespace opscope
