#include "gui/inspector_text.h"

#include <QFile>
#include <QFileInfo>
#include <algorithm>

#include "analysis/variables/words.h"
#include "base/text.h"
#include "dialects/label.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

constexpr qsizetype kMostRows = 40;
constexpr std::int64_t kMostElements = 64;

QString escaped(std::string_view text) {
    return to_qt(printable(shorten(text, 2000))).toHtmlEscaped();
}

std::string kind_name(const Hierarchy& hierarchy, ElementId id) {
    if (const ModelVariable* variable = hierarchy.variable_of(id)) {
        return std::string(role_word(variable->role));
    }
    const Node* node = hierarchy.node_of(id);
    if (node == nullptr) {
        return std::string(element_kind_name(hierarchy.elements[id].kind));
    }
    const std::string domain = node->domain.empty() ? "" : " · " + node->domain;
    return "#" + path_text(hierarchy.path_of(id)) + " · " + node->op + domain;
}

/// The line as the graph's file records it, or else as it stands in the user's script.
std::string line_of(const Frame& frame) {
    QFile script(to_qt(frame.file));
    const QFileInfo info(script);
    if (!frame.text.empty() || info.suffix() != "py" || !info.isFile() || info.size() > (1 << 22) ||
        !script.open(QIODevice::ReadOnly)) {
        return frame.text;
    }
    return script.readAll().split('\n').value(frame.line - qsizetype{1}).trimmed().toStdString();
}

class Page {
public:
    Page(const Subject& subject, const Theme& theme)
        : subject_(subject), hierarchy_(subject.hierarchy()), theme_(theme) {}

    QString summary() {
        const Model& model = subject_.model();
        title(model.file.substr(model.file.rfind('/') + 1),
              model.format + (model.producer.empty() ? "" : " · " + model.producer));
        row(faint("nodes"), escaped(format_count(hierarchy_.node_count)));
        row(faint(subject_.overlay().changes ? "new findings" : "findings"),
            escaped(format_count(std::ssize(subject_.overlay().findings))));
        section({});
        for (const auto& [kind, name] :
             {std::pair(ElementKind::Input, "Inputs"), std::pair(ElementKind::Shared, "Shared variables"),
              std::pair(ElementKind::Output, "Outputs")}) {
            for (const ElementId id : hierarchy_.children(kNone)) {
                if (hierarchy_.elements[id].kind == kind && has_room()) {
                    row(link(id), type_of(*hierarchy_.value_of(id)));
                }
            }
            section(name);
        }
        if (const Profile* profile = subject_.overlay().profile.get()) {
            row(escaped("Times " + profile_caption(*profile)));
            std::ranges::for_each(profile->notes, [&](const std::string& note) { row(faint(note)); });
            section("Profile");
        }
        std::ranges::for_each(model.notes, [&](const std::string& note) { row(escaped(note)); });
        section("Notes");
        return html_;
    }

    QString element(ElementId id) {
        title(element_label(hierarchy_, id, 400), kind_name(hierarchy_, id));
        const Node* node = hierarchy_.node_of(id);
        if (node != nullptr && !node->name.empty()) {
            row(faint("name"), escaped(node->name));
        }
        if (hierarchy_.elements[id].group == GroupKind::Variable) {
            variable(*hierarchy_.variable_of(id));
        }
        for (const ScopeShare& share : node != nullptr ? std::span(node->shares) : std::span<const ScopeShare>()) {
            row(faint("serves"), escaped(share.scope) + QString(", %1%").arg(100 * share.share, 0, 'f', 0));
        }
        if (hierarchy_.elements[id].is_group) {
            row(faint("inside"), escaped(plural(hierarchy_.elements[id].nodes_inside, "node")));
        }
        if (hierarchy_.elements[id].value != kNone) {
            const Value& value = *hierarchy_.value_of(id);
            row(faint("type"), type_of(value));
            if (const std::string contents = contents_of(value); !contents.empty()) {
                row(faint("value"), escaped(contents));
            }
        }
        section({});
        marks(id);
        source(id);
        TraceId origin = kNone;
        if (node != nullptr) {
            operands(id, *node);
            origin = node->trace;
        } else {
            neighbours(id, false);
            if (hierarchy_.elements[id].value != kNone) {
                origin = hierarchy_.value_of(id)->trace;
            }
        }
        neighbours(id, true);
        trace(origin);
        return html_;
    }

private:
    static QString colored(Color color, std::string_view text) {
        return "<span style='color:" + to_qt(color.hex()) + "'>" + escaped(text) + "</span>";
    }
    QString faint(std::string_view text) const { return colored(theme_.faint_ink, text); }
    QString type_of(const Value& value) const {
        return colored(subject_.stands_out(value) ? theme_.float64 : theme_.ink, to_string(value.type));
    }
    QString link(ElementId id) const {
        return QString("<a style='text-decoration:none' href='%1'>").arg(id) +
               colored(theme_.accent, element_label(hierarchy_, id, 32)) + "</a>";
    }
    static std::string contents_of(const Value& value) {
        if (value.data) {
            return value.data->preview(kMostElements);
        }
        return value.literal.is_none() ? "" : to_string(value.literal);
    }

