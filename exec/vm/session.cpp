#include "exec/vm/session.h"

#include <set>

#include "base/host.h"
#include "exec/vm/reports.h"

namespace opscope::exec {

std::int64_t memory_limit(const RunOptions& options) {
    return options.max_memory > 0 ? options.max_memory : physical_memory_bytes() / 5 * 4;
}

Session::Session(const Model& model, const Program& program, const RunOptions& options,
                 std::unique_ptr<Accelerator> device)
    : model_(model),
      program_(program),
      options_(options),
      threads_(options.threads > 0 ? options.threads : available_processors()),
      host_memory_(host_allocator(), memory_limit(options)),
      device_(std::move(device)),
      memories_{&host_memory_},
      cpu_(host_memory_, threads_, options.progress),
      machine_(program, cpu_, device_.get(), options.progress, options.gc),
      nan_check_(program, machine_),
      device_check_(program, machine_, cpu_),
      arguments_(program.top.inputs.size()),
      updates_(arguments_.size(), kNone) {
    if (device_) {
        memories_.push_back(&device_->memory());
    }
    machine_.seed = options.seed;
    const std::vector<ValueId>& inputs = model.top().inputs;
    for (const Update& update : model.top().updates) {
        const auto position = static_cast<std::size_t>(std::ranges::find(inputs, update.shared) - inputs.begin());
        if (position < inputs.size() &&
            program[program.top.outputs[update.output]].dtype == program[program.top.inputs[position]].dtype) {
            updates_[position] = update.output;
        }
    }
}

/// Kernels trust the types that lowering gave them, so this is where a file's arrays are held to those.
Tensor Session::materialize(Slot slot) {
    std::ranges::for_each(memories_, [&](Memory* memory) { memory->set_owner(slot.id); });
    const SlotInfo& info = program_[slot];
    try {
        const Array& array = inputs_->array(info.copy_of ? info.copy_of : slot);
        if (is_supported(info.dtype) && array.dtype() != info.dtype) {
            fail("it is declared as {}, and holds {}", dtype_name(info.dtype), dtype_name(array.dtype()));
        }
        const Tensor value = Tensor::of_array(host_memory_, array);
        return info.place == Place::Device ? machine_.transfer(value) : value;
    } catch (const Failure& failure) {
        throw RunError(fmt::format("{} {} cannot be loaded: {}", slot_kind(program_, slot),
                                   slot_label(model_, program_, slot), failure.what()));
    }
}

void Session::load(const InputSet& inputs) {
    inputs_ = &inputs;
    recorder_ = std::make_unique<Recorder>(program_, machine_, memories_, options_.progress);
    calls_ = 0;
    const auto load_constant = [&](Slot slot) {
        if (program_[slot].is_constant() && !machine_[slot]) {
            machine_[slot] = materialize(slot);
            machine_[slot].storage()->is_constant = true;
        }
    };
    std::ranges::for_each(program_.top.outputs, load_constant);
    for_each_step(program_.top, [&](const Step& step) {
        std::ranges::for_each(step.inputs, load_constant);
        std::ranges::for_each(step.bodies,
                              [&](const Block& body) { std::ranges::for_each(body.outputs, load_constant); });
    });
    restart();
}

void Session::restart() {
    machine_.clear();
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
        const Slot slot = program_.top.inputs[at];
        arguments_[at].reset();
        if (inputs_->has(slot)) {
            arguments_[at] = materialize(slot);
        }
        // The file's own bytes are never written, so a variable that is updated in place starts from a copy.
        if (Tensor& value = arguments_[at];
            updates_[at] != kNone && value && !value.is_exclusive() && !value.on_device()) {
            const Array& array = inputs_->array(slot);
            value.reset();
            value.allocate(host_memory_, array.dtype(), Dims(array.shape()));
            std::ranges::copy(array.bytes().view, value.data<char>());
        }
    }
    if (device_) {
        device_->finish();
    }
}

void Session::start_call() {
    ++calls_;
    hooks_.clear();
    if (options_.check_nan) {
        hooks_.push_back(&nan_check_);
    }
    if (options_.verify && calls_ == 1) {
        hooks_.push_back(&device_check_);
    }
    machine_.in_place = hooks_.empty();
    machine_.watched = calls_ == 1 || options_.check_nan;
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
        Tensor& input = machine_[program_.top.inputs[at]];
        input = arguments_[at];
        if (input && updates_[at] != kNone) {
            arguments_[at].reset();
        }
    }
}

void Session::run_machine() {
    try {
        machine_.call(hooks_);
    } catch (const StepFailure& failure) {
        for (Slot slot{1}; slot.id < program_.slots.size(); ++slot.id) {
            recorder_->note(slot);
        }
        throw failure_report(failure, {model_, program_, machine_, *recorder_, calls_, options_.verbose});
    }
}

void Session::apply_updates() {
    for (std::size_t at = 0; at < arguments_.size(); ++at) {
        if (updates_[at] != kNone) {
            arguments_[at] = machine_[program_.top.outputs[updates_[at]]];
        }
    }
    machine_.clear();
}

void Session::call(std::initializer_list<Hook*> hooks) {
    start_call();
    hooks_.insert(hooks_.end(), hooks);
    run_machine();
    apply_updates();
}

/// One copy of what is alive is free of the limit. What broadcasts and repeated outputs add to that is not.
std::vector<Array> Session::copy_outputs() {
    std::vector<Array> outputs;
    std::set<const Storage*> copied;
    std::int64_t excess = 0;
    for (const Slot slot : program_.top.outputs) {
        const Tensor& value = machine_[slot];
        try {
            if (!value) {
                fail("it is not an array");
            }
            excess += value.bytes() - (copied.insert(value.storage()).second ? value.storage()->bytes : 0);
            host_memory_.require_room(excess);
            const Tensor on_host = value.on_device() ? machine_.transfer(value) : value;
            outputs.push_back(program_.decoded(slot, on_host.to_array()));
        } catch (const Failure& failure) {
            throw RunError(fmt::format("output {} of the graph cannot be kept: {}", outputs.size(), failure.what()));
        }
    }
    return outputs;
}

std::vector<Array> Session::first_call(Hook& hook) {
    start_call();
    hooks_.insert(hooks_.end(), {recorder_.get(), &hook});
    std::ranges::for_each(program_.top.inputs, [&](Slot input) { recorder_->note(input); });
    run_machine();
    std::vector<Array> outputs = copy_outputs();
    apply_updates();
    return outputs;
}

}  // namespace opscope::exec
