#pragma once

#include <QImage>
#include <memory>
#include <vector>

#include "diagram/diagram.h"
#include "gui/frame_titles.h"

class QPainter;

namespace opscope {

inline constexpr double kSmallestScaleWithText = 0.33;

/// Draws any part of a diagram at any zoom, with less detail the more there is to draw.
class Scene {
public:
    explicit Scene(std::shared_ptr<const Diagram> diagram);

    const Diagram& diagram() const { return *diagram_; }

    /// By element; the rest is dimmed. Empty dims nothing.
    void set_highlight(const std::vector<bool>& elements);
    /// They are drawn as selected.
    void set_chosen_edges(std::vector<std::uint32_t> edges) { chosen_edges_ = std::move(edges); }

    /// Fills the painter's device with `area`, at `scale` pixels for each of the diagram's.
    void paint(QPainter& painter, const Rect& area, double scale, std::uint32_t selected_box) const;

    /// Boxes as blocks and edges as hairlines, with `area` stretched over the image.
    QImage sketch(const Rect& area, QSize pixels) const;

    /// The innermost box at the point, or kNone.
    std::uint32_t box_at(Point point) const;
    /// The nearest edge within `reach` of the point, or kNone.
    std::uint32_t edge_at(Point point, double reach) const;
    /// Those that `paint` draws.
    std::vector<PinnedTitle> pinned_titles(const Rect& area, double scale) const;
    /// The element's box that lies nearest to the point, or kNone.
    std::uint32_t box_near(Point point) const;

private:
    struct Parts {
        std::vector<std::uint32_t> boxes;
        std::vector<std::uint32_t> edges;
    };

    /// What a sketch needs of a box, packed so that a pass over all of them stays in the cache.
    struct Block {
        Rect rect;
        Color fill;
        Color outline;
        bool is_cluster;
    };

    Parts parts_in(const Rect& area) const;
    QImage sketch(const Parts& parts, const Rect& area, QSize pixels) const;
    bool is_lit(std::uint32_t box) const { return lit_boxes_.empty() || lit_boxes_[box]; }
    bool is_lit_edge(std::uint32_t edge) const {
        return is_lit(diagram_->edges[edge].from) && is_lit(diagram_->edges[edge].to);
    }

    std::shared_ptr<const Diagram> diagram_;
    std::vector<Block> blocks_;
    std::vector<Rect> edge_bounds_;
    std::vector<std::uint32_t> frames_;
    std::vector<Point> bends_;             ///< the ends of the curves of all edges, packed as the blocks are
    std::vector<std::size_t> first_bend_;  ///< by edge, with one more
    std::vector<bool> lit_boxes_;
    std::vector<std::uint32_t> chosen_edges_;
};

}  // namespace opscope
