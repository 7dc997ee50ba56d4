#pragma once

#include <span>
#include <string>
#include <string_view>

// Names that differ only in their numbers, such as "layer.0" and "layer.1".
namespace opscope {

/// The name without its numbers and the marks that set them off: "layer" for "layer.3", "h.attn" for "h.0.attn".
std::string name_stem(std::string_view name);

/// One name for several of one stem: "layer.0–2,5/mlp". A "*" stands where more than one number varies.
/// For names that are not alike it gives the first and the last.
std::string merge_names(std::span<const std::string> names);

/// "layer ×6", or "layer.1–5 ×5" if a sibling that is not among them has the same stem.
std::string series_title(std::span<const std::string> names, bool has_namesake);

}  // namespace opscope
