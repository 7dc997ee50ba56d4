#include <algorithm>
#include <numeric>

#include "diagram/steps.h"

namespace opscope::diagram_steps {
namespace {

class StandIns {
public:
    explicit StandIns(Diagram& diagram)
        : subject_(*diagram.subject),
          hierarchy_(diagram.hierarchy()),
          is_apart_(diagram.view.is_apart),
          stand_in_(diagram.stand_in),
          pattern_(hierarchy_.elements.size()) {}

    void run() {
        for (ElementId id = 0; id < stand_in_.size(); ++id) {
            const ElementId host = hierarchy_.elements[id].host;
            pattern_[host == kNone ? id : host] += subject_.marks(id).pattern;
        }
        for (ElementId id = 0; id < stand_in_.size(); ++id) {
            if (stand_in_[id] != id) {
                follow_twin(id);
            } else if (hierarchy_.elements[id].group == GroupKind::Series) {
                merge_repeats(id);
            }
        }
        for (ElementId id = 0; id < stand_in_.size(); ++id) {
            const ElementId host = hierarchy_.elements[id].host;
            if (host != kNone && (!is_apart_[id] || stand_in_[host] != host)) {
                stand_in_[id] = stand_in_[host];
            }
        }
    }

private:
    /// A repeat with other findings or changes than the one before it is drawn by itself.
    void merge_repeats(ElementId series) {
        ElementId first = kNone;
        for (const ElementId member : hierarchy_.members(series)) {
            if (first == kNone || is_apart_[first] || is_apart_[member] || pattern_[member] != pattern_[first]) {
                first = member;
            }
            stand_in_[member] = first;
        }
    }

    /// Twins are built alike, except that inner graphs may be handed different things.
    void follow_twin(ElementId id) {
        const std::span<const ElementId> own = hierarchy_.members(id);
        const std::span<const ElementId> twins = hierarchy_.members(stand_in_[id]);
        for (std::size_t at = 0; at < own.size(); ++at) {
            stand_in_[own[at]] = twins.empty() ? stand_in_[id] : stand_in_[twins[std::min(at, twins.size() - 1)]];
        }
    }

    const Subject& subject_;
    const Hierarchy& hierarchy_;
    const std::vector<bool>& is_apart_;
    std::vector<ElementId>& stand_in_;
    std::vector<std::uint64_t> pattern_;  ///< by element, with that of its helpers
};

}  // namespace

void find_stand_ins(Diagram& diagram) {
    diagram.stand_in.resize(diagram.hierarchy().elements.size());
    std::iota(diagram.stand_in.begin(), diagram.stand_in.end(), 0);
    if (diagram.has_cards()) {
        StandIns(diagram).run();
    }
}

}  // namespace opscope::diagram_steps
