#include "cli/picture_options.h"

#include <algorithm>

#include "base/output_file.h"
#include "base/text.h"
#include "cli/common.h"
#include "diagram/sheet.h"
#include "paint/picture_file.h"
#include "reports/dot_layout.h"

namespace opscope {
namespace {

/// What --depth auto aims for.
constexpr std::size_t kComfortableBoxes = 150;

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
    try {
        return {hierarchy.find(require_node(subject.model(), name).path())};
    } catch (const InputError&) {
        const auto titled = std::ranges::find(hierarchy.elements, printable(name), &Element::title);
        if (titled == hierarchy.elements.end() || name.empty()) {
            throw;
        }
        return {static_cast<ElementId>(titled - hierarchy.elements.begin())};
    }
}

void set_focus(const Arguments& arguments, const Subject& subject, View& view) {
    std::vector<std::string> names = arguments.list("--focus");
    const bool is_implied = names.empty() && subject.overlay().changes;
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
        view.radius = static_cast<int>(
            std::min<std::int64_t>(arguments.integer("--radius").value_or(focus.size() > 1 ? 1 : 2), 1 << 30));
        view.focus = std::move(focus);
    } else if (!is_implied) {
        print_note("there is nothing to focus on, so the picture shows the whole graph");
    }
}

void set_folds(const std::string& depth, const Hierarchy& hierarchy, View& view) {
    if (depth != "auto") {
        view.is_open = open_to_depth(hierarchy, parse_integer(depth).value_or(kNone));
        return;
    }
    view.is_open = open_to_fit(hierarchy, view.focus ? 0 : kComfortableBoxes);
    for (const ElementId id : view.focus.value_or(std::vector<ElementId>())) {
        reveal(hierarchy, id, view.is_open);
        view.is_open[id] = view.is_open[id] || view.focus->size() == 1;
    }
}

ColorBy color_of(const Arguments& arguments, const Overlay& overlay) {
    for (const ColorBy by : {ColorBy::Time, ColorBy::Memory, ColorBy::DType, ColorBy::Device, ColorBy::Op}) {
        if (arguments.text("--color") == color_by_name(by)) {
            if (!overlay.profile && (by == ColorBy::Time || by == ColorBy::Memory)) {
                throw InputError("--color " + arguments.text("--color") + " needs a profile; add --run or --profile");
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
        {"--depth", OptionKind::Text, "Levels of inner graphs and name scopes to unfold", "N|all|auto", "auto"},
        {"--focus", OptionKind::List, "Show only what is near a node (its id or name), `findings` or `hot`; may repeat",
         "ID"},
        {"--radius", OptionKind::Integer, "Edges to follow from the focus (default: 2 from one node, 1 from several)",
         "N"},
        {.names = "--color",
         .help = "What the colours show (default: time if there is a profile, else op)",
         .choices = {"time", "memory", "dtype", "device", "op"}},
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

void write_picture(const Arguments& arguments, const std::string& path, const std::shared_ptr<const Subject>& subject) {
    const PictureFormat format = picture_format(path);
    const bool has_stubs = arguments.has("--stubs") ? arguments.text("--stubs") == "on" : format != PictureFormat::Dot;
    const Theme& theme = arguments.text("--theme") == "dark" ? Theme::dark() : Theme::light();
    View view{.color = color_of(arguments, subject->overlay()), .theme = &theme, .stubs = has_stubs};
    set_focus(arguments, *subject, view);
    set_folds(arguments.text("--depth"), subject->hierarchy(), view);

    const Diagram diagram = make_diagram(subject, std::move(view), {}, engine_of(arguments));
    write_file(path, picture_bytes(diagram, format));
    if (const std::string advice = legibility_advice(diagram); !advice.empty() && format != PictureFormat::Dot) {
        print_note(printable(path) + ": " + advice);
    }
}

}  // namespace opscope
