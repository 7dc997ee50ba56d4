#include "paint/picture_file.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"
#include "paint/painted_sheet.h"
#include "reports/write_dot.h"
#include "reports/write_html.h"
#include "reports/write_svg.h"

namespace opscope {
namespace {

struct Extension {
    std::string_view text;
    PictureFormat format;
};
constexpr std::array<Extension, 7> kExtensions{{{".png", PictureFormat::Png},
                                                {".svg", PictureFormat::Svg},
                                                {".pdf", PictureFormat::Pdf},
                                                {".html", PictureFormat::Html},
                                                {".htm", PictureFormat::Html},
                                                {".dot", PictureFormat::Dot},
                                                {".gv", PictureFormat::Dot}}};

}  // namespace

PictureFormat picture_format(const std::string& path) {
    const std::string extension = to_lower(std::filesystem::path(path).extension().string());
    const auto* found = std::ranges::find(kExtensions, extension, &Extension::text);
    if (found != kExtensions.end()) {
        return found->format;
    }
    if (is_standard_output(path)) {
        return PictureFormat::Dot;
    }
    throw InputError(printable(path) + ": the name of a picture must end in .png, .svg, .pdf, .html or .dot");
}

std::string picture_bytes(const Diagram& diagram, PictureFormat format) {
    if (format == PictureFormat::Dot) {
        return write_dot(diagram);
    }
    if (format == PictureFormat::Svg) {
        return write_svg(diagram);
    }
    if (format == PictureFormat::Html) {
        return write_html(diagram);
    }
    return format == PictureFormat::Pdf ? write_pdf(diagram) : write_png(diagram);
}

}  // namespace opscope
