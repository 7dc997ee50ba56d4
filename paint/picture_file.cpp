#include "paint/picture_file.h"

#include <QBuffer>
#include <QGuiApplication>
#include <QImage>
#include <QPdfWriter>
#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/output_file.h"
#include "base/terminal.h"
#include "base/text.h"
#include "diagram/sheet.h"
#include "paint/qt_canvas.h"
#include "reports/write_dot.h"
#include "reports/write_svg.h"

namespace opscope {
namespace {

constexpr double kLongestImageSide = 8192;
constexpr double kMostPixels = 16e6;
constexpr int kShortestImageSide = 64;
/// PDF readers refuse larger pages.
constexpr double kLongestPageSide = 14400;

struct Extension {
    std::string_view text;
    PictureFormat format;
};
constexpr std::array<Extension, 5> kExtensions{{{".png", PictureFormat::Png},
                                                {".svg", PictureFormat::Svg},
                                                {".pdf", PictureFormat::Pdf},
                                                {".dot", PictureFormat::Dot},
                                                {".gv", PictureFormat::Dot}}};

std::unique_ptr<QGuiApplication> start_qt_if_needed() {
    if (QCoreApplication::instance() != nullptr) {
        return nullptr;
    }
    static std::array<std::string, 3> words{"opscope", "-platform", "offscreen"};
    static std::array<char*, 4> pointers;
    static int count = 0;
    pointers = {words[0].data(), words[1].data(), words[2].data(), nullptr};
    count = 3;
    // A desktop's theme plug-in would look for a display, and its scale factors would change the pixels.
    for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS"}) {
        qunsetenv(name);
    }
    QGuiApplication::setDesktopSettingsAware(false);
    // Qt's remarks on the locale and the runtime folder do not concern a picture.
    const QtMessageHandler previous =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
            if (type == QtFatalMsg) {
                print_error(text.toStdString());
            }
        });
    auto application = std::make_unique<QGuiApplication>(count, pointers.data());
    qInstallMessageHandler(previous);
    return application;
}

void paint_sheet(QPaintDevice& device, const Diagram& diagram, double scale) {
    QPainter painter(&device);
    painter.scale(scale, scale);
    QtCanvas canvas(painter);
    draw_sheet(canvas, diagram);
}

void write_pdf(QIODevice& file, const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    const double scale = std::min(1.0, kLongestPageSide / std::max(size.width, size.height));
    const QSizeF page = (QSizeF(size.width, size.height) * scale).expandedTo({kShortestImageSide, kShortestImageSide});
    constexpr int kDotsPerPoint = 100;  // so that even shrunken text counts as large enough to draw
    QPdfWriter writer(&file);
    writer.setCreator("opscope");
    writer.setTitle(to_qt(heading_of(diagram)[0]));
    writer.setResolution(72 * kDotsPerPoint);
    writer.setPageSize(QPageSize(page, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({0, 0, 0, 0});
    paint_sheet(writer, diagram, scale * kDotsPerPoint);
}

/// Pixels of an image for each of the diagram's: two, or fewer to stay on the page or to keep the file small.
double image_scale(Size size) {
    if (const double to_page = std::min(kPage.width / size.width, kPage.height / size.height); to_page >= 1) {
        return std::min(2.0, to_page);
    }
    return std::min({2.0, kLongestImageSide / std::max(size.width, size.height),
                     std::sqrt(kMostPixels / (size.width * size.height))});
}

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
    throw InputError(printable(path) + ": the name of a picture must end in .png, .svg, .pdf or .dot");
}

QImage picture_image(const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    const double scale = image_scale(size);
    const QSize pixels = (QSizeF(size.width, size.height) * scale).toSize();
    QImage image(pixels.expandedTo({kShortestImageSide, kShortestImageSide}), QImage::Format_RGB32);
    if (image.isNull()) {
        throw std::bad_alloc();
    }
    image.fill(to_qt(diagram.theme().paper));
    paint_sheet(image, diagram, scale);
    return image;
}

std::string picture_bytes(const Diagram& diagram, PictureFormat format) {
    if (format == PictureFormat::Dot) {
        return write_dot(diagram);
    }
    if (format == PictureFormat::Svg) {
        return write_svg(diagram);
    }
    const auto application = start_qt_if_needed();
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Pdf) {
        write_pdf(file, diagram);
    } else if (!picture_image(diagram).save(&file, "PNG")) {
        throw InputError("Qt could not encode the PNG");
    }
    return file.data().toStdString();
}

}  // namespace opscope
