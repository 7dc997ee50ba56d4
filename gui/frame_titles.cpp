#include "gui/frame_titles.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr double kPinHeight = 20;
constexpr double kPinGap = 4;
constexpr double kPinPadding = 7;

/// The first free place in the frame, from left to right and then down.
std::optional<Rect> place_pin(const Rect& frame, double width, std::span<const PinnedTitle> taken) {
    Rect place{frame.x + kPinGap, frame.y + kPinGap, width, kPinHeight};
    // A title that fills what is in view of its frame would hide more than it tells.
    while (place.bottom() + kPinHeight <= frame.bottom() && frame.x + kPinGap + width <= frame.right()) {
        const auto other =
            std::ranges::find_if(taken, [&](const PinnedTitle& pin) { return pin.rect.intersects(place); });
        if (other == taken.end()) {
            return place;
        }
        place.x = other->rect.right() + kPinGap;
        if (place.right() > frame.right()) {
            place = {frame.x + kPinGap, place.bottom() + kPinGap, width, kPinHeight};
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<PinnedTitle> pin_titles(const Diagram& diagram, std::span<const std::uint32_t> frames, const Rect& area,
                                    double scale, bool has_text) {
    constexpr std::size_t kMostPins = 60;
    std::vector<PinnedTitle> pins;
    for (const std::uint32_t index : frames) {
        const Rect& frame = diagram.layout.boxes[index];
        const bool is_large = frame.height * scale > 2 * kPinHeight;
        if (!is_large || !frame.intersects(area) || diagram.boxes[index].lines.empty()) {
            continue;
        }
        const TextLine& title = diagram.boxes[index].lines.front();
        const Point start = diagram.layout.titles[index] + Point{kTitleIndent, 0};
        const Point end = start + Point{text_width(title.text, title.font), title.font.line_height()};
        if (has_text && area.contains(start) && area.contains(end)) {
            continue;
        }
        const Point low{std::max(frame.x, area.x), std::max(frame.y, area.y)};
        const Point high{std::min(frame.right(), area.right()), std::min(frame.bottom(), area.bottom())};
        const Point corner = (low - area.corner()) * scale;
        const Rect shown{corner.x, corner.y, (high.x - low.x) * scale, (high.y - low.y) * scale};
        if (const auto place = place_pin(shown, text_width(title.text, kTitleFont) + 2 * kPinPadding, pins)) {
            pins.push_back({index, *place});
        }
        if (pins.size() == kMostPins) {
            break;
        }
    }
    return pins;
}

void draw_pinned_titles(Canvas& canvas, const Diagram& diagram, std::span<const PinnedTitle> titles) {
    for (const auto& [index, rect] : titles) {
        const Box& box = diagram.boxes[index];
        canvas.rectangle(rect, 4, diagram.theme().paper, {box.paint.stroke});
        const double baseline = rect.centre().y - kTitleFont.line_height() / 2 + kTitleFont.baseline();
        canvas.text({rect.x + kPinPadding, baseline}, Anchor::Start, box.lines.front().text, kTitleFont, box.paint.ink);
    }
}

}  // namespace opscope