    void title(std::string_view text, std::string_view below) {
        html_ +=
            "<div style='font-size:large;font-weight:bold'>" + escaped(text) + "</div><div>" + faint(below) + "</div>";
    }

    /// Past the limit it counts the row as left out.
    bool has_room() {
        const bool is_full = rows_.size() >= kMostRows;
        left_out_ += is_full ? 1 : 0;
        return !is_full;
    }
    void row(const QString& whole) { rows_ << "<tr><td colspan='2'>" + whole + "</td></tr>"; }
    void row(const QString& left, const QString& right) {
        rows_ << "<tr><td style='padding-right:10px'>" + left + "</td><td>" + right + "</td></tr>";
    }

    /// Sets the rows gathered so far under a heading.
    void section(const QString& heading) {
        if (left_out_ > 0) {
            row(faint("and " + format_count(std::exchange(left_out_, 0)) + " more"));
        }
        if (!rows_.empty()) {
            html_ += heading.isEmpty() ? "" : "<div style='margin-top:10px;font-weight:bold'>" + heading + "</div>";
            html_ += "<table cellspacing='0' cellpadding='1' style='margin-top:2px'>" +
                     std::exchange(rows_, {}).join("") + "</table>";
        }
    }

    void variable(const ModelVariable& variable) {
        const auto add = [&](std::string_view name, const std::string& text) {
            if (!text.empty()) {
                row(faint(name), escaped(text));
            }
        };
        add("distribution", variable.distribution);
        for (const VariableParameter& parameter : variable.parameters) {
            add(parameter.name.empty() ? "formula" : parameter.name, parameter.text);
        }
        add("dims", axes_text(variable));
        add("transform", variable.transform);
        add("observations", variable.observations ? variable.observations->preview(kMostElements) : "");
    }

    void marks(ElementId id) {
        const Marks& marks = subject_.marks(id);
        if (marks.change != nullptr) {
            row(escaped(change_text(*marks.change)));
            section("Change");
        }
        for (const Finding& finding :
             marks.has_finding() ? std::span(subject_.overlay().findings) : std::span<Finding>()) {
            const auto is_here = [&](const NodePath& path) { return hierarchy_.find(path) == id; };
            if ((is_here(finding.node) || std::ranges::any_of(finding.members, is_here)) && has_room()) {
                row(escaped(finding.message) + (finding.hint.empty() ? "" : "<br>" + faint("Fix: " + finding.hint)));
            }
        }
        section("Findings");
        if (marks.parameters > 0) {
            row(faint("parameters"), escaped(format_count(marks.parameters)));
        }
        if (marks.multiply_adds > 0) {
            const std::string& guess = subject_.costs()->guess();
            row(faint("multiply-adds"),
                escaped(short_count(marks.multiply_adds) + (guess.empty() ? "" : " if " + guess)));
        }
        section("Cost");
        if (marks.error != nullptr) {
            row(faint("relative error"), escaped(error_text(marks.error->error)));
            row(faint("in what it reads"), escaped(error_text(marks.error->inherited)));
            section("Against the other run");
        }
        if (marks.is_timed) {
            row(faint("time"), escaped(format_seconds(marks.seconds)) +
                                   QString(" a call, %1%").arg(subject_.percent_of_time(id), 0, 'f', 1));
        }
        if (marks.gradient_seconds > 0) {
            row(faint("of it gradient"), escaped(format_seconds(marks.gradient_seconds)));
        }
        if (marks.bytes > 0) {
            row(faint("results"), escaped(format_bytes(marks.bytes)));
        }
        if (const NodeProfile* profile = marks.profile) {
            row(faint("calls"), escaped(format_count(profile->calls)));
            row(faint("device"),
                escaped(profile->device + (profile->fallback ? ", as a fallback: " + profile->fallback_reason : "")));
            for (const OutputRecord& output : profile->outputs) {
                row(faint("seen"), escaped(to_string(tensor_type(output.dtype, output.shape))));
            }
        }
        section(marks.is_timed && subject_.overlay().profile->origin != ProfileOrigin::Measured ? "Recorded profile"
                                                                                                : "Profile");
    }

