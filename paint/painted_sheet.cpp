#include "paint/painted_sheet.h"

#include <algorithm>
#include <cmath>
#include <new>

#include <cairo-pdf.h>

#include "base/error.h"
#include "diagram/sheet.h"
#include "paint/cairo_canvas.h"

namespace opscope {
namespace {

constexpr double kLongestImageSide = 8192;
constexpr double kMostPixels = 16e6;
constexpr double kShortestSide = 64;
/// PDF readers refuse larger pages.
constexpr double kLongestPageSide = 14400;

void require_success(cairo_status_t status) {
    if (status == CAIRO_STATUS_NO_MEMORY) {
        throw std::bad_alloc();
    }
    if (status != CAIRO_STATUS_SUCCESS) {
        throw InputError(std::string("cannot paint the picture: ") + cairo_status_to_string(status));
    }
}

cairo_status_t append_to_string(void* file, const unsigned char* bytes, unsigned count) {
    try {
        static_cast<std::string*>(file)->append(reinterpret_cast<const char*>(bytes), count);
        return CAIRO_STATUS_SUCCESS;
    } catch (const std::bad_alloc&) {
        return CAIRO_STATUS_NO_MEMORY;
    }
}

/// Pixels of an image for each of the diagram's: two, or fewer to stay on the page or to keep the file small.
double image_scale(Size size) {
    if (const double to_page = std::min(kPage.width / size.width, kPage.height / size.height); to_page >= 1) {
        return std::min(2.0, to_page);
    }
    return std::min({2.0, kLongestImageSide / std::max(size.width, size.height),
                     std::sqrt(kMostPixels / (size.width * size.height))});
}

int whole_side(double length) {
    return static_cast<int>(std::lround(std::max(length, kShortestSide)));
}

void paint_sheet(const CairoSurface& surface, const Diagram& diagram, double scale) {
    CairoCanvas canvas(surface.get(), scale);
    canvas.clear(diagram.theme().paper);
    draw_sheet(canvas, diagram);
    require_success(canvas.status());
}

}  // namespace

std::string write_png(const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    const double scale = image_scale(size);
    const CairoSurface image(cairo_image_surface_create(CAIRO_FORMAT_RGB24, whole_side(size.width * scale),
                                                        whole_side(size.height * scale)));
    paint_sheet(image, diagram, scale);
    std::string file;
    require_success(cairo_surface_write_to_png_stream(image.get(), append_to_string, &file));
    return file;
}

std::string write_pdf(const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    const double scale = std::min(1.0, kLongestPageSide / std::max(size.width, size.height));
    std::string file;
    const CairoSurface page(cairo_pdf_surface_create_for_stream(append_to_string, &file, whole_side(size.width * scale),
                                                                whole_side(size.height * scale)));
    cairo_pdf_surface_set_metadata(page.get(), CAIRO_PDF_METADATA_CREATOR, "opscope");
    cairo_pdf_surface_set_metadata(page.get(), CAIRO_PDF_METADATA_TITLE, heading_of(diagram)[0].c_str());
    paint_sheet(page, diagram, scale);
    cairo_surface_finish(page.get());
    require_success(cairo_surface_status(page.get()));
    return file;
}

}  // namespace opscope
