#include "exec/compare/sketched_run.h"

#include <algorithm>

#include "exec/compare/readings.h"

namespace opscope::exec {
namespace {

constexpr std::size_t kSumsOfAStep = 7;
constexpr std::size_t kMostStepsKept = 50'000;

}  // namespace

SketchedRun::SketchedRun(const Model& model, std::size_t sums)
    : flow_(model),
      sums_(sums),
      readings_(readings_of(flow_)),
      top_slots_(model.top().values.size()),
      values_(flow_.slots().size()) {
    for (Flow::SlotId slot = 0; slot < flow_.slots().size(); ++slot) {
        if (flow_.body_of(slot) == nullptr) {
            top_slots_[flow_.slots()[slot].value] = slot;
        }
    }
}

std::size_t SketchedRun::sums_for(const Model& first, const Model& second) {
    const std::size_t nodes = std::max(first.top().nodes.size(), second.top().nodes.size());
    if (nodes <= 5'000) {
        return Sketch::kMostSums;
    }
    return nodes <= 20'000 ? 251 : 61;
}

void SketchedRun::start() {
    std::ranges::fill(values_, nullptr);
    inputs_.assign(flow_.model().top().inputs.size(), Array());
    input_ranges_.clear();
    time_ = 0;
    steps_kept_ = 0;
}

void SketchedRun::see(const SeenValue& seen) {
    const Graph& top = flow_.model().top();
    if (seen.node.empty()) {
        const auto is_seen = [&](ValueId id) { return &top.values[id] == &seen.value; };
        const auto input = std::ranges::find_if(top.inputs, is_seen);
        if (input != top.inputs.end()) {
            inputs_[static_cast<std::size_t>(input - top.inputs.begin())] = seen.array();
            if (seen.value.kind == ValueKind::Input && is_float(seen.array().dtype())) {
                input_ranges_[top_slots_[*input]].add(seen.array());
            }
        }
        return;
    }
    const Flow::SiteId site = flow_.find(seen.node);
    if (site != kNone && !flow_.definition(site).has(Trait::HoldsConstant)) {
        add(flow_.slot(site, flow_.node(site).outputs[seen.value.output_index]), seen.array());
    }
}

const ValueRange* SketchedRun::range(Flow::SlotId slot) const {
    if (values_[slot]) {
        return &values_[slot]->sketch.range();
    }
    const auto input = input_ranges_.find(slot);
    return input != input_ranges_.end() ? &input->second : nullptr;
}

void SketchedRun::add(Flow::SlotId slot, const Array& array) {
    if (!array.is_numeric() || flow_.value(slot).type.kind == TypeKind::Random) {
        return;
    }
    std::unique_ptr<SketchedValue>& value = values_[slot];
    if (!value) {
        value = std::make_unique<SketchedValue>(SketchedValue{time_, Sketch(sums_, readings_[slot])});
    }
    value->sketch.add(array);
    const Flow::SiteId site = flow_.slots()[slot].site;
    if (site != kNone && flow_.scope(site).in_loop() && steps_kept_ < kMostStepsKept) {
        value->steps.push_back({time_, Sketch(kSumsOfAStep, readings_[slot])});
        value->steps.back().sketch.add(array);
        ++steps_kept_;
    }
    ++time_;
}

}  // namespace opscope::exec
