#include "exec/vm/execution.h"

#include <set>

#include "base/text.h"
#include "exec/gpu/gpu_backend.h"
#include "exec/gpu/open_device.h"
#include "exec/lower/lowering.h"
#include "exec/vm/plan.h"
#include "exec/vm/reports.h"

namespace opscope::exec {
namespace {

Program lower_or_refuse(const Model& model, const RunOptions& options, Place target) {
    if (!model.cannot_run.empty()) {
        throw RunError(printable(model.file) + " cannot be run: " + model.cannot_run);
    }
    Lowered lowered = lower(model, memory_limit(options), options.progress, target);
    if (!lowered.refusals.empty()) {
        throw refusal_report(model, lowered);
    }
    return std::move(lowered.program);
}

}  // namespace

Execution::Execution(const Model& model, const RunOptions& options, std::unique_ptr<Accelerator> device)
    : options_(options),
      program_(lower_or_refuse(model, options, device ? Place::Device : Place::Host)),
      inputs_(model, options) {
    prune(program_);
    order_steps(program_, options.schedule, [&](Slot slot) { return inputs_.estimate_bytes(program_, slot); });
    if (device) {
        place(program_, model);
    }
    plan_lifetimes(program_, options.gc);
    session_ = std::make_unique<Session>(model, program_, options, std::move(device));
}

/// Generated integers can be wrong in ways that no type shows, so a call that fails with them is tried again
/// with all ones, then all zeros. The first failure is the one reported.
std::vector<Array> Execution::call_with_integers(Hook& hook, const std::function<void()>& starting) {
    std::exception_ptr first_failure;
    for (const std::optional<std::int64_t> integers : {std::optional<std::int64_t>(), {1}, {0}}) {
        inputs_.generate(program_, memory_limit(options_), integers);
        session_->load(inputs_);
        try {
            starting();
            return session_->first_call(hook);
        } catch (const NodeError& error) {
            const std::string notes =
                join(inputs_.notes(), "", [](const std::string& note) { return "\nnote: " + note; });
            first_failure =
                first_failure ? first_failure : std::make_exception_ptr(NodeError(error.what() + notes, error.node()));
            if (!inputs_.generated_integers() || options_.check_nan || options_.verify) {
                break;
            }
        }
    }
    std::rethrow_exception(first_failure);
}

/// A model may need a short sequence or a large image in a way that no shape shows, so a guess at open sizes that
/// fails is followed by others. The first failure is the one reported.
std::vector<Array> Execution::first_call(Hook& hook, const std::function<void()>& starting) {
    try {
        return call_with_integers(hook, starting);
    } catch (const NodeError& first_failure) {
        std::set<std::string> tried{inputs_.guessed_sizes()};
        const std::optional<std::string> request = inputs_.request_for_shapes();
        for (const std::int64_t usual : {1, 512}) {
            inputs_.guess_sizes(usual);
            if (options_.check_nan || options_.verify || !tried.insert(inputs_.guessed_sizes()).second) {
                continue;
            }
            try {
                return call_with_integers(hook, starting);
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

std::unique_ptr<Accelerator> accelerator_for(const RunOptions& options) {
    if (options.device == "cpu") {
        return nullptr;
    }
    std::unique_ptr<Driver> driver = open_driver(options.device);
    const std::int64_t limit = options.max_memory > 0 ? options.max_memory : driver->info().memory;
    return std::make_unique<GpuBackend>(std::move(driver), limit);
}

}  // namespace opscope::exec
