#pragma once

#include <string>

#include "diagram/diagram.h"

// The whole sheet of a diagram as the bytes of a file. Both throw InputError.
namespace opscope {

std::string write_png(const Diagram& diagram);

/// One page, whose text can be searched and copied.
std::string write_pdf(const Diagram& diagram);

}  // namespace opscope