    void source(ElementId id) {
        const Frame* frame = hierarchy_.source_of(id);
        if (const std::uint32_t first = subject_.marks(id).first_finding; frame == nullptr && first != kNone) {
            const std::optional<Frame>& blamed = subject_.overlay().findings[first].source;
            frame = blamed ? &*blamed : nullptr;  // rewriting often leaves a fused node with no trace
        }
        if (frame != nullptr) {
            row(faint(to_string(*frame) + (frame->function.empty() ? "" : " in " + frame->function)));
            if (const std::string line = line_of(*frame); !line.empty()) {
                row("<code>" + escaped(line) + "</code>");
            }
            section("Source");
        }
    }

    void operands(ElementId id, const Node& node) {
        const Graph& graph = hierarchy_.graph_of(id);
        std::map<std::uint32_t, ElementId> sources;
        for (const Connection& connection : hierarchy_.connections) {
            if (connection.reader == id) {
                sources[connection.position] = connection.from;
            }
        }
        for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
            if (node.inputs[position] != kNone && has_room()) {
                const Value& value = graph.values[node.inputs[position]];
                const QString name =
                    sources.contains(position)
                        ? link(sources[position])
                        : escaped(small_constant_text(hierarchy_.model(), graph, node.inputs[position]));
                row(faint("i" + std::to_string(position) + " ") + name, type_of(value));
            }
        }
        section("Inputs");
        for (std::size_t position = 0; position < node.outputs.size(); ++position) {
            if (node.outputs[position] != kNone && has_room()) {
                const Value& value = graph.values[node.outputs[position]];
                row(faint("o" + std::to_string(position) + " ") + escaped(value.name), type_of(value));
            }
        }
        section("Results");
        for (const auto& [name, attribute] : node.attributes) {
            if (has_room()) {
                row(faint(name),
                    escaped(attribute.is_array() ? attribute.as_array().preview(kMostElements) : to_string(attribute)));
            }
        }
        for (const auto& [aliases, verb] : {std::pair(&node.views, "view"), std::pair(&node.destroys, "destroys")}) {
            for (const Alias& alias : *aliases) {
                row(faint(verb), QString("o%1 takes the memory of i%2").arg(alias.output).arg(alias.input));
            }
        }
        section("Attributes");
    }

    void neighbours(ElementId id, bool downstream) {
        for (const std::uint32_t index : downstream ? hierarchy_.outgoing[id] : hierarchy_.incoming[id]) {
            const ElementId other = downstream ? hierarchy_.connections[index].to : hierarchy_.connections[index].from;
            if (has_room()) {
                row(link(other),
                    faint(hierarchy_.node_of(other) != nullptr ? "#" + path_text(hierarchy_.path_of(other)) : ""));
            }
        }
        section(downstream ? "Read by" : "Comes from");
    }

    void trace(TraceId id) {
        for (const Frame& frame : id == kNone ? std::span<Frame>() : std::span(subject_.model().traces[id])) {
            if (has_room()) {
                const Color color = is_library_frame(frame) ? theme_.faint_ink : theme_.ink;
                const std::string function = frame.function.empty() ? "" : " in " + frame.function;
                row(colored(color, to_string(frame) + function));
            }
        }
        section("Created by");
    }

    const Subject& subject_;
    const Hierarchy& hierarchy_;
    const Theme& theme_;
    QString html_;
    QStringList rows_;
    std::int64_t left_out_ = 0;
};

}  // namespace

QString inspector_text(const Subject& subject, ElementId id, const Theme& theme) {
    Page page(subject, theme);
    return id == kNone ? page.summary() : page.element(id);
}

QString tooltip_text(const Diagram& diagram, const Box& box) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    QString text = QString("<p style='white-space:pre'>") + (box.is_element() ? "<b>" : "Go to <b>") +
                   escaped(element_label(hierarchy, box.element, 100)) + "</b><br>" +
                   escaped(kind_name(hierarchy, box.element));
    if (const Value* value = hierarchy.value_of(box.element)) {
        text += "<br>" + escaped(to_string(value->type));
    }
    if (const Frame* frame = hierarchy.source_of(box.element)) {
        text += "<br>" + escaped(to_string(*frame));
    }
    return text + "</p>";
}

}  // namespace opscope
