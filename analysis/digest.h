#pragma once

#include <string>

#include "graph/array.h"

namespace opscope {

/// The first 16 hex digits of the SHA-256 of the array's bytes, or the digest that its file recorded instead.
std::string digest(const Array& array);

}  // namespace opscope
