#include "diagram/drawing.h"

#include <cmath>

#include "diagram/badges.h"

namespace opscope {
namespace {

double radius_of(const Box& box, const Rect& rect) {
    if (!box.is_element()) {
        return rect.height / 2;
    }
    if (box.shape == Shape::Value) {
        return 2.5;
    }
    return box.shape == Shape::Card ? 5 : 7;
}

void draw_shape(Canvas& canvas, const Box& box, const Rect& rect, double margin, std::optional<Color> fill,
                const Pen& pen) {
    if (box.shape == Shape::Ellipse) {
        canvas.ellipse(rect.grown(margin), fill, pen);
    } else {
        canvas.rectangle(rect.grown(margin), radius_of(box, rect) + margin, fill, pen);
    }
}

void draw_fold_sign(Canvas& canvas, const Rect& rect, bool is_folded, Color color) {
    canvas.rectangle(rect, 2, std::nullopt, {color, 0.8});
    canvas.rectangle(Rect::around(rect.centre(), {6, 1.2}), 0, color, {{}, 0});
    if (is_folded) {
        canvas.rectangle(Rect::around(rect.centre(), {1.2, 6}), 0, color, {{}, 0});
    }
}

Pen pen_of(const Edge& edge) {
    return {edge.color, edge.is_transfer ? 2.4 : 1.1, edge.is_transfer};
}

void draw_outline(Canvas& canvas, const Diagram& diagram, std::uint32_t index) {
    const Box& box = diagram.boxes[index];
    const Rect& rect = diagram.layout.boxes[index];
    const Pen pen = box.badge.empty() ? Pen{box.paint.stroke, box.is_bold ? 2.4 : 1, box.is_dashed}
                                      : Pen{box.badge_color, 2.2, box.is_dashed};
    // Among cards, a stack stands for repeats.
    const bool is_series = box.is_element() && diagram.hierarchy().elements[box.element].group == GroupKind::Series;
    if (box.repeats.size() > 2 || is_series) {
        draw_shape(canvas, box, rect.moved({6, 6}), 0, box.paint.fill, {box.paint.stroke, 0.8});
    }
    if (diagram.has_cards() ? !box.repeats.empty() || is_series : box.shape == Shape::Folded) {
        draw_shape(canvas, box, rect.moved({3, 3}), 0, box.paint.fill, {box.paint.stroke, 0.8});
    }
    draw_shape(canvas, box, rect, 0, box.paint.fill, pen);
}

/// In a pill, or it would read as part of a formula.
void draw_tally(Canvas& canvas, const Box& box, Point corner, Color ink) {
    const Rect pill{corner.x + 5, corner.y + 0.5, tally_width(box) - 5, 13};
    canvas.rectangle(pill, 6.5, mix(box.paint.fill, box.paint.ink, 0.12), {{}, 0});
    canvas.text(pill.centre() + Point{0, 4}, Anchor::Middle, box.tally, kSmallFont, ink);
}

/// The text, the fold sign and the badge.
void draw_contents(Canvas& canvas, const Diagram& diagram, std::uint32_t index) {
    const Box& box = diagram.boxes[index];
    const Rect& rect = diagram.layout.boxes[index];
    const bool is_cluster = box.shape == Shape::Cluster;
    Point at = rect.centre() - Point{badge_room(box) / 2, 0};
    for (const TextLine& line : box.lines) {
        at.y -= line.font.line_height() / 2;
    }
    if (is_cluster) {
        at = diagram.layout.titles[index] + Point{box.can_fold ? kTitleIndent : 4.0, 0};
    }
    const Anchor anchor = is_cluster ? Anchor::Start : Anchor::Middle;
    const Color soft = box.is_element() ? mix(box.paint.ink, box.paint.fill, 0.24) : box.paint.ink;
    for (const TextLine& line : box.lines) {
        const bool is_detail = line.font.pixels < kLabelFont.pixels && !line.font.is_bold;
        Point place{at.x, at.y + line.font.baseline()};
        if (&line == box.lines.data() && !box.tally.empty()) {
            place.x -= is_cluster ? 0 : tally_width(box) / 2;
            const double end = text_width(line.text, line.font) * (is_cluster ? 1 : 0.5);
            draw_tally(canvas, box, {place.x + end, at.y}, soft);
        }
        canvas.text(place, anchor, line.text, line.font, is_detail ? soft : box.paint.ink);
        at.y += line.font.line_height();
    }
    if ((is_cluster || box.shape == Shape::Folded) && box.can_fold) {
        draw_fold_sign(canvas, fold_sign_of(diagram, index), !is_cluster, soft);
    }
    draw_badge(canvas, diagram, index);
}

Color label_color(const Edge& edge, const Theme& theme) {
    if (edge.is_transfer) {
        return theme.danger;
    }
    return edge.is_float64 ? theme.float64 : theme.faint_ink;
}

void draw_label(Canvas& canvas, const Diagram& diagram, std::uint32_t index) {
    const Edge& edge = diagram.edges[index];
    const Route& route = diagram.layout.routes[index];
    const Color color = label_color(edge, diagram.theme());
    const bool is_on_left = route.label.right() < route.tip.x;
    const Font font = diagram.edge_font();
    Point at{is_on_left ? route.label.right() : route.label.x, route.label.y + font.baseline()};
    for (const std::string& line : edge.label) {
        canvas.text(at, is_on_left ? Anchor::End : Anchor::Start, line, font, color);
        at.y += font.line_height();
    }
}

}  // namespace

Pen halo_pen(const Theme& theme) {
    return {mix(theme.float64, theme.paper, theme.is_dark ? 0.52 : 0.62), 6};
}

void draw_ring(Canvas& canvas, const Diagram& diagram, std::uint32_t box, double margin, const Pen& pen) {
    draw_shape(canvas, diagram.boxes[box], diagram.layout.boxes[box], margin, std::nullopt, pen);
}

Rect fold_sign_of(const Diagram& diagram, std::uint32_t box) {
    const Rect& rect = diagram.layout.boxes[box];
    const Point inset{7, diagram.has_cards() ? 4.5 : 8};
    const Point corner =
        diagram.boxes[box].shape == Shape::Cluster ? diagram.layout.titles[box] : rect.corner() + inset;
    return {corner.x, corner.y + 2, 10, 10};
}

void draw_badge(Canvas& canvas, Point centre, std::string_view text, Color color, const Theme& theme) {
    const Size size = badge_size(text);
    canvas.rectangle(Rect::around(centre, size), size.height / 2, color, {theme.paper, 1.2});
    canvas.text(centre + Point{0, 4}, Anchor::Middle, text, kBadgeFont, Theme::ink_on(color));
}

void draw_badge(Canvas& canvas, const Diagram& diagram, std::uint32_t index) {
    if (const Box& box = diagram.boxes[index]; !box.badge.empty()) {
        draw_badge(canvas, badge_rect(diagram, index).centre(), box.badge, box.badge_color, diagram.theme());
    }
}

void draw_arrow(Canvas& canvas, const Route& route, const Pen& pen) {
    canvas.curve(route.points, pen);
    const Point base = route.points.back();
    const Point along = route.tip - base;
    const double length = std::max(std::hypot(along.x, along.y), 1e-6);
    const Point across = Point{-along.y, along.x} * ((2.2 + 0.8 * pen.width) / length);
    canvas.triangle(route.tip, base + across, base - across, pen.color);
}

void draw_parts(Canvas& canvas, const Diagram& diagram, std::span<const std::uint32_t> boxes,
                std::span<const std::uint32_t> edges, bool with_text) {
    const Pen halo = halo_pen(diagram.theme());
    for (const std::uint32_t box : boxes) {
        if (diagram.boxes[box].shape == Shape::Cluster) {
            draw_outline(canvas, diagram, box);
        } else if (diagram.boxes[box].is_float64) {
            draw_ring(canvas, diagram, box, 1, halo);
        }
    }
    for (const std::uint32_t edge : edges) {
        if (diagram.edges[edge].is_float64) {
            canvas.curve(diagram.layout.routes[edge].points, halo);
        }
    }
    for (const std::uint32_t edge : edges) {
        draw_arrow(canvas, diagram.layout.routes[edge], pen_of(diagram.edges[edge]));
        if (with_text) {
            draw_label(canvas, diagram, edge);
        }
    }
    for (const std::uint32_t box : boxes) {
        if (diagram.boxes[box].shape != Shape::Cluster) {
            draw_outline(canvas, diagram, box);
        }
        if (with_text) {
            draw_contents(canvas, diagram, box);
        }
    }
}

}  // namespace opscope
