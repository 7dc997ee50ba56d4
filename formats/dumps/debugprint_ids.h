#pragma once

#include "formats/dumps/debugprint_page.h"

namespace opscope::dumps {

/// Gives ids to a dump that was printed without them. A line that shows no operands is taken for the latest node or
/// leaf that prints alike. For a node, that is certain only in a compiled function, whose nodes are numbered.
void invent_ids(Page& page);

}  // namespace opscope::dumps
