#include "gui/inspector_text.h"

#include "analysis/variables/words.h"
#include "base/text.h"
#include "diagram/place.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

QString escaped(std::string_view text) {
    return to_qt(printable(text)).toHtmlEscaped();
}

/// A type may end a line only after a comma.
QString breakable_type(std::string_view type) {
    return to_qt(type).replace(',', QString(',') + kSoftBreak);
}

/// A long word may end a line after its marks, or anywhere if it has too few.
QString breakable_words(std::string_view text) {
    constexpr qsizetype kLongestPiece = 18;
    QStringList words = to_qt(text).split(' ');
    for (QString& word : words) {
        if (word.size() <= kLongestPiece) {
            continue;
        }
        QString broken;
        qsizetype piece = 0;
        for (const QChar letter : word) {
            broken += letter;
            ++piece;
            const bool ends_part =
                QStringView(u"./:,").contains(letter) || (letter == '_' && piece > kLongestPiece / 2);
            if (ends_part || (piece > kLongestPiece + 4 && !letter.isHighSurrogate())) {
                broken += kSoftBreak;
                piece = 0;
            }
        }
        word = broken;
    }
    return words.join(' ');
}

Color color_of(const DetailText& piece, const Theme& theme) {
    if (piece.element != kNone || !piece.url.empty()) {
        return theme.accent;
    }
    if (piece.tone == Tone::Float64) {
        return theme.float64;
    }
    return piece.tone == Tone::Faint ? theme.faint_ink : theme.ink;
}

QString piece_html(const DetailText& piece, const Theme& theme) {
    const QString text = (piece.is_type ? breakable_type(piece.text) : breakable_words(piece.text)).toHtmlEscaped();
    const QString style = "text-decoration:none;color:" + to_qt(color_of(piece, theme).hex());
    if (!piece.url.empty()) {
        const QString arrow = piece.url.starts_with("https:") ? "&nbsp;↗" : "";
        return QString("<a style='%1' href='%2'>%3</a>").arg(style, escaped(piece.url), text + arrow);
    }
    if (piece.element != kNone) {
        return QString("<a style='%1' href='%2'>%3</a>").arg(style, QString::number(piece.element), text);
    }
    return QString("<%1 style='%2'>%3</%1>").arg(piece.tone == Tone::Code ? "code" : "span", style, text);
}

/// A type or a path gets a line of its own, where it has the best chance to fit.
QString cell_html(const std::vector<DetailText>& pieces, const Theme& theme) {
    QString html;
    for (const DetailText& piece : pieces) {
        if (!html.isEmpty()) {
            html += piece.is_type || piece.text.starts_with('/') ? "<br>" : " ";
        }
        html += piece_html(piece, theme);
    }
    return html;
}

}  // namespace

QString section_html(const DetailSection& section, const Theme& theme) {
    QString html;
    if (!section.heading.empty()) {
        html += "<div style='margin-top:12px;font-weight:bold'>" + escaped(section.heading) + "</div>";
    }
    if (section.rows.empty()) {
        return html;
    }
    html += "<table cellspacing='0' cellpadding='2' style='margin-top:3px'>";
    for (const DetailRow& row : section.rows) {
        if (row.value.empty()) {
            html += "<tr><td colspan='2' style='padding-left:0'>" + cell_html(row.name, theme) + "</td></tr>";
        } else {
            html += "<tr><td style='padding-left:0;padding-right:8px'>" + cell_html(row.name, theme) + "</td><td>" +
                    cell_html(row.value, theme) + "</td></tr>";
        }
    }
    return html + "</table>";
}

QString heading_html(const Details& details, const Theme& theme) {
    return "<div style='font-size:large;font-weight:bold'>" + piece_html({details.title}, theme) + "</div><div>" +
           piece_html({details.subtitle, Tone::Faint}, theme) + "</div>";
}

QString tooltip_text(const Diagram& diagram, const Box& box) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    QString text = QString("<p style='white-space:pre'>") + (box.is_element() ? "<b>" : "Go to <b>") +
                   escaped(element_label(hierarchy, box.element, 100)) + "</b><br>" +
                   escaped(kind_text(hierarchy, box.element));
    if (const std::string layer = layer_path(hierarchy, box.element); !layer.empty()) {
        text += "<br>" + escaped(shorten(layer, 100));
    }
    if (const Value* value = hierarchy.value_of(box.element)) {
        text += "<br>" + escaped(shorten(to_string(value->type), 200));
    }
    if (const Frame* frame = hierarchy.source_of(box.element)) {
        text += "<br>" + escaped(shorten(to_string(*frame), 200));
    }
    return text + "</p>";
}

std::string edge_caption(const Hierarchy& hierarchy, const EdgeContents& edge) {
    if (edge.connections.size() == 1) {
        return printable(shorten(to_string(hierarchy.value_of(hierarchy.connections[edge.connections[0]]).type), 200));
    }
    if (const ModelVariable* variable = edge.connections.empty() ? hierarchy.variable_of(edge.from) : nullptr) {
        return variable->axes.empty() ? "scalar" : shorten(axes_text(*variable), 200);
    }
    return plural(std::ssize(edge.connections), "value");
}

QString tooltip_text(const Hierarchy& hierarchy, const EdgeContents& edge) {
    const std::string name = shorten(edge_name(hierarchy, edge), 100);
    return "<p style='white-space:pre'><b>" + escaped(name) + "</b><br>" + escaped(edge_caption(hierarchy, edge)) +
           "</p>";
}

}  // namespace opscope
