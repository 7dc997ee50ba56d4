#include "reports/html/shapes.h"

#include <array>
#include <cmath>

#include "diagram/drawing.h"
#include "diagram/sheet.h"

namespace opscope::html {
namespace {

constexpr double kLegendWidth = 330;
/// A frame is drawn so large that each shape's place tells which side it holds on to.
constexpr double kFrameSide = 30000;
constexpr double kTitleAt = kFrameSide / 3;

class ShapeList : public Canvas {
public:
    Json shapes = Json::array();

    void rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) override {
        add_area("rect", rect, fill, pen)["radius"] = rounded(radius);
    }

    void ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) override {
        add_area("ellipse", rect, fill, pen);
    }

    void curve(std::span<const Point> points, const Pen& pen) override {
        shapes.push_back({{"kind", "curve"}, {"points", points_json(points)}, {"pen", pen_json(pen)}});
    }

    void triangle(Point a, Point b, Point c, Color fill) override {
        shapes.push_back({{"kind", "triangle"}, {"points", points_json(std::array{a, b, c})}, {"fill", fill.hex()}});
    }

    void text(Point at, Anchor anchor, std::string_view text, Font font, Color color) override {
        constexpr std::array<std::string_view, 3> kAnchors{"start", "middle", "end"};
        shapes.push_back({{"kind", "text"},
                          {"x", rounded(at.x)},
                          {"y", rounded(at.y)},
                          {"anchor", kAnchors[static_cast<std::size_t>(anchor)]},
                          {"text", text},
                          {"size", font.pixels},
                          {"isBold", font.is_bold},
                          {"fill", color.hex()}});
    }

private:
    static Json pen_json(const Pen& pen) {
        return {{"color", pen.color.hex()}, {"width", pen.width}, {"isDashed", pen.is_dashed}};
    }

    static Json points_json(std::span<const Point> points) {
        Json list = Json::array();
        for (const Point point : points) {
            list.push_back(Json::array({rounded(point.x), rounded(point.y)}));
        }
        return list;
    }

    Json& add_area(std::string_view kind, const Rect& rect, std::optional<Color> fill, const Pen& pen) {
        shapes.push_back({{"kind", kind},
                          {"x", rounded(rect.x)},
                          {"y", rounded(rect.y)},
                          {"width", rounded(rect.width)},
                          {"height", rounded(rect.height)},
                          {"fill", fill ? fill->hex() : "none"},
                          {"pen", pen_json(pen)}});
        return shapes.back();
    }
};

Diagram empty_like(const Diagram& diagram) {
    return {.subject = diagram.subject, .view = {.theme = diagram.view.theme}};
}

Diagram with_one_box(const Room& room, const Box& box, Size size) {
    Diagram alone = empty_like(room.map);
    alone.boxes = {box};
    alone.boxes[0].parent = kNone;
    alone.layout = {.boxes = {{0, 0, size.width, size.height}}, .titles = {{kTitleAt, 0}}};
    return alone;
}

constexpr std::array<std::uint32_t, 1> kOnlyOne{0};

}  // namespace

double rounded(double length) {
    return std::round(length * 10) / 10;
}

Json box_shapes(const Room& room, std::uint32_t box) {
    ShapeList list;
    draw_parts(list, with_one_box(room, room.map.boxes[box], room.level.nodes[box].size), kOnlyOne, {});
    return std::move(list.shapes);
}

Json frame_shapes(const Room& room) {
    const Diagram alone = with_one_box(room, room.frame, {kFrameSide, kFrameSide});
    ShapeList list;
    draw_parts(list, alone, kOnlyOne, {});
    const Size title = layout_graph(alone).boxes[0].size;
    Json frame{{"outline", Json::array()},
               {"title", Json::array()},
               {"corner", Json::array()},
               {"titleWidth", rounded(title.width)},
               {"titleHeight", rounded(title.height)},
               {"fill", room.frame.paint.fill.hex()}};
    for (Json& shape : list.shapes) {
        const auto take_off = [&](const char* key, double length) {
            shape[key] = rounded(shape[key].get<double>() - length);
        };
        if (shape["x"] < kTitleAt / 2) {
            take_off("width", kFrameSide);
            take_off("height", kFrameSide);
            frame["outline"].push_back(std::move(shape));
        } else if (shape["x"] < 2 * kTitleAt) {
            take_off("x", kTitleAt);
            frame["title"].push_back(std::move(shape));
        } else {
            take_off("x", kFrameSide);
            frame["corner"].push_back(std::move(shape));
        }
    }
    return frame;
}

Json edge_shapes(const Room& room, std::uint32_t edge) {
    const layout::LevelEdge& laid = room.level.edges[edge];
    const layout::LevelNode& target = room.level.nodes[laid.to];
    const Point roof = target.centre - Point{0, target.size.height / 2};
    const Point tip = laid.route.tip - roof;
    Diagram alone = empty_like(room.map);
    alone.edges = {room.map.edges[edge]};
    alone.layout.routes = {{{tip - Point{0, layout::kArrowLength}}, tip, laid.route.label.moved(roof * -1)}};
    ShapeList list;
    draw_parts(list, alone, {}, kOnlyOne);
    Json look{{"pens", Json::array()}};
    for (Json& shape : list.shapes) {
        if (shape["kind"] == "curve") {
            look["pens"].push_back(std::move(shape["pen"]));
        } else if (room.passages[edge].is_last) {
            look["end"].push_back(std::move(shape));
        }
    }
    if (room.passages[edge].is_last) {
        look["tip"] = Json::array({rounded(tip.x), rounded(tip.y)});
        look["funnelTop"] = rounded(laid.route.label.bottom() - roof.y);
        look["labelTop"] = rounded(laid.route.label.y - roof.y);
    }
    return look;
}

Json legend_shapes(const Diagram& diagram) {
    ShapeList list;
    const double height = draw_legend(list, diagram, {1, 0}, kLegendWidth);
    return {{"shapes", std::move(list.shapes)}, {"width", kLegendWidth + 2}, {"height", rounded(height)}};
}

}  // namespace opscope::html
