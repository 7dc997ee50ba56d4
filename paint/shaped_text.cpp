#include "paint/shaped_text.h"

#include <string>

#include <fontconfig/fontconfig.h>
#include <pango/pangofc-fontmap.h>

#include "base/memory_file.h"
#include "paint/bundled_font.h"

namespace opscope {
namespace {

/// The machine's own settings are not read: they may be missing, or be written for another version of fontconfig
/// than the one in a wheel, and fontconfig complains of both.
constexpr const char* kFontSettings = R"(<fontconfig>
  <dir>/usr/share/fonts</dir>
  <dir>/usr/local/share/fonts</dir>
  <dir prefix="xdg">fonts</dir>
  <dir>~/.fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <cachedir>/var/cache/fontconfig</cachedir>
  <!-- Coloured emoji are bitmaps of one large size. -->
  <match target="font">
    <test name="outline"><bool>false</bool></test>
    <edit name="pixelsizefixupfactor">
      <divide><name target="pattern">pixelsize</name><name target="font">pixelsize</name></divide>
    </edit>
    <edit name="matrix">
      <matrix>
        <name>pixelsizefixupfactor</name><double>0</double><double>0</double><name>pixelsizefixupfactor</name>
      </matrix>
    </edit>
  </match>
</fontconfig>)";

const FcChar8* as_fontconfig_text(const char* text) {
    return reinterpret_cast<const FcChar8*>(text);
}

FcConfig* font_settings() {
    static FcConfig* const kSettings = [] {
        FcConfig* settings = FcConfigCreate();
        FcConfigParseAndLoadFromMemory(settings, as_fontconfig_text(kFontSettings), FcFalse);
        FcConfigBuildFonts(settings);
        for (const std::string_view file : {regular_font_file(), bold_font_file()}) {
            FcConfigAppFontAddFile(settings, as_fontconfig_text(memory_file(file).c_str()));
        }
        // Pango makes fontconfig load default settings too, and it complains if there are none.
        if (const Owned<FcChar8, FcStrFree> defaults(FcConfigGetFilename(settings, nullptr)); !defaults) {
            FcConfigSetCurrent(settings);
        }
        return settings;
    }();
    return kSettings;
}

}  // namespace

ShapedText::ShapedText(cairo_t* context) : context_(context) {
    FcConfig* settings = font_settings();
    const Owned<PangoFontMap, g_object_unref> fonts(pango_cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT));
    pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(fonts.get()), settings);
    const Owned<PangoContext, g_object_unref> shaping(pango_font_map_create_context(fonts.get()));
    pango_cairo_context_set_font_options(shaping.get(), unhinted_font_options().get());
    pango_context_set_round_glyph_positions(shaping.get(), FALSE);
    // The user's locale would choose among the fonts, and the picture should not depend on it.
    pango_context_set_language(shaping.get(), pango_language_from_string("en"));
    pango_cairo_update_context(context, shaping.get());
    layout_.reset(pango_layout_new(shaping.get()));
    pango_layout_set_auto_dir(layout_.get(), FALSE);
    pango_layout_set_single_paragraph_mode(layout_.get(), TRUE);
}

double ShapedText::set(std::string_view text, Font font) {
    const Owned<PangoFontDescription, pango_font_description_free> wanted(pango_font_description_new());
    pango_font_description_set_family(wanted.get(), std::string(kFontFamily).c_str());
    pango_font_description_set_weight(wanted.get(), font.is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(wanted.get(), font.pixels * PANGO_SCALE);
    pango_layout_set_font_description(layout_.get(), wanted.get());
    const Owned<char, g_free> valid(g_utf8_make_valid(std::to_address(text.begin()), std::ssize(text)));
    pango_layout_set_text(layout_.get(), valid.get(), -1);
    int width = 0;
    pango_layout_get_size(layout_.get(), &width, nullptr);
    return pango_units_to_double(width);
}

void ShapedText::draw(Point start) {
    cairo_move_to(context_, start.x, start.y);
    pango_cairo_show_layout_line(context_, pango_layout_get_line_readonly(layout_.get(), 0));
    cairo_new_path(context_);
}

}  // namespace opscope
