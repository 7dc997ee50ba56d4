#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "dialects/shapes/extent.h"

namespace opscope::dialects {

using SizeOfName = std::function<Extent(const std::string& name)>;

/// Reads a size as Extent::text writes it, or as SymPy's srepr does. Absent for any other text, and for functions
/// that an Extent cannot express.
std::optional<Extent> parse_size_formula(std::string_view text, const SizeOfName& size_of);

}  // namespace opscope::dialects
