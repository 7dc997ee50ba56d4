#include "diagram/sheet.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/drawing.h"

namespace opscope {
namespace {

using Sample = LegendEntry::Sample;

constexpr double kMargin = kSheetMargin;
constexpr double kNarrowest = 600;
constexpr double kWidestText = 1100;
constexpr double kRowHeight = 20;
constexpr std::size_t kMostFindings = 6;
constexpr std::size_t kLongestGuess = 180;
constexpr std::size_t kMostSummaryLines = 8;

double sample_width(const LegendEntry& entry) {
    return entry.sample == Sample::Scale ? text_width(entry.low, kSmallFont) + 5 + 96 : 20;
}

void draw_sample(Canvas& canvas, const LegendEntry& entry, const Rect& rect, const Theme& theme) {
    const Point left{rect.x, rect.centre().y};
    const Point right{rect.right(), left.y};
    const std::array line{left, left, right, right};
    switch (entry.sample) {
        case Sample::Ellipse: canvas.ellipse(rect, entry.paint.fill, {entry.paint.stroke}); break;
        case Sample::Box: canvas.rectangle(rect, 2, entry.paint.fill, {entry.paint.stroke}); break;
        case Sample::Line: canvas.curve(line, {entry.paint.stroke, 1.6}); break;
        case Sample::Transfer: canvas.curve(line, {entry.paint.stroke, 2.4, true}); break;
        case Sample::Halo:
            canvas.curve(line, halo_pen(theme));
            canvas.curve(line, {theme.edge, 1.1});
            break;
        case Sample::Scale: {
            canvas.text(left + Point{0, 4}, Anchor::Start, entry.low, kSmallFont, theme.faint_ink);
            const Rect bar{rect.right() - 96, rect.y, 96, rect.height};
            for (int step = 0; step < 24; ++step) {
                const Rect rest{bar.x + 4 * step, bar.y, bar.width - 4 * step, bar.height};
                canvas.rectangle(rest, 0, theme.heat(step / 23.0).fill, {{}, 0});
            }
            canvas.rectangle(bar, 0, std::nullopt, {theme.plain().stroke, 0.8});
        }
    }
}

/// These return the height that they take.
double draw_paragraph(Canvas& canvas, Point corner, double width, std::string_view text, Font font, Color color) {
    double height = 0;
    for (const std::string& line : wrap_text(text, font, width)) {
        canvas.text(corner + Point{0, height + font.baseline()}, Anchor::Start, line, font, color);
        height += font.line_height() + 2;
    }
    return height;
}

double draw_heading(Canvas& canvas, const Diagram& diagram, double width) {
    double y = kMargin;
    const std::vector<std::string> lines = heading_of(diagram);
    y += draw_paragraph(canvas, {kMargin, y}, width, lines.front(), Font{14, true}, diagram.theme().ink);
    for (const std::string& line : std::span(lines).subspan(1)) {
        y += draw_paragraph(canvas, {kMargin, y}, width, line, kSmallFont, diagram.theme().faint_ink);
    }
    const std::vector<std::string>& summary = diagram.subject->overlay().summary;
    y += summary.empty() ? 0 : 6;
    for (const std::string& line : std::span(summary).first(std::min(summary.size(), kMostSummaryLines))) {
        y += draw_paragraph(canvas, {kMargin, y}, width, shorten(line, 300), kLabelFont, diagram.theme().ink);
    }
    return y + 14;
}

double draw_findings(Canvas& canvas, const Diagram& diagram, double top, double width) {
    const Theme& theme = diagram.theme();
    const std::vector<Finding>& findings = diagram.subject->overlay().findings;
    double y = top;
    for (std::size_t index = 0; index < std::min(findings.size(), kMostFindings); ++index) {
        const Finding& finding = findings[index];
        draw_badge(canvas, {kMargin + 9, y + 7}, std::to_string(index + 1), theme.of(finding.severity), theme);
        y +=
            draw_paragraph(canvas, {kMargin + 26, y}, width - 26, shorten(finding.message, 300), kSmallFont, theme.ink);
        std::string detail = finding.rule;
        if (const ElementId id = diagram.hierarchy().find(finding.node); id != kNone && diagram.box_of[id] == kNone) {
            detail += " · outside this picture";
        }
        if (finding.source) {
            detail += " · " + shorten(printable(to_string(*finding.source)), 160);
        }
        detail += finding.hint.empty() ? "" : " · " + shorten(finding.hint, 200);
        y += draw_paragraph(canvas, {kMargin + 26, y}, width - 26, detail, kSmallFont, theme.faint_ink) + 6;
    }
    if (findings.size() > kMostFindings) {
        const std::string rest = plural(std::ssize(findings) - kMostFindings, "more finding");
        y += draw_paragraph(canvas, {kMargin + 26, y}, width, "and " + rest + "; `opscope check` lists them all",
                            kSmallFont, theme.faint_ink) +
             6;
    }
    return y - top;
}

double inner_width(const Diagram& diagram) {
    return std::ceil(std::max(diagram.layout.size.width, kNarrowest));
}

/// Draws all but the graph. Returns where the graph starts, and the height of the whole.
std::pair<double, double> draw_frame(Canvas& canvas, const Diagram& diagram) {
    const double width = std::min(inner_width(diagram), kWidestText);
    const double graph_top = draw_heading(canvas, diagram, width);
    double y = graph_top + diagram.layout.size.height + 20;
    canvas.rectangle({kMargin, y, inner_width(diagram), 1}, 0, mix(diagram.theme().paper, diagram.theme().ink, 0.14),
                     {{}, 0});
    y += 12;
    y += draw_findings(canvas, diagram, y, width);
    y += draw_legend(canvas, diagram, {kMargin, y}, width);
    return {graph_top, std::ceil(y + kMargin - 6)};
}

std::vector<std::uint32_t> all_below(std::size_t count) {
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

}  // namespace

std::string guess_notice(const Overlay& overlay) {
    if (!overlay.profile || overlay.profile->guessed_sizes.empty()) {
        return "";
    }
    return "Guessed sizes: " + shorten(overlay.profile->guessed_sizes, kLongestGuess);
}

std::vector<std::string> heading_of(const Diagram& diagram) {
    const Overlay& overlay = diagram.subject->overlay();
    const std::string& file = diagram.subject->model().file;
    const std::int64_t nodes = diagram.hierarchy().node_count;
    const auto hidden = static_cast<std::int64_t>(diagram.hidden_nodes);
    std::vector<std::string> facts{(hidden > 0 ? format_count(nodes - hidden) + " of " : "") + plural(nodes, "node")};
    if (overlay.changes && std::ranges::count(*overlay.changes, ChangeKind::Removed, &ChangeMark::kind) > 0) {
        facts[0] += " in the two versions";
    }
    const Marks& total = diagram.subject->total();
    if (const StatisticalModel* model = diagram.subject->model().statistical.get()) {
        facts.insert(facts.begin(), plural(std::ssize(model->variables), "variable"));
    } else if (diagram.has_cards() && total.parameters > 0) {
        facts.push_back(parameters_text(total.parameters));
    }
    if ((diagram.has_cards() || diagram.view.color == ColorBy::MultiplyAdds) && total.multiply_adds > 0) {
        const std::string& guess = diagram.subject->costs()->guess();
        facts.push_back(short_count(total.multiply_adds) + " multiply-adds" +
                        (guess.empty() ? "" : " if " + shorten(guess, kLongestGuess)));
    }
    if (overlay.changes && overlay.variables.empty()) {
        for (const ChangeKind kind :
             {ChangeKind::Added, ChangeKind::Removed, ChangeKind::Changed, ChangeKind::Followed}) {
            if (const auto count = std::ranges::count(*overlay.changes, kind, &ChangeMark::kind)) {
                facts.push_back(fmt::format("{} {}", format_count(count), change_kind_name(kind)));
            }
        }
        if (overlay.changes->empty()) {
            facts.emplace_back("no change");
        }
    }
    if (!overlay.findings.empty()) {
        facts.push_back(plural(std::ssize(overlay.findings), overlay.changes ? "new finding" : "finding"));
    }
    std::vector<std::string> lines{shorten(printable(file.substr(file.rfind('/') + 1)), 200), join(facts, " · ")};
    if (overlay.profile) {
        lines.push_back("Times " + profile_caption(*overlay.profile));
    }
    if (std::string notice = guess_notice(overlay); !notice.empty()) {
        lines.push_back(std::move(notice));
    }
    return lines;
}

double draw_legend(Canvas& canvas, const Diagram& diagram, Point corner, double width) {
    Point at;
    for (const LegendEntry& entry : diagram.legend) {
        const double sample = sample_width(entry);
        const double whole = sample + 5 + text_width(entry.text, kSmallFont);
        if (at.x > 0 && at.x + whole > width) {
            at = {0, at.y + kRowHeight};
        }
        draw_sample(canvas, entry, Rect{at.x, at.y + 4, sample, 12}.moved(corner), diagram.theme());
        canvas.text(corner + at + Point{sample + 5, 14}, Anchor::Start, entry.text, kSmallFont,
                    diagram.theme().faint_ink);
        at.x += whole + 14;
    }
    const double rows = at.y + kRowHeight;
    return rows + draw_paragraph(canvas, corner + Point{0, rows + 2}, width, diagram.key, kSmallFont,
                                 diagram.theme().faint_ink);
}

Size sheet_size(const Diagram& diagram) {
    Canvas nowhere;
    return {inner_width(diagram) + 2 * kMargin, draw_frame(nowhere, diagram).second};
}

void draw_sheet(Canvas& canvas, const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    canvas.rectangle({0, 0, size.width, size.height}, 0, diagram.theme().paper, {{}, 0});
    const Point origin{(size.width - diagram.layout.size.width) / 2, draw_frame(canvas, diagram).first};
    canvas.translate(origin);
    draw_parts(canvas, diagram, all_below(diagram.boxes.size()), all_below(diagram.edges.size()));
    canvas.translate(origin * -1);
}

std::string legibility_advice(const Diagram& diagram) {
    const Size size = diagram.layout.size;
    if (size.width <= 4000 && size.height <= 8000) {
        return "";
    }
    const Overlay& overlay = diagram.subject->overlay();
    std::vector<std::string> flags;
    if (diagram.view.focus) {
        flags.emplace_back("a smaller --radius");
    } else {
        flags.emplace_back("--focus ID");
        if (!overlay.findings.empty()) {
            flags.emplace_back("--focus findings");
        }
        if (overlay.profile) {
            flags.emplace_back("--focus hot");
        }
    }
    if (std::ranges::count(diagram.boxes, Shape::Cluster, &Box::shape) > 0) {
        flags.emplace_back("a smaller --depth");
    }
    return fmt::format(
        "the picture is too large to read at a glance ({} boxes on {} × {} pixels); try {}, or `opscope view`",
        format_count(std::ssize(diagram.boxes)), format_count(std::llround(size.width)),
        format_count(std::llround(size.height)), join(flags, ", "));
}

}  // namespace opscope
