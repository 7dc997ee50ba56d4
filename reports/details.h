#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagram/overlay.h"

// All that is known of one element, as the window's inspector and the HTML page show it. All text is printable.
namespace opscope {

enum class Tone : std::uint8_t { Plain, Faint, Float64, Code };

/// The texts of one cell stand side by side, with spaces between them.
struct DetailText {
    std::string text;
    Tone tone = Tone::Plain;
    ElementId element = kNone;  ///< a link to it
    std::string url;            ///< or to documentation
    bool is_type = false;       ///< never broken inside a word
};

/// With no value, the name spans the row.
struct DetailRow {
    std::vector<DetailText> name;
    std::vector<DetailText> value;
};

struct DetailSection {
    std::string heading;  ///< may be empty
    std::vector<DetailRow> rows;
};

struct Details {
    std::string title;
    std::string subtitle;
    std::vector<DetailSection> sections;
};

enum class Contents : std::uint8_t {
    Shown,
    /// No element of a weight, of shared or of observed data is given, and the user's scripts are not read.
    /// Small constants such as axes, shapes and scalars still are.
    Hidden,
};

/// For kNone, the summary of the model. It takes time by the element's own edges, and for a group by its inside.
Details details_of(const Subject& subject, ElementId id, Contents contents);

/// Of the values on one edge, given as indices into Hierarchy::connections.
Details details_of_edge(const Subject& subject, std::span<const std::uint32_t> connections);

/// Of the edge from one variable of a PyMC model to another that reads it.
Details details_of_dependency(const Subject& subject, Dependency dependency);

/// "#7/2 · Conv", "input" or "observed".
std::string kind_text(const Hierarchy& hierarchy, ElementId id);

}  // namespace opscope
