#pragma once

#include "base/bytes.h"

namespace opscope {

/// As UTF-8 with no byte order mark. The text is in the encoding that its mark names, and in UTF-8 if it has none.
/// Bytes that are not valid become U+FFFD. Throws InputError for text over 2 GiB.
Bytes decode_text(const Bytes& bytes);

}  // namespace opscope
