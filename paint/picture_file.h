#pragma once

#include <cstdint>
#include <string>

#include "diagram/diagram.h"

class QImage;

namespace opscope {

enum class PictureFormat : std::uint8_t { Dot, Svg, Png, Pdf };

/// Told from the file's extension; standard output takes DOT. Throws InputError.
PictureFormat picture_format(const std::string& path);

/// The whole sheet. Needs a Qt application.
QImage picture_image(const Diagram& diagram);

/// The bytes of a picture file. PNG and PDF start Qt without a display if it is not running; the others never do.
std::string picture_bytes(const Diagram& diagram, PictureFormat format);

}  // namespace opscope
