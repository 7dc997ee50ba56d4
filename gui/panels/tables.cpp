#include <QHeaderView>
#include <memory>

#include <fmt/core.h>

#include "analysis/rates.h"
#include "base/text.h"
#include "diagram/place.h"
#include "gui/panels/element_table.h"
#include "gui/panels/panels.h"

namespace opscope {
namespace {

using Column = ElementTable::Column;

/// The rates of the nodes of a subject. Counts the costs once for each profile.
class RateTable {
public:
    Rates of(const Subject& subject, ElementId id) {
        if (profile_ != subject.overlay().profile) {
            profile_ = subject.overlay().profile;
            costs_ = std::make_unique<const Costs>(subject.model(), *profile_);
        }
        return rates_of(*costs_, *subject.marks(id).profile);
    }

private:
    std::shared_ptr<const Profile> profile_;
    std::unique_ptr<const Costs> costs_;
};

Column rate_column(const QString& title, const std::shared_ptr<RateTable>& rates, std::optional<double> Rates::*rate) {
    const auto number = [=](const Subject& subject, ElementId id) {
        return (rates->of(subject, id).*rate).value_or(0);
    };
    const auto text = [=](const Subject& subject, ElementId id) {
        return number(subject, id) > 0 ? short_count(number(subject, id)) : "";
    };
    return {title, text, number};
}

std::string name_of_node(const Subject& subject, ElementId id) {
    // The name of an ONNX node often holds its layer; PyTorch's only count.
    const Node* node = subject.hierarchy().node_of(id);
    const std::string name = node != nullptr ? printable(node->name) : "";
    const std::string layer = contains(name, "/") ? "" : layer_path(subject.hierarchy(), id);
    return layer.empty() || name.empty() ? layer + name : layer + "/" + name;
}

std::vector<Column> profile_columns() {
    const auto rates = std::make_shared<RateTable>();
    const auto seconds = [](const Subject& subject, ElementId id) { return subject.marks(id).seconds; };
    return {
        ElementTable::label_column(),
        ElementTable::id_column(),
        {QObject::tr("Time"), [](const Subject& s, ElementId id) { return format_seconds(s.marks(id).seconds); },
         seconds},
        {QObject::tr("Share"),
         [](const Subject& s, ElementId id) { return fmt::format("{:.1f}%", s.percent_of_time(id)); }, seconds},
        {QObject::tr("Name"), name_of_node},
        rate_column(QObject::tr("FLOP/s"), rates, &Rates::flops),
        rate_column(QObject::tr("Bytes/s"), rates, &Rates::bytes_per_second),
        {QObject::tr("Calls"), [](const Subject& s, ElementId id) { return format_count(s.marks(id).profile->calls); },
         [](const Subject& s, ElementId id) { return s.marks(id).profile->calls; }},
        {QObject::tr("Results"),
         [](const Subject& s, ElementId id) { return s.marks(id).bytes > 0 ? format_bytes(s.marks(id).bytes) : ""; },
         [](const Subject& s, ElementId id) { return s.marks(id).bytes; }},
        {QObject::tr("Device"),
         [](const Subject& s, ElementId id) {
             return printable(s.marks(id).profile->device) + (s.marks(id).profile->fallback ? " (fallback)" : "");
         }},
        {QObject::tr("Source"),
         [](const Subject& s, ElementId id) {
             const Frame* frame = s.hierarchy().source_of(id);
             return frame != nullptr ? file_and_line(*frame) : "";
         }},
    };
}

/// Keeps the list filled with the elements whose marks pass the test.
void fill_on_change(Session& session, ElementList* list, bool (*belongs)(const Marks&)) {
    QObject::connect(&session, &Session::subject_changed, list, [&session, list, belongs] {
        std::vector<ElementId> rows;
        for (ElementId id = 0; id < session.subject().hierarchy().elements.size(); ++id) {
            if (belongs(session.subject().marks(id))) {
                rows.push_back(id);
            }
        }
        list->table().set_rows(session.diagram()->subject, std::move(rows));
        if (list->isSortingEnabled()) {
            list->table().sort(list->header()->sortIndicatorSection(), list->header()->sortIndicatorOrder());
        }
    });
}

}  // namespace

QWidget* make_node_times(Session& session) {
    auto* list = new ElementList(session, profile_columns());
    list->setObjectName("profile");
    list->set_placeholder(QObject::tr("Run the graph, or open a profile, to see where the time goes."));
    list->setSortingEnabled(true);
    list->sortByColumn(2, Qt::DescendingOrder);
    fill_on_change(session, list, [](const Marks& marks) { return marks.profile != nullptr; });
    return list;
}

QWidget* make_changes_panel(Session& session) {
    const auto kind = [](const Subject& s, ElementId id) {
        return std::string(change_kind_name(s.marks(id).change->kind));
    };
    const auto summary = [](const Subject& s, ElementId id) { return s.marks(id).change->summary; };
    auto* list = new ElementList(session, {ElementTable::label_column(),
                                           ElementTable::id_column(),
                                           {QObject::tr("Change"), kind},
                                           {QObject::tr("What differs"), summary},
                                           {QObject::tr("Name"), name_of_node}});
    list->setObjectName("changes");
    list->set_placeholder(QObject::tr("No changes."));
    fill_on_change(session, list, [](const Marks& marks) { return marks.change != nullptr; });
    return list;
}

}  // namespace opscope
