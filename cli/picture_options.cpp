#include "cli/picture_options.h"

#include <algorithm>

#include "analysis/outline/outline.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/common.h"
#include "diagram/page.h"
#include "diagram/sheet.h"
#include "paint/picture_file.h"
#include "reports/dot_layout.h"

namespace opscope {
namespace {

/// What --depth auto aims for in the classic style.
constexpr std::size_t kComfortableBoxes = 150;

/// The fewest elements that cover the nodes of a scope. Empty if the outline has no such path.
std::vector<ElementId> elements_at_path(const Hierarchy& hierarchy, const std::string& path) {
    const Outline outline(hierarchy.model());
    const std::optional<PartId> part = outline.find(path);
    if (!part) {
        return {};
    }
    std::vector<bool> has_inside(hierarchy.elements.size());
    std::vector<bool> has_outside(hierarchy.elements.size());
    for (auto id = static_cast<ElementId>(hierarchy.elements.size()); id-- > 0;) {
        const Element& element = hierarchy.elements[id];
        if (element.kind == ElementKind::Op && element.host == kNone) {
            (outline.is_within(outline.part_of(hierarchy.path_of(id)), *part) ? has_inside : has_outside)[id] = true;
        }
        if (element.parent != kNone) {
            has_inside[element.parent] = has_inside[element.parent] || has_inside[id];
            has_outside[element.parent] = has_outside[element.parent] || has_outside[id];
        }
    }
    std::vector<ElementId> found;
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const ElementId parent = hierarchy.elements[id].parent;
        if (has_inside[id] && !has_outside[id] && (parent == kNone || has_outside[parent])) {
            found.push_back(id);
        }
    }
    return found;
}

std::vector<ElementId> elements_named(const Subject& subject, const std::string& name) {
    const Hierarchy& hierarchy = subject.hierarchy();
    if (name == "findings") {
        return finding_elements(subject);
    }
    if (name == "changes") {
        return changed_elements(subject);
    }
    if (name == "hot") {
        if (!subject.overlay().profile) {
            throw InputError("--focus hot needs times; add --run or --profile");
        }
        return hottest_elements(subject);
    }
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        if (hierarchy.elements[id].group == GroupKind::Variable && hierarchy.elements[id].title == printable(name)) {
            return {id};
        }
    }
    try {
        return {hierarchy.find(require_node(subject.model(), name).path())};
    } catch (const InputError& error) {
        if (std::vector<ElementId> found = elements_at_path(hierarchy, name); !found.empty()) {
            return found;
        }
        const auto titled = std::ranges::find(hierarchy.elements, printable(name), &Element::title);
        if (titled == hierarchy.elements.end() || name.empty()) {
            throw InputError(std::string(error.what()) +
                             ". No one scope has that path either; `opscope info` lists them");
        }
        return {static_cast<ElementId>(titled - hierarchy.elements.begin())};
    }
}

void set_focus(const Arguments& arguments, const Subject& subject, View& view) {
    std::vector<std::string> names = arguments.list("--focus");
    const bool is_implied = names.empty() && subject.overlay().changes && subject.hierarchy().style == Style::Classic;
    if (is_implied) {
        names = {"changes"};
    }
    if (names.empty() || std::ranges::count(names, "all") > 0) {
        return;
    }
    std::vector<ElementId> focus;
    for (const std::string& name : names) {
        std::ranges::copy(elements_named(subject, name), std::back_inserter(focus));
    }
    if (!focus.empty()) {
        const bool is_one_node =
            focus.size() == 1 && (subject.hierarchy().style == Style::Classic ||
                                  subject.hierarchy().elements[focus[0]].kind != ElementKind::Scope);
        view.radius = static_cast<int>(
            std::min<std::int64_t>(arguments.integer("--radius").value_or(is_one_node ? 2 : 1), 1 << 30));
        view.focus = std::move(focus);
    } else if (!is_implied) {
        print_note("there is nothing to focus on, so the picture shows the whole graph");
    }
}

/// Shows each focused node among the nodes around it.
void reveal_focus(const Hierarchy& hierarchy, View& view) {
    for (const ElementId id : view.focus.value_or(std::vector<ElementId>())) {
        reveal(hierarchy, id, view);
        if (hierarchy.style == Style::Classic) {
            view.is_open[id] = view.is_open[id] || view.focus->size() == 1;
            continue;
        }
        for (ElementId at = id; at != kNone; at = hierarchy.elements[at].parent) {
            view.is_apart[at] = true;  // the first repeat too is then shown with its own figures
            unfold(hierarchy, hierarchy.elements[at].parent, view);
        }
    }
}

void set_folds(const std::string& depth, const Hierarchy& hierarchy, View& view) {
    if (depth == "all") {
        show_every_node(hierarchy, view);
    } else if (depth != "auto") {
        view.is_open = open_to_depth(hierarchy, parse_integer(depth).value());
    } else {
        if (hierarchy.style == Style::Classic) {
            view.is_open = open_to_fit(hierarchy, view.focus ? 0 : kComfortableBoxes);
        }
        reveal_focus(hierarchy, view);
    }
}

