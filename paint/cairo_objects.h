#pragma once

#include <cairo.h>

#include "paint/owned.h"

namespace opscope {

using CairoContext = Owned<cairo_t, cairo_destroy>;
using CairoSurface = Owned<cairo_surface_t, cairo_surface_destroy>;
using CairoFontOptions = Owned<cairo_font_options_t, cairo_font_options_destroy>;

/// Letters as the font draws them, in grey and not fitted to pixels, so that they are as wide as the layout expects.
inline CairoFontOptions unhinted_font_options() {
    CairoFontOptions options(cairo_font_options_create());
    cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    return options;
}

}  // namespace opscope
