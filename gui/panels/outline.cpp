#include <QLabel>
#include <QLineEdit>
#include <QStackedWidget>
#include <QVBoxLayout>
#include <algorithm>

#include "base/text.h"
#include "diagram/place.h"
#include "diagram/search.h"
#include "gui/panels/panels.h"
#include "gui/panels/search_results.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// An index's internal id is that of its element.
class OutlineModel : public QAbstractItemModel {
public:
    OutlineModel(const Session& session, QObject* parent) : QAbstractItemModel(parent), session_(session) {}

    void set_subject(std::shared_ptr<const Subject> subject) {
        beginResetModel();
        subject_ = std::move(subject);
        parents_.clear();
        for (const Element& element : hierarchy().elements) {
            const bool is_in_list = element.parent != kNone && !is_listed(element.parent);
            parents_.push_back(is_in_list ? parents_[element.parent] : element.parent);
        }
        for (ElementId id = 0; id < parents_.size(); ++id) {
            parents_[id] = hierarchy().elements[id].host != kNone ? hierarchy().elements[id].host : parents_[id];
        }
        children_ = Buckets(parents_.size() + 1, parents_.size(),
                            [&](ElementId id) { return is_listed(id) ? parents_[id] + 1 : kNone; });
        endResetModel();
    }

    static ElementId element(const QModelIndex& index) {
        return index.isValid() ? static_cast<ElementId>(index.internalId()) : kNone;
    }

    QModelIndex index_of(ElementId id) const {
        id = id == kNone || is_listed(id) ? id : parents_[id];
        if (id == kNone) {
            return {};
        }
        const auto siblings = children_of(parents_[id]);
        return createIndex(static_cast<int>(std::ranges::lower_bound(siblings, id) - siblings.begin()), 0, id);
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, children_of(element(parent))[row])
                                             : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& child) const override {
        return child.isValid() ? index_of(parents_[element(child)]) : QModelIndex();
    }
    int rowCount(const QModelIndex& parent) const override {
        return subject_ ? static_cast<int>(children_of(element(parent)).size()) : 0;
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (index.isValid() && role == Qt::DisplayRole) {
            return to_qt(titled_label(hierarchy(), element(index)));
        }
        return index.isValid() && role == Qt::DecorationRole ? QVariant(icon(element(index))) : QVariant();
    }

private:
    const Hierarchy& hierarchy() const { return subject_->hierarchy(); }
    std::span<const ElementId> children_of(ElementId id) const { return children_[id + 1]; }
    /// A list has room for all the children of a group, so it needs no stretches.
    bool is_listed(ElementId id) const { return hierarchy().elements[id].group != GroupKind::Stretch; }

    Paint paint_of(ElementId id) const {
        const Theme& theme = session_.theme();
        if (const ModelVariable* variable = hierarchy().variable_of(id)) {
            return theme.of(variable->role);
        }
        if (hierarchy().node_of(id) != nullptr) {
            return theme.of(hierarchy().definition_of(id).kind);
        }
        return theme.of(hierarchy().elements[id].kind);
    }

    QPixmap icon(ElementId id) const {
        const Node* node = hierarchy().node_of(id);
        const Paint paint = paint_of(id);
        QPixmap pixmap(32, 32);
        pixmap.setDevicePixelRatio(2);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        QtCanvas(painter).rectangle({2, 3.5, 12, 9}, node != nullptr && !hierarchy().elements[id].is_group ? 4.5 : 1,
                                    paint.fill, {paint.stroke});
        return pixmap;
    }

    const Session& session_;
    std::shared_ptr<const Subject> subject_;
    std::vector<ElementId> parents_;  ///< by element; a helper lies under the op that it serves
    Buckets children_;
};