ColorBy color_of(const Arguments& arguments, const Overlay& overlay) {
    for (const ColorBy by : {ColorBy::Time, ColorBy::Memory, ColorBy::DType, ColorBy::Device, ColorBy::Op,
                             ColorBy::MultiplyAdds, ColorBy::Parameters, ColorBy::Range, ColorBy::Error}) {
        if (arguments.text("--color") == color_by_name(by)) {
            if (!overlay.profile && (by == ColorBy::Time || by == ColorBy::Memory)) {
                throw InputError("--color " + arguments.text("--color") + " needs a profile; add --run or --profile");
            }
            if (by == ColorBy::Range && (!overlay.profile || overlay.profile->ranges.empty())) {
                throw InputError("--color range needs float values; add --run, or a --profile from `run --ranges`");
            }
            if (by == ColorBy::Error && !overlay.agreement) {
                throw InputError("--color error needs two runs; use `opscope compare` with -o");
            }
            if (overlay.changes && (by == ColorBy::MultiplyAdds || by == ColorBy::Parameters)) {
                throw InputError("--color " + arguments.text("--color") + " is for one graph; use `opscope render`");
            }
            return by;
        }
    }
    return natural_color(overlay);
}

LayoutEngine engine_of(const Arguments& arguments) {
    if (arguments.text("--layout") != "dot") {
        return lay_out;
    }
    return [seconds = arguments.real("--layout-timeout").value()](const LayoutGraph& graph, const Progress& progress) {
        return lay_out_with_dot(graph, progress, seconds);
    };
}

}  // namespace

std::vector<Option> picture_options() {
    return {
        {"--depth", OptionKind::Text, "Levels of scopes and inner graphs to unfold; auto fills one page", "N|all|auto",
         "auto"},
        {"--focus", OptionKind::List,
         "Show only what is near a node (its id or name), a scope (its path), `findings` or `hot`; may repeat", "ID"},
        {"--radius", OptionKind::Integer, "Edges to follow from the focus (default: 2 from one node, else 1)", "N"},
        {.names = "--color",
         .help = "What the colours show (default: error in compare, time if there is a profile, else op)",
         .choices = {"time", "memory", "dtype", "device", "op", "macs", "parameters", "range", "error"}},
        {.names = "--style",
         .help = "Cards in the model's outline, or an ellipse for each node (default: cards; DOT is always classic)",
         .choices = {"cards", "classic"}},
        {"--ids", OptionKind::Flag, "Write each node's id and name on its card"},
        {.names = "--theme", .help = "The background", .default_value = "light", .choices = {"light", "dark"}},
        {.names = "--stubs",
         .help = "Draw long and widely shared edges as named stubs (default: on, except in DOT)",
         .choices = {"on", "off"}},
        {.names = "--layout", .help = "The layout engine", .default_value = "layered", .choices = {"layered", "dot"}},
        {"--layout-timeout", OptionKind::Real, "How long to wait for --layout dot", "SECONDS", "60"},
    };
}

void validate_picture_options(const Arguments& arguments, const std::string& path) {
    picture_format(path);
    const std::string depth = arguments.text("--depth");
    if (depth != "auto" && depth != "all" && parse_integer(depth).value_or(-1) < 0) {
        throw InputError("--depth: " + quoted(depth) + " is not a whole number of 0 or more, `all` or `auto`");
    }
}

Style picture_style(const Arguments& arguments, const std::string& path) {
    const bool is_classic = picture_format(path) == PictureFormat::Dot || arguments.text("--style") == "classic";
    return is_classic ? Style::Classic : Style::Cards;
}

void write_picture(const Arguments& arguments, const std::string& path, std::shared_ptr<const Subject> subject) {
    if (const Style style = picture_style(arguments, path); subject->hierarchy().style != style) {
        subject = std::make_shared<const Subject>(*subject, style);
    }
    const PictureFormat format = picture_format(path);
    const bool has_stubs = arguments.has("--stubs") ? arguments.text("--stubs") == "on" : format != PictureFormat::Dot;
    const Theme& theme = arguments.text("--theme") == "dark" ? Theme::dark() : Theme::light();
    View view{.color = color_of(arguments, subject->overlay()),
              .theme = &theme,
              .stubs = has_stubs,
              .shows_ids = arguments.has("--ids")};
    set_focus(arguments, *subject, view);
    set_folds(arguments.text("--depth"), subject->hierarchy(), view);

    const bool is_page = subject->hierarchy().style == Style::Cards && arguments.text("--depth") == "auto";
    Diagram diagram = is_page ? make_page(subject, std::move(view)) : describe(subject, std::move(view));
    if (!is_page || arguments.text("--layout") == "dot") {
        diagram.layout = engine_of(arguments)(layout_graph(diagram), {});
    }
    write_file(path, picture_bytes(diagram, format));
    const bool is_read_as_drawn = format != PictureFormat::Dot && format != PictureFormat::Html;
    if (const std::string advice = legibility_advice(diagram); !advice.empty() && is_read_as_drawn) {
        print_note(printable(path) + ": " + advice);
    }
}

}  // namespace opscope
