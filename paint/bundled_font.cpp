#include "paint/bundled_font.h"

#include <cmath>
#include <new>

#include <cairo-ft.h>
#include <glib.h>

namespace opscope {
namespace {

/// The positions that a glyph may have within a pixel.
constexpr int kStepsInPixel = 4;

using FontFace = Owned<cairo_font_face_t, cairo_font_face_destroy>;

/// Cairo keeps a face in its caches for as long as it likes, so the face owns the FreeType library that read it.
FontFace read_face(std::string_view file) {
    static const cairo_user_data_key_t kLibraryKey{};
    FT_Library library = nullptr;
    FT_Face face = nullptr;
    const auto* bytes = reinterpret_cast<const FT_Byte*>(file.data());
    if (FT_Init_FreeType(&library) != 0 || FT_New_Memory_Face(library, bytes, std::ssize(file), 0, &face) != 0) {
        throw std::bad_alloc();
    }
    FontFace made(cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING));
    cairo_font_face_set_user_data(made.get(), &kLibraryKey, library,
                                  [](void* owned) { FT_Done_FreeType(static_cast<FT_Library>(owned)); });
    return made;
}

cairo_font_face_t* bundled_face(bool is_bold) {
    static cairo_font_face_t* const kRegular = read_face(regular_font_file()).release();
    static cairo_font_face_t* const kBold = read_face(bold_font_file()).release();
    return is_bold ? kBold : kRegular;
}

bool needs_shaping(gunichar character) {
    if (character < 0x80) {
        return false;
    }
    const GUnicodeScript script = g_unichar_get_script(character);
    const bool is_plain_script = script == G_UNICODE_SCRIPT_COMMON || script == G_UNICODE_SCRIPT_LATIN ||
                                 script == G_UNICODE_SCRIPT_GREEK || script == G_UNICODE_SCRIPT_CYRILLIC;
    return !is_plain_script || g_unichar_iszerowidth(character) != 0;
}

}  // namespace

BundledFont::BundledFont(Font font, double scale) : scale_(scale) {
    cairo_matrix_t size;
    cairo_matrix_init_scale(&size, font.pixels, font.pixels);
    cairo_matrix_t to_surface;
    cairo_matrix_init_scale(&to_surface, scale, scale);
    font_.reset(
        cairo_scaled_font_create(bundled_face(font.is_bold), &size, &to_surface, unhinted_font_options().get()));
}

std::optional<PlainLine> BundledFont::set(std::string_view text) const {
    const char* end = std::to_address(text.end());
    for (const char* at = std::to_address(text.begin()); at < end; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char_validated(at, end - at);
        if (g_unichar_validate(character) == 0 || needs_shaping(character)) {
            return std::nullopt;
        }
    }
    // With room for a glyph for each byte, Cairo fills this array and allocates none of its own.
    PlainLine line{text, std::vector<cairo_glyph_t>(text.size())};
    cairo_glyph_t* glyphs = line.glyphs.data();
    int count = static_cast<int>(text.size());
    cairo_scaled_font_text_to_glyphs(font_.get(), 0, 0, std::to_address(text.begin()), count, &glyphs, &count, nullptr,
                                     nullptr, nullptr);
    line.glyphs.resize(count);
    if (count == 0 || std::ranges::count(line.glyphs, 0U, &cairo_glyph_t::index) > 0) {
        return std::nullopt;
    }
    cairo_text_extents_t last{};
    cairo_scaled_font_glyph_extents(font_.get(), &line.glyphs.back(), 1, &last);
    line.width = line.glyphs.back().x + last.x_advance;
    return line;
}

void BundledFont::draw(cairo_t* context, Point start, const PlainLine& line) {
    if (cairo_surface_get_type(cairo_get_target(context)) != CAIRO_SURFACE_TYPE_IMAGE) {
        cairo_set_scaled_font(context, font_.get());
        cairo_move_to(context, start.x, start.y);
        cairo_show_text(context, std::string(line.text).c_str());
        cairo_new_path(context);
        return;
    }
    // Cairo 1.16 would move each glyph to a whole pixel, which spaces small text unevenly.
    cairo_user_to_device(context, &start.x, &start.y);
    cairo_matrix_t placement;
    cairo_get_matrix(context, &placement);
    cairo_identity_matrix(context);
    for (const cairo_glyph_t& glyph : line.glyphs) {
        const double steps = std::round((start.x + glyph.x * scale_) * kStepsInPixel);
        const double pixel = std::floor(steps / kStepsInPixel);
        const auto step = static_cast<int>(steps - pixel * kStepsInPixel);
        cairo_mask_surface(context, stamp(glyph.index, step).get(), pixel, std::round(start.y));
    }
    cairo_set_matrix(context, &placement);
}

const CairoSurface& BundledFont::stamp(std::uint64_t glyph, int step) {
    CairoSurface& stamp = stamps_[{glyph, step}];
    if (stamp) {
        return stamp;
    }
    const cairo_glyph_t placed{glyph, 0, 0};
    cairo_text_extents_t ink{};
    cairo_scaled_font_glyph_extents(font_.get(), &placed, 1, &ink);
    const int width = static_cast<int>(ink.width * scale_) + 3;
    const int height = static_cast<int>(ink.height * scale_) + 2;
    stamp.reset(cairo_image_surface_create(CAIRO_FORMAT_A8, width, height));
    cairo_surface_set_device_offset(stamp.get(), -std::floor(ink.x_bearing * scale_),
                                    -std::floor(ink.y_bearing * scale_));
    const CairoContext context(cairo_create(stamp.get()));
    cairo_translate(context.get(), static_cast<double>(step) / kStepsInPixel, 0);
    cairo_scale(context.get(), scale_, scale_);
    cairo_set_scaled_font(context.get(), font_.get());
    cairo_glyph_path(context.get(), &placed, 1);
    cairo_fill(context.get());
    return stamp;
}

}  // namespace opscope
