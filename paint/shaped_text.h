#pragma once

#include <string_view>

#include <pango/pangocairo.h>

#include "diagram/font.h"
#include "diagram/geometry.h"
#include "paint/cairo_objects.h"

namespace opscope {

/// Text in any script, set by Pango from the bundled font and those that the machine has. A character that no
/// font has is a box with its number. Making one lists the machine's fonts, so it is for text that needs it.
class ShapedText {
public:
    explicit ShapedText(cairo_t* context);

    /// Returns the width.
    double set(std::string_view text, Font font);

    /// Draws what was last set, in the context's colour. `start` is on the baseline.
    void draw(Point start);

private:
    cairo_t* context_;
    Owned<PangoLayout, g_object_unref> layout_;
};

}  // namespace opscope
