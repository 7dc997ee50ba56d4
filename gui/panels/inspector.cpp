#include <QDesktopServices>
#include <QMimeData>
#include <QScrollBar>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <map>

#include "base/text.h"
#include "diagram/label_text.h"
#include "graph/narrow_types.h"
#include "gui/array_dialog.h"
#include "gui/inspector_text.h"
#include "gui/panels/panels.h"
#include "gui/panels/weight_text.h"
#include "gui/qt_canvas.h"
#include "gui/wording.h"

namespace opscope {
namespace {

bool has_numbers(const Array& array) {
    return array.is_numeric() || is_narrow(array.dtype());
}

/// The details of the selection, and the spread of the weights that it holds.
class Inspector : public QTextBrowser {
public:
    Inspector(Session& session, SaveWeights save) : session_(session), save_(std::move(save)) {
        setObjectName("inspector");
        setFrameShape(QFrame::NoFrame);
        setOpenLinks(false);
        setWordWrapMode(QTextOption::WordWrap);
        document()->setDocumentMargin(kPageMargin);
        connect(&session, &Session::subject_changed, this, [this] {
            summaries_.clear();
            fill();
        });
        connect(&session, &Session::selection_changed, this, &Inspector::fill);
        connect(&session, &Session::diagram_changed, this, [this] {
            if (repeats_note() != repeats_note_) {
                write_again();
            }
        });
        connect(&session, &Session::theme_changed, this, &Inspector::write_again);
        connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow);
        connect(this, &QTextBrowser::highlighted, this,
                [this](const QUrl& link) { setToolTip(link.scheme() == "https" ? link.toString() : QString()); });
    }

protected:
    QMimeData* createMimeDataFromSelection() const override {
        auto* data = new QMimeData;
        data->setText(
            textCursor().selection().toPlainText().remove(kSoftBreak).remove(QChar::ObjectReplacementCharacter));
        return data;
    }

private:
    static constexpr int kPageMargin = 10;
    /// A layer with more only offers to save them.
    static constexpr std::size_t kMostWeightsShown = 6;

    /// The notes of a profile speak of flags.
    Details summary() const {
        Details details = details_of(*subject_, kNone, Contents::Shown);
        if (const auto notes = std::ranges::find(details.sections, "Profile", &DetailSection::heading);
            notes != details.sections.end()) {
            for (DetailRow& note : notes->rows) {
                for (DetailText& piece : note.name) {
                    piece.text = in_window_words(to_qt(piece.text)).toStdString();
                }
            }
        }
        return details;
    }

    Details details_of_selection() const {
        const std::optional<EdgeContents>& edge = session_.edge();
        if (!edge) {
            const ElementId id = session_.selection();
            return id == kNone ? summary() : details_of(*subject_, id, Contents::Shown);
        }
        return edge->connections.empty() ? details_of_dependency(*subject_, {edge->from, edge->to})
                                         : details_of_edge(*subject_, edge->connections);
    }

    /// The card gives the sums over its repeats, and the details are of one.
    std::string repeats_note() const {
        const Diagram& diagram = *session_.diagram();
        const ElementId id = session_.selection();
        if (id == kNone || diagram.box_of[id] == kNone || diagram.boxes[diagram.box_of[id]].element != id) {
            return "";
        }
        std::size_t repeats = 1;
        for (std::uint32_t box = diagram.box_of[id]; box != kNone; box = diagram.boxes[box].parent) {
            repeats *= std::max<std::size_t>(diagram.boxes[box].repeats.size(), 1);
        }
        if (repeats == 1) {
            return "";
        }
        const Marks& sums = diagram.boxes[diagram.box_of[id]].marks;
        const std::string together =
            sums.is_timed ? " Together they take " + time_text(*diagram.subject, sums) + "." : "";
        return "This is the first of " + std::to_string(repeats) + " repeats." + together;
    }

    /// Of many, only one that is the selection's own, as the observations of a variable are.
    std::span<const StoredWeight> shown_weights() const {
        if (session_.selection() == kNone) {
            return {};
        }
        if (weights_.size() <= kMostWeightsShown) {
            return weights_;
        }
        return std::span(weights_).first(weights_.front().element == session_.selection() ? 1 : 0);
    }

    void fill() {
        if (!session_.diagram()) {
            return;
        }
        subject_ = session_.diagram()->subject;
        details_ = details_of_selection();
        weights_ =
            session_.edge() ? std::vector<StoredWeight>() : weights_in(subject_->hierarchy(), session_.selection());
        write();
        summarise_next();
    }

    void summarise_next() {
        const auto is_unread = [this](const StoredWeight& weight) {
            return has_numbers(*weight.array) && !summaries_.contains(weight.array);
        };
        const std::span<const StoredWeight> shown = shown_weights();
        const auto next = std::ranges::find_if(shown, is_unread);
        if (next == shown.end()) {
            reading_.cancel();
            return;
        }
        reading_.start({}, [this, owner = subject_, array = next->array](const Progress& progress) -> Task::Finish {
            return [this, array, summary = summarise_array(widened(*array), progress)] {
                summaries_[array] = summary;
                write_again();
                summarise_next();
            };
        });
    }

