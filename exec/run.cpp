#include "exec/run.h"

#include <algorithm>

#include "base/text.h"
#include "exec/cpu/simd.h"
#include "exec/observers.h"
#include "exec/trace/trace_back.h"
#include "exec/vm/execution.h"
#include "exec/vm/measure.h"

namespace opscope {
namespace {

using namespace exec;

std::vector<ValueRange> ranges_of_outputs(const Model& model, const std::vector<Array>& outputs) {
    std::vector<ValueRange> ranges;
    for (const Array& output : outputs) {
        const ValueId id = model.top().outputs[ranges.size()];
        const Value& value = model.top().values[id];
        const NodePath node = value.producer != kNone ? NodePath{value.producer} : NodePath();
        ranges.emplace_back(ValueRange{node, value.output_index, printable(value.name)}).add(output);
    }
    return ranges;
}

void examine_outputs(const Model& model, const RunOptions& options, RunResult& result) {
    const std::vector<ValueRange>& outputs = result.profile.results;
    const auto first = std::ranges::find_if(outputs, [](const ValueRange& range) { return range.non_finite() > 0; });
    if (first == outputs.end()) {
        return;
    }
    const std::string name = first->name.empty() ? std::to_string(first - outputs.begin()) : quoted(first->name);
    const std::string symptom = fmt::format("output {} is not finite ({})", name, range_text(*first));
    if (!options.trace_nan) {
        result.profile.notes.push_back(symptom + "; `opscope run --trace-nan` finds where that began");
        return;
    }
    result.non_finite = trace_back(model, options);
    if (!result.non_finite) {
        throw RunError(symptom + ", but it is finite in the traced call, on the CPU; --verify finds where they part");
    }
    if (options.device != "cpu") {
        result.profile.notes.emplace_back("the trace is of a call on the CPU");
    }
}

}  // namespace

RunResult run(const Model& model, const RunOptions& options) {
    if (options.verify && options.device == "cpu") {
        throw InputError("--verify compares a device with the CPU, so it needs --device cuda or --device opencl");
    }
    SavingObserver saver(model, options.save);
    RunResult result = run_on(model, options, accelerator_for(options));
    result.profile.results = ranges_of_outputs(model, result.outputs);
    examine_outputs(model, options, result);
    if (options.ranges) {
        RangeObserver observer;
        observe(model, options, observer);
        result.profile.ranges = std::move(observer.ranges);
    }
    if (!options.save.empty()) {
        observe(model, options, saver);
        result.saved = saver.arrays(result.profile.notes);
    }
    return result;
}

RunResult exec::run_on(const Model& model, const RunOptions& options, std::unique_ptr<Accelerator> device) {
    const double start = now();
    RunResult result;
    Profile& profile = result.profile;
    profile.device = device ? device->kind() : "cpu";
    profile.device_name = device ? device->name() : std::string(simd_name());
    Execution execution(model, options, std::move(device));
    profile.graph_fingerprint = fingerprint(model);
    Session& session = execution.session();
    Timer timer(execution.program(), session.device());
    ProfileBuilder builder(model, execution.program(), profile.device);
    profile.prepare_seconds = now() - start;

    const auto compile_seconds = [&] { return session.device() != nullptr ? session.device()->compile_seconds() : 0; };
    double call_start = 0;
    result.outputs = execution.first_call(timer, [&] {
        call_start = now() - compile_seconds();
        timer.start_call();
    });
    profile.first_call_seconds = now() - compile_seconds() - call_start;
    builder.add_first_call(timer.end_call());
    builder.fill_peak(profile, session.memories());
    profile.guessed_sizes = execution.inputs().guessed_sizes();
    profile.notes = execution.inputs().notes();
    profile.notes.insert(profile.notes.end(), session.notes().begin(), session.notes().end());
    if (options.verify) {
        profile.notes.push_back("--verify: the device agrees with the CPU on all " +
                                plural(session.compared_steps(), "kernel call"));
    }
    measure(session, timer, builder, options, profile);
    builder.fill(profile, session.recorder());
    profile.threads = session.threads();
    profile.timer_overhead = timer.overhead();
    profile.compile_seconds = compile_seconds();
    return result;
}

std::vector<ShapeRequest> missing_shapes(const Model& model, const RunOptions& options) {
    return exec::InputSet(model, options).open_shapes();
}

}  // namespace opscope
