// The text of each box in the style of cards.

#include <algorithm>

#include "analysis/outline/numbered_names.h"
#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/contents.h"
#include "diagram/label_text.h"
#include "diagram/op_cards.h"
#include "diagram/steps.h"

namespace opscope {
namespace {

class CardWriter {
public:
    explicit CardWriter(Diagram& diagram)
        : diagram_(diagram),
          subject_(*diagram.subject),
          hierarchy_(diagram.hierarchy()),
          types_(hierarchy_.model()),
          merged_(diagram.stand_in.size(), diagram.stand_in.size(),
                  [&](ElementId id) { return diagram.stand_in[id] == id ? kNone : diagram.stand_in[id]; }) {}

    void run() {
        for (Box& box : diagram_.boxes) {
            if (box.is_element()) {
                write(box);
            }
        }
        if (std::ranges::any_of(diagram_.boxes, [](const Box& box) { return box.tally.starts_with('+'); })) {
            diagram_.key += "+N counts the helper nodes in a card, such as shape arithmetic. ";
        }
        if (std::ranges::any_of(diagram_.boxes, [](const Box& box) { return !box.repeats.empty(); })) {
            diagram_.key += "Figures in a block marked ×N are of all its repeats together.";
        }
    }

private:
    void write(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        if (element.variable != kNone) {
            write_variable_card(diagram_, box);
            add_changes(subject_, merged_, box);
            return;
        }
        if (element.group == GroupKind::Plate) {
            add_line(box, element.title);
            box.can_fold = false;
            return;
        }
        if (element.kind == ElementKind::Op) {
            write_op(box);
        } else if (element.is_group) {
            write_group_card(diagram_, types_, box);
            add_variety(box);
        } else {
            const bool is_numbers =
                element.kind == ElementKind::Constant && hierarchy_.value_of(box.element)->name.empty();
            add_line(box, is_numbers ? round_numbers(element.title) : element.title, kLabelFont);
            add_line(box, types_.text(hierarchy_.value_of(box.element)->type));
        }
        if (box.lines.empty()) {
            box.lines.push_back({"?", kLabelFont});
        }
        add_figures(diagram_, box);
        add_changes(subject_, merged_, box);
    }

    void write_op(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        std::vector<ElementId> twins;
        std::int64_t helpers = 0;
        for (const ElementId id : merged_[box.element]) {
            const Element& other = hierarchy_.elements[id];
            if (other.kind == ElementKind::Op && other.host == kNone) {
                twins.push_back(id);
            }
            helpers += other.kind == ElementKind::Op && other.host == box.element ? 1 : 0;
        }
        OpCard card = op_card(diagram_, types_, box.element, twins);
        const std::string times = box.repeats.empty() ? "" : " ×" + format_count(std::ssize(box.repeats));
        const bool names_its_op = card.details.empty() && to_lower(name_stem(element.title)) == to_lower(card.title);
        if (element.title.empty() || names_its_op) {
            add_line(box, card.title + times, element.is_group || !times.empty() ? kTitleFont : kLabelFont);
        } else {
            add_line(box, box.repeats.empty() ? element.title : repeats_title(hierarchy_, box.repeats), kTitleFont);
            card.details.insert(card.details.begin(), card.title);
        }
        box.tally = helpers > 0 ? "+" + format_count(helpers) : "";
        add_items(box, card.details, "  ");
        if (box.shape == Shape::Folded) {
            add_line(box, ops_text(hierarchy_, main_ops(hierarchy_, box.element)));
        }
        add_variety(box);
        if (diagram_.view.shows_ids) {
            const std::string name = name_in_scope(*hierarchy_.node_of(box.element));
            add_line(box, "#" + path_text(hierarchy_.path_of(box.element)) + " " + printable(name));
        }
    }

    void add_variety(Box& box) const {
        const ElementId series = box.repeats.empty() ? box.element : hierarchy_.elements[box.element].parent;
        if (hierarchy_.elements[series].sizes_vary) {
            add_line(box, "sizes vary; those of the first are shown");
        }
    }

    Diagram& diagram_;
    const Subject& subject_;
    const Hierarchy& hierarchy_;
    ShortTypes types_;
    Buckets merged_;  ///< by element: the others that it stands in for
};

}  // namespace

void diagram_steps::write_cards(Diagram& diagram) {
    CardWriter(diagram).run();
}

}  // namespace opscope
