#include <QComboBox>
#include <QHBoxLayout>
#include <QScrollArea>
#include <QStackedWidget>
#include <QStandardItemModel>
#include <QToolButton>
#include <algorithm>
#include <array>

#include "gui/panels/flame_graph.h"
#include "gui/panels/panels.h"
#include "gui/panels/time_table.h"

namespace opscope {
namespace {

constexpr std::array kGroupings{Grouping::Scope, Grouping::Op, Grouping::Line};

/// The time of a call by scope, op or line, as a flame graph or a table; or a list of all nodes.
class ProfilePanel : public QStackedWidget {
public:
    explicit ProfilePanel(Session& session)
        : session_(session),
          grouping_(new QComboBox),
          as_flames_(form_button(tr("Flame graph"))),
          as_table_(form_button(tr("Table"))),
          flames_(new FlameGraph(session)),
          flame_page_(new QScrollArea),
          table_(new TimeTable(session)),
          nodes_(make_node_times(session)) {
        grouping_->setObjectName("grouping");
        grouping_->setAccessibleName(tr("Group the times"));
        grouping_->addItems({tr("By scope"), tr("By op"), tr("By source line"), tr("By node")});
        as_flames_->setChecked(true);
        flame_page_->setWidget(flames_);
        flame_page_->setWidgetResizable(true);
        flame_page_->setFrameShape(QFrame::NoFrame);
        addWidget(flame_page_);
        addWidget(table_);
        addWidget(nodes_);
        connect(grouping_, &QComboBox::currentIndexChanged, this, &ProfilePanel::show_choice);
        connect(grouping_, &QComboBox::activated, this, [this](int row) { wanted_grouping_ = row; });
        connect(as_flames_, &QToolButton::toggled, this, &ProfilePanel::show_choice);
        connect(&session, &Session::subject_changed, this, &ProfilePanel::group_times);
    }

    /// Call it once.
    QWidget* make_controls() {
        auto* controls = new QWidget;
        auto* row = new QHBoxLayout(controls);
        row->setContentsMargins(0, 0, 0, 0);
        row->addWidget(grouping_);
        row->addWidget(as_flames_);
        row->addWidget(as_table_);
        return controls;
    }

private:
    using Trees = std::array<std::shared_ptr<const TimeTree>, kGroupings.size()>;

    static QToolButton* form_button(const QString& text) {
        auto* button = new QToolButton;
        button->setObjectName(text);
        button->setText(text);
        button->setCheckable(true);
        button->setAutoExclusive(true);
        button->setAutoRaise(true);
        return button;
    }

    void group_times() {
        // The old rows name elements that may be gone.
        trees_ = {};
        show_choice();
        if (!session_.subject().overlay().profile) {
            work_.cancel();
            return;
        }
        work_.start({}, [this, subject = session_.diagram()->subject](const Progress&) -> Task::Finish {
            const ProfileView view(subject->model(), *subject->overlay().profile, 0);
            Trees trees;
            std::ranges::transform(kGroupings, trees.begin(), [&](Grouping grouping) {
                return std::make_shared<const TimeTree>(time_tree(view, subject->hierarchy(), grouping));
            });
            const bool has_lines =
                std::ranges::any_of(view.lines.of_node, [](const Frame* line) { return line != nullptr; });
            const bool has_scopes = view.outline.parts().size() > 1;
            return [=, this] {
                trees_ = trees;
                grouping_->setCurrentIndex(wanted_grouping_);
                offer(Grouping::Scope, has_scopes);
                offer(Grouping::Line, has_lines);
                show_choice();
            };
        });
    }

    /// Every graph has ops, so that grouping stands in for one that would say nothing.
    void offer(Grouping grouping, bool is_telling) {
        const auto row = static_cast<int>(grouping);
        qobject_cast<QStandardItemModel*>(grouping_->model())->item(row)->setEnabled(is_telling);
        if (!is_telling && grouping_->currentIndex() == row) {
            grouping_->setCurrentIndex(static_cast<int>(Grouping::Op));
        }
    }

    void show_choice() {
        const auto choice = static_cast<std::size_t>(grouping_->currentIndex());
        const bool is_grouped = choice < kGroupings.size();
        as_flames_->setEnabled(is_grouped);
        as_table_->setEnabled(is_grouped);
        const std::shared_ptr<const TimeTree> tree = is_grouped ? trees_.at(choice) : nullptr;
        flames_->set_tree(tree);
        table_->set_tree(tree, is_grouped && kGroupings.at(choice) == Grouping::Scope);
        if (!tree && (!is_grouped || !session_.diagram() || !session_.subject().overlay().profile)) {
            setCurrentWidget(nodes_);
        } else if (as_flames_->isChecked()) {
            setCurrentWidget(flame_page_);
        } else {
            setCurrentWidget(table_);
        }
    }

    Session& session_;
    QComboBox* grouping_;
    QToolButton* as_flames_;
    QToolButton* as_table_;
    FlameGraph* flames_;
    QScrollArea* flame_page_;
    TimeTable* table_;
    QWidget* nodes_;
    int wanted_grouping_ = 0;  ///< the reader's own choice, which some graphs cannot give
    Trees trees_;
    Task work_;
};

}  // namespace

PanelWithControls make_profile_panel(Session& session) {
    auto* panel = new ProfilePanel(session);
    return {panel, panel->make_controls()};
}

}  // namespace opscope
