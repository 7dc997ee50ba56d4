#pragma once

#include <cstdint>
#include <string>

#include "diagram/diagram.h"

namespace opscope {

enum class PictureFormat : std::uint8_t { Dot, Svg, Png, Pdf, Html };

/// Told from the file's extension; standard output takes DOT. Throws InputError.
PictureFormat picture_format(const std::string& path);

/// The bytes of a picture file. Throws InputError.
std::string picture_bytes(const Diagram& diagram, PictureFormat format);

}  // namespace opscope
