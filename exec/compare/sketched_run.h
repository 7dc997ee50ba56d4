#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "analysis/flow.h"
#include "exec/compare/sketch.h"
#include "exec/observe.h"

namespace opscope::exec {

/// A value in one step of a loop.
struct StepSketch {
    std::int64_t time = 0;  ///< how many results the call had made before
    Sketch sketch;
};

struct SketchedValue {
    std::int64_t time = 0;          ///< of its first step
    Sketch sketch;                  ///< of all steps
    std::vector<StepSketch> steps;  ///< in a loop, the first ones
};

/// A sketch of each result of one call, by the slots of the graph's Flow. Borrows the model.
class SketchedRun final : public Observer {
public:
    /// Runs that are to be compared must have the same `sums`.
    SketchedRun(const Model& model, std::size_t sums);

    /// As many as keep the sketches of either graph small.
    static std::size_t sums_for(const Model& first, const Model& second);

    void start() override;
    void see(const SeenValue& seen) override;
    /// For a value that was computed elsewhere.
    void add(Flow::SlotId slot, const Array& array);

    const Flow& flow() const { return flow_; }
    /// Null for a value that the file stores, that is not numeric, or that the call never had.
    const SketchedValue* operator[](Flow::SlotId slot) const { return values_[slot].get(); }
    /// The arrays that the call took, by position among the graph's inputs. One that is no array has no data.
    const std::vector<Array>& inputs() const { return inputs_; }
    /// Of an input or a result; null for other slots.
    const ValueRange* range(Flow::SlotId slot) const;
    /// The slot of a value of the top level.
    Flow::SlotId top_slot(ValueId value) const { return top_slots_[value]; }

private:
    Flow flow_;
    std::size_t sums_;
    std::vector<Reading> readings_;
    std::vector<Flow::SlotId> top_slots_;
    std::vector<std::unique_ptr<SketchedValue>> values_;
    std::vector<Array> inputs_;
    std::map<Flow::SlotId, ValueRange> input_ranges_;
    std::int64_t time_ = 0;
    std::size_t steps_kept_ = 0;
};

}  // namespace opscope::exec
