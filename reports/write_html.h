#pragma once

#include <string>

#include "diagram/diagram.h"

namespace opscope {

/// One file that needs no server and no network, and holds no weights. It opens on the folds of the laid-out diagram,
/// and at its focus. The same diagram gives the same bytes.
std::string write_html(const Diagram& diagram);

}  // namespace opscope
