#include "exec/run.h"

#include <set>

#include "base/text.h"
#include "exec/cpu/simd.h"
#include "exec/gpu/gpu_backend.h"
#include "exec/gpu/open_device.h"
#include "exec/lower/lowering.h"
#include "exec/vm/measure.h"
#include "exec/vm/plan.h"
#include "exec/vm/reports.h"

namespace opscope {
namespace {

using namespace exec;

/// Generated integers can be wrong in ways that no type shows, so a call that fails with them is tried again
/// with all ones, then all zeros. The first failure is the one reported.
std::vector<Array> call_first(Session& session, InputSet& inputs, Timer& timer, const Program& program,
                              const RunOptions& options, Profile& profile) {
    const auto compile_seconds = [&] { return session.device() != nullptr ? session.device()->compile_seconds() : 0; };
    std::exception_ptr first_failure;
    for (const std::optional<std::int64_t> integers : {std::optional<std::int64_t>(), {1}, {0}}) {
        inputs.generate(program, memory_limit(options), integers);
        session.load(inputs);
        try {
            const double start = now() - compile_seconds();
            timer.start_call();
            std::vector<Array> outputs = session.first_call(timer);
            profile.first_call_seconds = now() - compile_seconds() - start;
            return outputs;
        } catch (const NodeError& error) {
            const std::string notes =
                join(inputs.notes(), "", [](const std::string& note) { return "\nnote: " + note; });
            first_failure =
                first_failure ? first_failure : std::make_exception_ptr(NodeError(error.what() + notes, error.node()));
            if (!inputs.generated_integers() || options.check_nan || options.verify) {
                break;
            }
        }
    }
    std::rethrow_exception(first_failure);
}

/// A model may need a short sequence or a large image in a way that no shape shows, so a guess at open sizes that
/// fails is followed by others. The first failure is the one reported.
std::vector<Array> call_with_guesses(InputSet& inputs, const RunOptions& options,
                                     const std::function<std::vector<Array>()>& call) {
    try {
        return call();
    } catch (const NodeError& first_failure) {
        std::set<std::string> tried{inputs.guessed_sizes()};
        const std::optional<std::string> request = inputs.request_for_shapes();
        for (const std::int64_t usual : {1, 512}) {
            inputs.guess_sizes(usual);
            if (options.check_nan || options.verify || !tried.insert(inputs.guessed_sizes()).second) {
                continue;
            }
            try {
                return call();
            } catch (const RunError&) {
                continue;
            }
        }
        if (request) {
            throw InputError(first_failure.what() + ("\n" + *request));
        }
        throw;
    }
}

Lowered lower_or_refuse(const Model& model, const RunOptions& options) {
    if (!model.cannot_run.empty()) {
        throw RunError(printable(model.file) + " cannot be run: " + model.cannot_run);
    }
    Lowered lowered = lower(model, memory_limit(options), options.progress);
    if (!lowered.refusals.empty()) {
        throw refusal_report(model, lowered);
    }
    return lowered;
}

}  // namespace

RunResult run(const Model& model, const RunOptions& options) {
    if (options.verify && options.device == "cpu") {
        throw InputError("--verify compares a device with the CPU, so it needs --device cuda or --device opencl");
    }
    if (options.device == "cpu") {
        return exec::run_on(model, options, nullptr);
    }
    return exec::run_on(model, options,
                        std::make_unique<GpuBackend>(open_driver(options.device), memory_limit(options)));
}

RunResult exec::run_on(const Model& model, const RunOptions& options, std::unique_ptr<Accelerator> device) {
    const double start = now();
    Program program = lower_or_refuse(model, options).program;
    InputSet inputs(model, options);
    prune(program);
    order_steps(program, options.schedule, [&](Slot slot) { return inputs.estimate_bytes(program, slot); });
    if (device) {
        place(program, model);
    }
    plan_lifetimes(program, options.gc);

    RunResult result;
    Profile& profile = result.profile;
    profile.graph_fingerprint = fingerprint(model);
    profile.device = device ? device->kind() : "cpu";
    profile.device_name = device ? device->name() : std::string(simd_name());
    Session session(model, program, options, std::move(device));
    Timer timer(program, session.device());
    ProfileBuilder builder(model, program, profile.device);
    profile.prepare_seconds = now() - start;

    result.outputs = call_with_guesses(inputs, options,
                                       [&] { return call_first(session, inputs, timer, program, options, profile); });
    builder.add_first_call(timer.end_call());
    builder.fill_peak(profile, session.memories());
    profile.guessed_sizes = inputs.guessed_sizes();
    profile.notes = inputs.notes();
    profile.notes.insert(profile.notes.end(), session.notes().begin(), session.notes().end());
    if (options.verify) {
        profile.notes.push_back("--verify: the device agrees with the CPU on all " +
                                plural(session.compared_steps(), "kernel call"));
    }
    measure(session, timer, builder, options, profile);
    builder.fill(profile, session.recorder());
    profile.threads = session.threads();
    profile.timer_overhead = timer.overhead();
    profile.compile_seconds = session.device() != nullptr ? session.device()->compile_seconds() : 0;
    return result;
}

std::vector<ShapeRequest> missing_shapes(const Model& model, const RunOptions& options) {
    return exec::InputSet(model, options).open_shapes();
}

}  // namespace opscope