class OutlinePanel : public QWidget {
public:
    explicit OutlinePanel(Session& session)
        : session_(session),
          field_(new QLineEdit),
          count_(new QLabel),
          pages_(new QStackedWidget),
          tree_(new QTreeView),
          model_(new OutlineModel(session, this)),
          results_(make_search_results(session)) {
        field_->setObjectName("search");
        field_->setPlaceholderText(tr("Find a name, layer, op or type"));
        field_->setClearButtonEnabled(true);
        tree_->setObjectName("outline");
        tree_->setModel(model_);
        tree_->setHeaderHidden(true);
        tree_->setUniformRowHeights(true);
        tree_->setIndentation(14);
        tree_->setFrameShape(QFrame::NoFrame);
        count_->setObjectName("match count");
        count_->setForegroundRole(QPalette::PlaceholderText);
        count_->setContentsMargins(10, 3, 0, 3);
        count_->hide();
        pages_->addWidget(tree_);
        pages_->addWidget(results_);
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(0, 0, 0, 0);
        column->setSpacing(0);
        column->addWidget(field_);
        column->addWidget(count_);
        column->addWidget(pages_);

        connect(field_, &QLineEdit::textChanged, this, &OutlinePanel::start_search);
        connect(field_, &QLineEdit::returnPressed, this, &OutlinePanel::go_to_next_result);
        connect(&session, &Session::subject_changed, this, &OutlinePanel::take_subject);
        connect(&session, &Session::selection_changed, this, &OutlinePanel::follow_selection);
        connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                [this](const QItemSelection& chosen) {
                    if (!is_following_ && !chosen.empty()) {
                        session_.go_to(OutlineModel::element(chosen.indexes().first()));
                    }
                });
    }

private:
    void take_subject() {
        model_->set_subject(session_.diagram()->subject);
        unfold_as_drawn();
        follow_selection();
        // Other panels are about to open or close.
        QTimer::singleShot(0, this, [this] { tree_->scrollTo(tree_->currentIndex()); });
        results_->table().set_rows(nullptr, {});
        start_search();
    }

    /// Outer groups first, while the tree stays short. Of a series, only the first repeat is drawn open.
    void unfold_as_drawn() {
        constexpr int kMostRows = 36;
        const Diagram& diagram = *session_.diagram();
        int rows = model_->rowCount({});
        std::vector<QModelIndex> unfolded(1);
        for (std::size_t at = 0; at < unfolded.size() && rows < kMostRows; ++at) {
            for (int row = 0; row < model_->rowCount(unfolded[at]); ++row) {
                const QModelIndex child = model_->index(row, 0, unfolded[at]);
                const ElementId id = OutlineModel::element(child);
                const bool is_open =
                    diagram.view.is_open[id] || diagram.hierarchy().elements[id].group == GroupKind::Plate;
                if (is_open && diagram.stand_in[id] == id && rows + model_->rowCount(child) <= kMostRows) {
                    rows += model_->rowCount(child);
                    tree_->expand(child);
                    unfolded.push_back(child);
                }
            }
        }
    }

    void follow_selection() {
        is_following_ = true;
        tree_->setCurrentIndex(model_->index_of(session_.selection()));
        is_following_ = false;
    }

    void start_search() {
        const std::string query = field_->text().trimmed().toStdString();
        pages_->setCurrentIndex(query.empty() ? 0 : 1);
        wants_result_ = false;
        if (query.empty() || !session_.diagram()) {
            search_.cancel();
            count_->hide();
            return;
        }
        results_->set_placeholder({});
        search_.start({},
                      [this, query, subject = session_.diagram()->subject](const Progress& progress) -> Task::Finish {
                          return [this, subject, found = search(subject->hierarchy(), query, progress)] {
                              results_->table().set_rows(subject, found);
                              results_->set_placeholder(tr("Nothing matches."));
                              count_->setText(
                                  tr("%1 found · Enter goes to the next").arg(to_qt(format_count(std::ssize(found)))));
                              count_->setVisible(found.size() > 1);
                              if (std::exchange(wants_result_, false)) {
                                  go_to_next_result();
                              }
                          };
                      });
    }

    void go_to_next_result() {
        wants_result_ = search_.is_running();
        if (const int count = results_->table().rowCount(); !wants_result_ && count > 0 && results_->isVisible()) {
            const int next = (results_->currentIndex().row() + 1) % count;
            session_.go_to(results_->table().rows()[next]);
            results_->setCurrentIndex(results_->table().index(next, 0));
        }
    }

    Session& session_;
    QLineEdit* field_;
    QLabel* count_;
    QStackedWidget* pages_;
    QTreeView* tree_;
    OutlineModel* model_;
    ElementList* results_;
    bool is_following_ = false;
    bool wants_result_ = false;  ///< Enter came before the search had finished
    Task search_;
};

}  // namespace

QWidget* make_outline_panel(Session& session) {
    return new OutlinePanel(session);
}

}  // namespace opscope
