#include "exec/lower/recorded.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "exec/vm/replay.h"
#include "graph/recording.h"
#include "graph/statistical_model.h"

namespace opscope::exec {
namespace {

constexpr std::string_view kReplayKernel = "replay";

/// What an input of the step must hold for the recording to apply.
struct Expectation {
    const Array* array = nullptr;
    std::string name;
    /// Of the largest magnitude. Zero for an input of the graph, since no arithmetic has touched that.
    double tolerance = 0;
};

double largest_finite_magnitude(const Array& array) {
    double largest = 0;
    for (std::int64_t at = 0; at < array.size(); ++at) {
        if (const double number = array.real_at(at); std::isfinite(number)) {
            largest = std::max(largest, std::abs(number));
        }
    }
    return largest;
}

bool is_as_expected(const Tensor& tensor, const Expectation& expected) {
    const Array& array = *expected.array;
    if (tensor.shape().vector() != array.shape()) {
        return false;
    }
    // A sum that cancels leaves only its rounding errors, which differ from Python's.
    constexpr double kLeastScale = 1e-3;
    const double slack = expected.tolerance * std::max(largest_finite_magnitude(array), kLeastScale);
    const Tensor flat = flattened(tensor);
    for (std::int64_t at = 0; at < array.size(); ++at) {
        const double found = flat.real(at);
        const double wanted = array.real_at(at);
        const bool are_nans = std::isnan(found) && std::isnan(wanted);
        const bool is_close = found == wanted || are_nans || std::abs(found - wanted) <= slack;
        if (!is_close) {
            return false;
        }
    }
    return true;
}

/// opscope's kernels round otherwise than Python's, so a computed operand is never quite the recorded one.
double operand_tolerance(const Model& model, DType dtype) {
    if (!is_float(dtype)) {
        return 0;
    }
    const bool is_narrow_model = model.statistical && model.statistical->float_type != DType::Float64;
    return dtype == DType::Float64 && !is_narrow_model ? 1e-6 : 1e-3;
}

/// By value: whether the node depends on it.
std::vector<bool> values_before(const Graph& graph, const Node& node) {
    std::vector<bool> is_before(graph.values.size());
    std::vector<ValueId> unvisited = node.inputs;
    while (!unvisited.empty()) {
        const ValueId id = unvisited.back();
        unvisited.pop_back();
        if (id == kNone || is_before[id]) {
            continue;
        }
        is_before[id] = true;
        if (const Node* maker = graph.producer(id)) {
            unvisited.insert(unvisited.end(), maker->inputs.begin(), maker->inputs.end());
        }
    }
    return is_before;
}

/// The inputs of a step that replays, each with what it must hold.
class Guard {
public:
    explicit Guard(const Lowering& n) : program_(n.b.program()) {
        const std::vector<bool> is_before = values_before(n.graph, n.node);
        for (std::size_t at = 0; at < n.graph.inputs.size(); ++at) {
            const Value& input = n.graph.values[n.graph.inputs[at]];
            if (is_before[n.graph.inputs[at]]) {
                add(program_.top.inputs[at], {input.data.get(), "input " + quoted(input.name)});
            }
        }
        for (std::size_t at = 0; at < n.inputs.size(); ++at) {
            const double tolerance = operand_tolerance(n.model, program_[n.inputs[at]].dtype);
            add(n.inputs[at], {n.node.recording->inputs[at].get(), fmt::format("its input {}", at), tolerance});
        }
    }

    Slots slots;
    std::vector<Expectation> expectations;

private:
    void add(Slot slot, Expectation expected) {
        const SlotInfo& info = program_[slot];
        const bool is_comparable =
            is_supported(info.dtype) && expected.array != nullptr && expected.array->is_numeric();
        if (!is_comparable) {
            expected.array = nullptr;
        }
        // A result that is no array is still read, so that the step which makes it runs, with its own guard.
        if (is_comparable || (info.site != kNone && info.parts.empty())) {
            slots.push_back(slot);
            expectations.push_back(std::move(expected));
        }
    }

    const Program& program_;
};

void require_recorded_inputs(const Call& call, const std::vector<Expectation>& expectations) {
    for (std::size_t at = 0; at < expectations.size(); ++at) {
        const Expectation& expected = expectations[at];
        // In a call that nothing watches, the unset part of a loop's buffer holds any numbers.
        const bool is_defined = expected.tolerance == 0 || call.runtime().watched;
        if (expected.array != nullptr && is_defined && !is_as_expected(call.in(at), expected)) {
            fail(
                "opscope cannot run this op, and its recording holds only at the dumped point, where {} has other "
                "values. To run another point, dump the model with data=True and inputs=point",
                expected.name);
        }
    }
}

}  // namespace

std::set<NodeIndex> unrunnable_nodes(const Lowered& lowered) {
    std::set<NodeIndex> nodes;
    for_each_step(lowered.program.top, [&](const Step& step) {
        if (step.kernel.affinity == Affinity::Refused) {
            nodes.insert(lowered.program.path(step.site).front());
        }
    });
    for (const Refusal& refusal : lowered.refusals) {
        nodes.insert(lowered.program.path(refusal.site).front());
    }
    return nodes;
}

bool can_replay(const Node& node) {
    const auto is_at_hand = [](const std::shared_ptr<const Array>& array) { return !array || array->has_data(); };
    return node.recording && std::ranges::all_of(node.recording->inputs, is_at_hand) &&
           std::ranges::all_of(node.recording->outputs, is_at_hand);
}

Slots replay_recording(const Lowering& n) {
    const Recording* recording = n.node.recording.get();
    std::vector<DType> types;
    for (const std::shared_ptr<const Array>& output : recording->outputs) {
        types.push_back(output && is_supported(output->dtype()) ? output->dtype() : DType::Unknown);
    }
    Guard guard(n);
    const auto run = [recording, types, expectations = std::move(guard.expectations)](Call& call) {
        require_recorded_inputs(call, expectations);
        for (std::size_t at = 0; at < types.size(); ++at) {
            if (types[at] != DType::Unknown) {
                call.out(at) = Tensor::of_array(*call.runtime().host_memory, *recording->outputs[at]);
            } else {
                call.out(at, DType::Bool, {0});  // only other recordings read it
            }
        }
    };
    return n.b.emit_unchecked({kReplayKernel, Affinity::Host, {Use::Data}, run}, std::move(guard.slots), types);
}

const Recording* recording_of(const Program& program, const Step& step) {
    return step.kernel.name == kReplayKernel ? program.sites[step.site].node->recording.get() : nullptr;
}

}  // namespace opscope::exec
