#pragma once

#include <string>

#include "diagram/diagram.h"

namespace opscope {

/// The whole sheet of a laid-out diagram. The same diagram gives the same bytes.
std::string write_svg(const Diagram& diagram);

/// Printable text as XML character data.
std::string escape_xml(std::string_view text);

}  // namespace opscope
