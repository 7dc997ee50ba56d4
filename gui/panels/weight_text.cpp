#include "gui/panels/weight_text.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "gui/qt_canvas.h"

namespace opscope {

std::vector<DetailRow> summary_rows(const ArraySummary& summary) {
    const ValueRange& range = summary.range;
    std::vector<DetailRow> rows;
    const auto add = [&](const std::string& name, const std::string& text) {
        rows.push_back({{{name, Tone::Faint}}, {{text}}});
    };
    if (range.has_finite() && range.least == range.most) {
        add("range", "only " + number_text(range.least));
    } else if (range.has_finite()) {
        add("range", number_text(range.least) + " to " + number_text(range.most));
        add("mean", fmt::format("{:.4g}, deviation {:.4g}", summary.mean, summary.deviation));
    }
    if (is_float(range.dtype)) {
        add("NaN", format_count(range.nans));
    }
    if (const std::int64_t infinities = range.non_finite() - range.nans; infinities > 0) {
        add("infinite", format_count(infinities));
    }
    if (summary.zeros > 0) {
        const double percent = 100 * static_cast<double>(summary.zeros) / static_cast<double>(range.elements);
        add("zeros", fmt::format("{}, {:.1f}%", format_count(summary.zeros), percent));
    }
    return rows;
}

QImage histogram_image(const ArraySummary& summary, const QFont& font, int width, double pixel_ratio,
                       const Theme& theme) {
    constexpr int kTallestBar = 44;
    const QSize size(width, kTallestBar + QFontMetrics(font).height() + 3);
    QImage image(size * pixel_ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(pixel_ratio);
    image.fill(to_qt(theme.paper));
    QPainter painter(&image);
    const auto fullest = static_cast<double>(std::ranges::max(summary.histogram));
    const auto bins = static_cast<int>(summary.histogram.size());
    for (int bin = 0; bin < bins; ++bin) {
        const auto count = static_cast<double>(summary.histogram[bin]);
        // One outlier among millions must show.
        const int height = count > 0 ? std::max(2, static_cast<int>(kTallestBar * count / fullest)) : 0;
        const int left = bin * width / bins;
        const int right = (bin + 1) * width / bins;
        painter.fillRect(left, kTallestBar - height, std::max(right - left - 1, 1), height,
                         to_qt(mix(theme.accent, theme.paper, 0.25)));
    }
    painter.setPen(to_qt(theme.faint_ink));
    painter.setFont(font);
    painter.drawLine(0, kTallestBar, width, kTallestBar);
    const QRect all({0, 0}, size);
    painter.drawText(all, Qt::AlignBottom | Qt::AlignLeft, QString::number(summary.range.least, 'g', 3));
    painter.drawText(all, Qt::AlignBottom | Qt::AlignRight, QString::number(summary.range.most, 'g', 3));
    return image;
}

}  // namespace opscope