    QString histogram_html(const ArraySummary& summary, std::size_t index) {
        constexpr int kWidestHistogram = 320;
        const int room = width() - verticalScrollBar()->sizeHint().width() - 2 * kPageMargin - 4;
        const QImage image = histogram_image(summary, font(), std::clamp(room, 64, kWidestHistogram),
                                             devicePixelRatioF(), session_.theme());
        const QString address = "histogram:" + QString::number(index);
        document()->addResource(QTextDocument::ImageResource, QUrl(address), image);
        const QSize size = image.deviceIndependentSize().toSize();
        return QString("<div><img src='%1' width='%2' height='%3'></div>")
            .arg(address)
            .arg(size.width())
            .arg(size.height());
    }

    static std::string name_of(const StoredWeight& weight) {
        return weight.name.empty() ? "constant" : printable(shorten(weight.name, 200));
    }

    QString weight_html(std::size_t index) {
        const StoredWeight& weight = weights_[index];
        const Theme& theme = session_.theme();
        QString html;
        if (weight.element != session_.selection() || weights_.size() > 1) {
            const DetailText name{.text = name_of(weight), .element = weight.element};
            html +=
                section_html({.rows = {{{name, {.text = to_string(weight.array->type()), .is_type = true}}}}}, theme);
        }
        DetailSection figures;
        if (const auto found = summaries_.find(weight.array); found != summaries_.end()) {
            html += found->second.histogram.size() > 1 ? histogram_html(found->second, index) : "";
            figures.rows = summary_rows(found->second);
        } else {
            const bool is_readable = has_numbers(*weight.array);
            figures.rows.push_back(
                {{{is_readable ? "Reading…" : "opscope has no figures for this element type.", Tone::Faint}}});
        }
        DetailRow& links = figures.rows.emplace_back();
        if (has_numbers(*weight.array)) {
            links.name = {{.text = "Elements…", .url = "show:" + std::to_string(index)}, {"·", Tone::Faint}};
        }
        links.name.push_back({.text = "Save…", .url = "save:" + std::to_string(index)});
        return html + section_html(figures, theme);
    }

    QString weights_html() {
        if (weights_.empty()) {
            return {};
        }
        DetailSection all{.heading = "Stored values"};
        if (weights_.size() > 1 || shown_weights().empty()) {
            all.rows.push_back({{{.text = "Save " + plural(std::ssize(weights_), "array") + "…", .url = "save:all"}}});
        }
        QString html = section_html(all, session_.theme());
        for (std::size_t index = 0; index < shown_weights().size(); ++index) {
            html += weight_html(index);
        }
        return html;
    }

    /// The weights come last in the summary, after the results of an op, and otherwise after the first facts.
    void write() {
        const std::vector<DetailSection>& sections = details_.sections;
        const auto results = std::ranges::find(sections, "Results", &DetailSection::heading);
        auto split = results != sections.end() ? results + 1 : sections.begin() + (sections.empty() ? 0 : 1);
        if (session_.selection() == kNone) {
            split = sections.end();
        }
        QString html = heading_html(details_, session_.theme());
        const auto add = [&](const DetailSection& section) { html += section_html(section, session_.theme()); };
        repeats_note_ = repeats_note();
        if (!repeats_note_.empty()) {
            add({.rows = {{{{repeats_note_, Tone::Faint}}}}});
        }
        std::for_each(sections.begin(), split, add);
        html += weights_html();
        std::for_each(split, sections.end(), add);
        setHtml(html);
    }

    void write_again() {
        if (subject_) {
            const int place = verticalScrollBar()->value();
            write();
            verticalScrollBar()->setValue(place);
        }
    }

    void follow(const QUrl& link) {
        if (link.isRelative()) {
            session_.go_to(link.toString().toUInt());
        } else if (link.scheme() == "https") {
            QDesktopServices::openUrl(link);
        } else if (link.scheme() == "show") {
            const StoredWeight& weight = weights_.at(link.path().toUInt());
            show_elements(window(), to_qt(name_of(weight)), *weight.array);
        } else if (link.path() == "all") {
            save_(weights_);
        } else {
            save_({weights_.at(link.path().toUInt())});
        }
    }

    Session& session_;
    SaveWeights save_;
    std::shared_ptr<const Subject> subject_;  ///< keeps the weights alive
    Details details_;
    std::string repeats_note_;
    std::vector<StoredWeight> weights_;
    std::map<const Array*, ArraySummary> summaries_;
    Task reading_;
};

}  // namespace

QWidget* make_inspector_panel(Session& session, SaveWeights save) {
    return new Inspector(session, std::move(save));
}

}  // namespace opscope
