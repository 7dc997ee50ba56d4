#include "exec/compare/pairs.h"

#include <algorithm>

#include "graph/float_limits.h"

namespace opscope::exec {

ValuePairs::ValuePairs(const SketchedRun& first, const SketchedRun& second, std::size_t reference)
    : runs_{&first, &second}, reference_(reference), pairs_(first.flow().slots().size()) {}

double ValuePairs::error_between(const Sketch& first, const Sketch& second) const {
    return reference_ == 0 ? first.error_of(second) : second.error_of(first);
}

void ValuePairs::offer(ValuePair pair) {
    if (run(0)[pair.slots[0]] == nullptr || run(1)[pair.slots[1]] == nullptr) {
        return;
    }
    if (!pair.is_certain && sketch(pair, 0).is_real() != sketch(pair, 1).is_real()) {
        return;
    }
    pair.error = error_between(sketch(pair, 0), sketch(pair, 1));
    ValuePair& known = pairs_[pair.slots[0]];
    if (!known.exists() || (!known.is_certain && (pair.is_certain || pair.error < known.error))) {
        known = pair;
    }
}

double ValuePairs::rounding(const ValuePair& pair) const {
    return std::max(float_limits(sketch(pair, 0).range().dtype).step, float_limits(sketch(pair, 1).range().dtype).step);
}

double ValuePairs::inherited_by(Flow::SlotId slot, const std::vector<double>& earlier) const {
    double error = 0;
    if (reads_elements(flow(), slot) || pairs_[slot].error > 0) {
        for (const Flow::SlotId source : flow().sources(slot)) {
            error = std::max(error, pairs_[source].exists() ? pairs_[source].error : earlier[source]);
        }
    }
    return error;
}

std::vector<double> ValuePairs::inherited() const {
    std::vector<double> errors(pairs_.size());
    for (Flow::SlotId slot = 0; slot < errors.size(); ++slot) {
        errors[slot] = inherited_by(slot, errors);
    }
    return errors;
}

std::vector<double> ValuePairs::carried(std::span<const Flow::SlotId> outputs) const {
    std::vector<double> errors(pairs_.size());
    std::ranges::for_each(outputs, [&](Flow::SlotId slot) { errors[slot] = 1; });
    for (auto slot = static_cast<Flow::SlotId>(errors.size()); slot-- > 0;) {
        for (const Flow::SlotId reader : flow().readers(slot)) {
            // An error reaches the shape of a value only if that shape is itself another.
            const bool passes = reads_elements(flow(), reader) || pairs_[reader].exists();
            errors[slot] = std::max(errors[slot], passes ? errors[reader] : 0);
        }
        if (pairs_[slot].exists()) {
            errors[slot] = std::min(errors[slot], pairs_[slot].error);
        }
    }
    return errors;
}

bool is_jump(double error, double before) {
    return std::min(error, 1.0) > 5 * before;
}

bool stays_up(double carried, double before) {
    return carried > 2 * before;
}

bool reads_elements(const Flow& flow, Flow::SlotId slot) {
    if (!flow.is_computed(slot)) {
        return true;
    }
    const OpDefinition& definition = flow.definition(flow.slots()[slot].site);
    return !definition.has(Trait::GivesShape) && !definition.has(Trait::IgnoresData);
}

}  // namespace opscope::exec
