#pragma once

#include <memory>
#include <string>
#include <vector>

#include "diagram/font.h"
#include "diagram/layout/layout.h"
#include "diagram/view.h"

// The one description of a picture, from which DOT, SVG, PNG, PDF and the window are all drawn.
namespace opscope {

/// What the default picture fits into, with its heading, findings and legend.
inline constexpr Size kPage{1400, 2000};
inline constexpr double kSheetMargin = 20;

enum class Shape : std::uint8_t {
    Ellipse,  ///< an op in the classic style
    Card,     ///< an op
    Value,
    Folded,
    Cluster,
    Stub,      ///< one end of an edge that is not drawn; its element is at the other end
    Ellipsis,  ///< stands for what a focus leaves out; its element is one of those
};

struct TextLine {
    std::string text;
    Font font;
};

struct Box {
    Shape shape = Shape::Ellipse;
    ElementId element = kNone;
    std::uint32_t parent = kNone;  ///< an earlier box
    std::vector<TextLine> lines;
    Paint paint;
    bool is_dashed = false;
    bool is_bold = false;
    bool can_fold = true;  ///< if it is a group
    bool is_float64 = false;
    std::string badge;  ///< the numbers of its findings
    Color badge_color;
    Marks marks;  ///< the sum over all that it stands for
    /// The repeats that it stands for, its own element first; empty for a box that is no repeat.
    std::vector<ElementId> repeats;
    std::string tally;  ///< such as "+3", for the helpers in a card, or a variable's role

    bool is_element() const { return shape != Shape::Stub && shape != Shape::Ellipsis; }
};

/// With the gap before it.
inline double tally_width(const Box& box) {
    return box.tally.empty() ? 0 : text_width(box.tally, kSmallFont) + 12;
}

/// Of its lines and its tally.
Size text_size(const Box& box);
/// The room for the fold sign, before the title of a cluster.
inline constexpr double kTitleIndent = 16;

struct Edge {
    std::uint32_t from = 0;  ///< boxes
    std::uint32_t to = 0;
    std::uint32_t connection = 0;  ///< kNone between two variables
    std::vector<std::string> label;
    Color color;
    bool is_float64 = false;
    bool is_transfer = false;
    std::uint32_t values = 1;  ///< between cards, one edge stands for all from one box to another
    bool type_varies = false;  ///< from one repeat to the next
};

struct LegendEntry {
    enum class Sample : std::uint8_t { Ellipse, Box, Line, Transfer, Halo, Scale };

    Sample sample = Sample::Box;
    Paint paint;
    std::string text;
    std::string low;  ///< the start of a Scale
};

struct Diagram {
    std::shared_ptr<const Subject> subject;
    View view;
    std::vector<Box> boxes;
    std::vector<Edge> edges;
    /// By element: its own box, that of the folded group around it, or kNone outside the focus.
    std::vector<std::uint32_t> box_of;
    /// By element: the one that is drawn in its place, which is its twin in another repeat, its host, or itself.
    std::vector<ElementId> stand_in;
    std::size_t hidden_nodes = 0;  ///< left out by the focus
    std::vector<LegendEntry> legend;
    double hottest = 0;  ///< the amount at the end of the colour scale
    std::string key;     ///< what the short forms in the labels stand for
    Layout layout;

    bool has_cards() const { return hierarchy().style == Style::Cards; }
    Font edge_font() const { return has_cards() ? kSmallFont : kEdgeFont; }
    const Theme& theme() const { return *view.theme; }
    const Hierarchy& hierarchy() const { return subject->hierarchy(); }
};

/// Only the bare boxes and edges that the view leaves.
Diagram choose_boxes(std::shared_ptr<const Subject> subject, View view);
/// Labels and colours them, and leaves the layout empty.
Diagram describe(Diagram diagram);

inline Diagram describe(std::shared_ptr<const Subject> subject, View view) {
    return describe(choose_boxes(std::move(subject), std::move(view)));
}

/// What a layout engine needs to know.
LayoutGraph layout_graph(const Diagram& diagram);

/// `describe`, then the layout. Throws Cancelled.
Diagram make_diagram(std::shared_ptr<const Subject> subject, View view, const Progress& progress = {},
                     const LayoutEngine& engine = lay_out);

/// A short printable name for lists and stubs: the formula or op of a node, or the title of anything else.
std::string element_label(const Hierarchy& hierarchy, ElementId id, std::size_t most = 60);

}  // namespace opscope
