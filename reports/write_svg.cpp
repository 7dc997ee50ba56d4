#include "reports/write_svg.h"

#include <array>
#include <charconv>
#include <cmath>

#include "diagram/sheet.h"

namespace opscope {
namespace {

class SvgCanvas : public Canvas {
public:
    explicit SvgCanvas(const Diagram& diagram) {
        const Size size = sheet_size(diagram);
        svg_.reserve(4096 + 420 * (diagram.boxes.size() + diagram.edges.size()));
        put("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"",
            size.width, "\" height=\"", size.height, "\" viewBox=\"0 0 ", size.width, " ", size.height,
            "\" font-family=\"'", kFontFamily,
            "', Verdana, sans-serif\" fill=\"none\" xml:space=\"preserve\">\n<title>",
            escape_xml(heading_of(diagram)[0]), "</title>\n");
    }

    std::string finish() {
        put("</svg>\n");
        return std::move(svg_);
    }

    void rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) override {
        put("<rect x=\"", rect.x + origin_.x, "\" y=\"", rect.y + origin_.y, "\" width=\"", rect.width, "\" height=\"",
            rect.height, "\" rx=\"", radius);
        close(fill, pen);
    }

    void ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) override {
        const Point centre = rect.centre() + origin_;
        put("<ellipse cx=\"", centre.x, "\" cy=\"", centre.y, "\" rx=\"", rect.width / 2, "\" ry=\"", rect.height / 2);
        close(fill, pen);
    }

    void curve(std::span<const Point> points, const Pen& pen) override {
        put("<path d=\"M", points[0]);
        for (std::size_t at = 1; at + 2 < points.size(); at += 3) {
            if (points[at - 1].x == points[at + 2].x && points[at].x == points[at + 2].x) {
                put("V", points[at + 2].y + origin_.y);
            } else {
                put("C", points[at], " ", points[at + 1], " ", points[at + 2]);
            }
        }
        close(std::nullopt, pen);
    }

    void triangle(Point a, Point b, Point c, Color fill) override {
        put("<path d=\"M", a, " ", b, " ", c, "Z");
        close(fill, {{}, 0});
    }

    void text(Point at, Anchor anchor, std::string_view text, Font font, Color color) override {
        constexpr std::array<std::string_view, 3> kAnchors{"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
        put("<text x=\"", at.x + origin_.x, "\" y=\"", at.y + origin_.y, "\" font-size=\"", font.pixels, "\" fill=\"",
            color.hex(), "\"", kAnchors[static_cast<std::size_t>(anchor)],
            font.is_bold ? " font-weight=\"bold\">" : ">", escape_xml(text), "</text>\n");
    }

    void translate(Point by) override { origin_ = origin_ + by; }

private:
    void append(std::string_view text) { svg_ += text; }
    void append(Point point) { put(point.x + origin_.x, ",", point.y + origin_.y); }

    /// To a tenth of a pixel.
    void append(double number) {
        const std::int64_t tenths = std::llround(std::abs(number) * 10);
        std::array<char, 24> digits{};
        svg_.append(number < 0 && tenths > 0 ? "-" : "")
            .append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), tenths / 10).ptr);
        if (tenths % 10 != 0) {
            svg_ += {'.', static_cast<char>('0' + tenths % 10)};
        }
    }

    template <class... Parts>
    void put(const Parts&... parts) {
        (append(parts), ...);
    }

    void close(std::optional<Color> fill, const Pen& pen) {
        if (fill) {
            put("\" fill=\"", fill->hex());
        }
        if (pen.width > 0) {
            put("\" stroke=\"", pen.color.hex(), "\" stroke-width=\"", pen.width);
        }
        if (pen.is_dashed) {
            put("\" stroke-dasharray=\"", 3 * pen.width, " ", 2 * pen.width);
        }
        put("\"/>\n");
    }

    std::string svg_;
    Point origin_;
};

}  // namespace

std::string escape_xml(std::string_view text) {
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        if (rest[0] == '&') {
            escaped += "&amp;";
        } else if (rest[0] == '<') {
            escaped += "&lt;";
        } else if (rest[0] == '>') {
            escaped += "&gt;";
        } else if (rest.starts_with("\xef\xbf\xbe") || rest.starts_with("\xef\xbf\xbf")) {
            escaped += "\xef\xbf\xbd";  // XML has no way to write U+FFFE or U+FFFF
            at += 2;
        } else {
            escaped += rest[0];
        }
    }
    return escaped;
}

std::string write_svg(const Diagram& diagram) {
    SvgCanvas canvas(diagram);
    draw_sheet(canvas, diagram);
    return canvas.finish();
}

}  // namespace opscope
