#include "reports/write_html.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/text.h"
#include "diagram/search.h"
#include "diagram/sheet.h"
#include "formats/packed_text.h"
#include "reports/html/parts.h"
#include "reports/html/shapes.h"
#include "reports/write_svg.h"

namespace opscope {

std::string_view page_template_text();
std::string_view page_style_text();
std::string_view page_script_text();

namespace html {
namespace {

/// The script unpacks the details of so many elements at a time.
constexpr ElementId kDetailsInPart = 256;

std::string compact(const Json& document) {
    return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Packed, no text from the user's file can end the element that holds it.
std::string data_part(std::string_view name, std::string_view json) {
    return fmt::format("<script type=\"text/plain\" id=\"part-{}\">{}</script>\n", name, packed_text(json));
}

/// One line of JSON for each item, so that neither side needs all of them in memory as trees.
template <class Item>
std::string json_lines(std::size_t from, std::size_t to, const Item& item) {
    const auto line = [&](std::size_t index) { return compact(item(static_cast<std::uint32_t>(index))); };
    return join(std::views::iota(from, to), "\n", line);
}

/// What a reader came to see.
std::vector<ElementId> starting_points(const Diagram& diagram) {
    if (diagram.view.focus) {
        return *diagram.view.focus;
    }
    return diagram.subject->overlay().changes ? changed_elements(*diagram.subject) : std::vector<ElementId>();
}

std::string data_parts(const Diagram& diagram) {
    const Subject& subject = *diagram.subject;
    const Hierarchy& hierarchy = diagram.hierarchy();
    const Atlas atlas = make_atlas(diagram);
    const Json overview{{"heading", heading_of(diagram)},
                        {"verdict", subject.overlay().summary},
                        {"summary", details_json(subject, kNone)},
                        {"legend", legend_shapes(atlas.explanation)},
                        {"lists", lists_json(subject, diagram.theme())},
                        {"doors", doors_json(atlas, diagram)},
                        {"start", starting_points(diagram)},
                        {"hasFocus", diagram.view.focus.has_value()},
                        {"detailsInPart", kDetailsInPart}};
    const auto room = [&](std::uint32_t index) { return room_json(atlas, atlas.rooms[index]); };
    const auto details = [&](ElementId id) { return details_json(subject, id); };
    const std::size_t count = hierarchy.elements.size();
    std::vector<std::string> words;
    for (ElementId id = 0; id < count; ++id) {
        words.push_back(search_text(hierarchy, id));
    }

    std::string parts = data_part("overview", compact(overview));
    parts += data_part("rooms", json_lines(0, atlas.rooms.size(), room));
    parts += data_part("elements", compact(elements_json(atlas, hierarchy)));
    parts += data_part("nodes", compact(nodes_json(hierarchy)));
    parts += data_part("words", compact(words));
    for (std::size_t from = 0; from < count; from += kDetailsInPart) {
        const std::string name = fmt::format("details-{}", from / kDetailsInPart);
        parts += data_part(name, json_lines(from, std::min(from + kDetailsInPart, count), details));
    }
    return parts;
}

std::string theme_colors(const Theme& theme) {
    return fmt::format(
        "color-scheme: {}; --paper: {}; --ink: {}; --faint: {}; --accent: {}; --float64: {}; "
        "--panel: {}; --rule: {}; --hover: {}; --bar: {};",
        theme.is_dark ? "dark" : "light", theme.paper.hex(), theme.ink.hex(), theme.faint_ink.hex(), theme.accent.hex(),
        theme.float64.hex(), mix(theme.paper, theme.ink, 0.03).hex(), mix(theme.paper, theme.ink, 0.14).hex(),
        mix(theme.paper, theme.accent, 0.12).hex(), theme.heat(0.3).fill.hex());
}

/// For a viewer that runs no scripts.
std::string still_picture(const Diagram& diagram) {
    const std::string svg = write_svg(diagram);
    return svg.substr(svg.find("<svg"));
}

}  // namespace
}  // namespace html

std::string write_html(const Diagram& diagram) {
    return fmt::format(fmt::runtime(page_template_text()), fmt::arg("title", escape_xml(heading_of(diagram)[0])),
                       fmt::arg("colors", html::theme_colors(diagram.theme())), fmt::arg("style", page_style_text()),
                       fmt::arg("picture", html::still_picture(diagram)), fmt::arg("parts", html::data_parts(diagram)),
                       fmt::arg("script", page_script_text()));
}

}  // namespace opscope
