#include "gui/start_page.h"

#include <QDir>
#include <QGridLayout>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QStyledItemDelegate>

namespace opscope {
namespace {

/// An example says what it shows in the comment that it starts with.
QString first_comment(const QString& path) {
    QFile file(path);
    const QString line = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine()) : QString();
    return line.startsWith('#') ? line.mid(1).trimmed() : QString();
}

constexpr int kPathRole = Qt::UserRole;
constexpr int kDetailRole = Qt::UserRole + 1;

/// A file's name as a link, and one faint line below it.
class EntryDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, 2 * option.fontMetrics.height() + 2 * kPadding + 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const bool is_file = index.data(kPathRole).isValid();
        if (is_file && option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        painter->fillRect(option.rect.x(), option.rect.y(), option.rect.width(), 1, option.palette.midlight());
        const QRect room = option.rect.adjusted(4, kPadding, -4, -kPadding);
        const auto write = [&](int role, Qt::Alignment where, QPalette::ColorRole color) {
            painter->setPen(option.palette.color(color));
            painter->drawText(
                room, where, option.fontMetrics.elidedText(index.data(role).toString(), Qt::ElideMiddle, room.width()));
        };
        write(Qt::DisplayRole, Qt::AlignTop, is_file ? QPalette::Link : QPalette::PlaceholderText);
        write(kDetailRole, Qt::AlignBottom, QPalette::PlaceholderText);
    }

private:
    static constexpr int kPadding = 8;
};

void add_entry(QListWidget& list, const QString& path, const QString& detail) {
    auto* item = new QListWidgetItem(QFileInfo(path).fileName(), &list);
    item->setData(kPathRole, path);
    item->setData(kDetailRole, detail);
}

}  // namespace

StartPage::StartPage(QWidget* parent) : QWidget(parent), recent_(make_list("recent")) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    auto* icon = new QLabel;
    icon->setPixmap(QIcon(":/opscope.png").pixmap(72));
    auto* title =
        new QLabel(tr("<div style='font-size:26px;font-weight:bold'>opscope</div>"
                      "<div>Check, draw, profile and compare tensor computation graphs.</div>"));
    auto* open = new QPushButton(tr("Open a graph…"));
    open->setMinimumSize(150, 34);
    connect(open, &QPushButton::clicked, this, &StartPage::browse_requested);
    auto* hint =
        new QLabel(tr("or drop one here: a pickle, an ONNX model, a .pt2 archive, a YAML graph or a text dump"));
    hint->setForegroundRole(QPalette::PlaceholderText);
    QListWidget* example_list = make_list("examples");
    for (const QString& path : examples()) {
        add_entry(*example_list, path, first_comment(path));
    }

    auto* card = new QWidget;
    card->setMaximumSize(920, 600);
    auto* grid = new QGridLayout(card);
    grid->setHorizontalSpacing(24);
    int row = 0;
    for (const auto& [first, second] :
         {std::pair<QWidget*, QWidget*>(icon, title), std::pair<QWidget*, QWidget*>(open, hint)}) {
        auto* line = new QHBoxLayout;
        line->setContentsMargins(0, 0, 0, 18);
        line->setSpacing(14);
        line->addWidget(first);
        line->addWidget(second, 1);
        grid->addLayout(line, row, 0, 1, 2);
        ++row;
    }
    grid->addWidget(new QLabel(tr("<b>Examples</b>")), row, 0);
    grid->addWidget(new QLabel(tr("<b>Recent files</b>")), row, 1);
    grid->addWidget(example_list, row + 1, 0);
    grid->addWidget(recent_, row + 1, 1);
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);
    (new QHBoxLayout(this))->addWidget(card);
}

QListWidget* StartPage::make_list(const QString& name) {
    auto* list = new QListWidget;
    list->setObjectName(name);
    list->setFrameShape(QFrame::NoFrame);
    list->setItemDelegate(new EntryDelegate(list));
    list->viewport()->setAttribute(Qt::WA_Hover);
    list->setCursor(Qt::PointingHandCursor);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(list, signal, this,
                [this](QListWidgetItem* item) { emit file_chosen(item->data(kPathRole).toString()); });
    }
    return list;
}

QStringList StartPage::examples() {
    QStringList paths;
    for (const QFileInfo& file : QDir(":/examples").entryInfoList({"*.yaml"}, QDir::Files, QDir::Name)) {
        paths << file.filePath();
    }
    return paths;
}

void StartPage::set_recent_files(const QStringList& paths) {
    recent_->clear();
    for (const QString& path : paths) {
        add_entry(*recent_, path, QFileInfo(path).path());
    }
    if (paths.empty()) {
        (new QListWidgetItem(tr("None yet"), recent_))->setFlags(Qt::NoItemFlags);
    }
}

}  // namespace opscope
