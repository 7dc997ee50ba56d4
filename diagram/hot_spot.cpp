#include "diagram/hot_spot.h"

#include <algorithm>

#include "diagram/diagram.h"

namespace opscope {
namespace {

/// Opens every group whose inside has times of its own, except for variables.
View down_to_the_times(const Subject& subject) {
    const Hierarchy& hierarchy = subject.hierarchy();
    View view;
    view.is_open.resize(hierarchy.elements.size());
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const ElementId parent = hierarchy.elements[id].parent;
        if (parent != kNone && subject.marks(id).is_timed && hierarchy.elements[parent].variable == kNone) {
            view.is_open[parent] = true;
        }
    }
    return view;
}

}  // namespace

ElementId hot_spot(const std::shared_ptr<const Subject>& subject) {
    const Diagram diagram = choose_boxes(subject, down_to_the_times(*subject));
    const auto seconds_of = [](const Box& box) {
        return box.is_element() && box.shape != Shape::Cluster ? box.marks.seconds : 0;
    };
    const auto hottest = std::ranges::max_element(diagram.boxes, {}, seconds_of);
    if (hottest == diagram.boxes.end() || seconds_of(*hottest) <= 0) {
        return kNone;
    }
    // The first repeat stands for all, unless another one, or a helper, takes nearly all of their time.
    constexpr double kNearlyAll = 0.75;
    for (ElementId id = 0; id < diagram.stand_in.size(); ++id) {
        if (diagram.stand_in[id] == hottest->element &&
            subject->marks(id).seconds > kNearlyAll * hottest->marks.seconds) {
            return id;
        }
    }
    return hottest->element;
}

}  // namespace opscope
