#include <QLabel>

#include "base/text.h"
#include "diagram/contents.h"
#include "diagram/place.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// The way from the model down to the selection. Each step is a link.
class Breadcrumb : public QLabel {
public:
    explicit Breadcrumb(Session& session) : session_(session) {
        setObjectName("breadcrumb");
        setTextFormat(Qt::RichText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setToolTip(tr("Where the selection lies. Click a layer to go to it, or the file for the overview."));
        connect(&session, &Session::selection_changed, this, &Breadcrumb::fill);
        connect(&session, &Session::diagram_changed, this, &Breadcrumb::fill);
        connect(this, &QLabel::linkActivated, this, [this](const QString& link) {
            if (link.toUInt() == kNone) {
                session_.show_overview();
            } else {
                session_.go_to(link.toUInt());
            }
        });
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fill(); }

private:
    struct Crumb {
        QString text;
        ElementId element = kNone;
    };

    static constexpr std::size_t kLongestCrumb = 40;

    /// A frame that stands for several repeats goes by the title that it is drawn with.
    std::string drawn_name(ElementId id, const std::string& own_name) const {
        const Diagram& diagram = *session_.diagram();
        const std::uint32_t box = diagram.box_of[id];
        if (box == kNone || diagram.boxes[box].element != id || diagram.boxes[box].repeats.empty()) {
            return own_name;
        }
        return repeats_title(diagram.hierarchy(), diagram.boxes[box].repeats);
    }

    std::vector<Crumb> crumbs() const {
        const Hierarchy& hierarchy = session_.subject().hierarchy();
        const std::string& file = hierarchy.model().file;
        std::vector<Crumb> way;
        const auto add = [&](const std::string& text, ElementId id) {
            way.push_back({to_qt(shorten(text, kLongestCrumb)), id});
        };
        add(printable(file.substr(file.rfind('/') + 1)), kNone);
        const ElementId last = session_.edge() ? session_.edge()->to : session_.selection();
        if (last == kNone) {
            return way;
        }
        for (const ElementId group : named_groups_around(hierarchy, last)) {
            add(drawn_name(group, place_name(hierarchy, group)), group);
        }
        add(drawn_name(last, titled_label(hierarchy, last)), last);
        return way;
    }

    void fill() {
        if (!session_.diagram()) {
            return;
        }
        const QString separator = "  ›  ";
        std::vector<Crumb> way = crumbs();
        const auto needed_width = [&] {
            int sum = 0;
            for (const Crumb& crumb : way) {
                sum += fontMetrics().horizontalAdvance(crumb.text + separator);
            }
            return sum;
        };
        // The outer layers give way first. The innermost of those that did stays, as "…".
        while (way.size() > 2 && needed_width() > contentsRect().width() && (way.size() > 3 || way[1].text != "…")) {
            if (way[1].text == "…") {
                way.erase(way.begin() + 1);
            }
            way[1].text = "…";
        }
        QStringList links;
        for (const Crumb& crumb : way) {
            const Color color = &crumb == &way.back() ? session_.theme().ink : session_.theme().accent;
            links << QString("<a style='text-decoration:none;color:%1' href='%2'>%3</a>")
                         .arg(to_qt(color.hex()), QString::number(crumb.element), crumb.text.toHtmlEscaped());
        }
        setText("<span style='white-space:pre'>" + links.join(separator) + "</span>");
    }

    Session& session_;
};

}  // namespace

QWidget* make_breadcrumb(Session& session) {
    return new Breadcrumb(session);
}

}  // namespace opscope
