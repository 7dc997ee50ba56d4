#include "exec/vm/machine.h"

namespace opscope::exec {

/// One run of a block with conditionals. A step runs when an output asks for it, and is given up once none can.
class Machine::Demand {
public:
    Demand(Machine& machine, const Block& block) : machine_(machine), block_(block) {
        for (const Slot slot : block.leftovers) {
            machine_.readers_left_[slot.id] = 0;
        }
        for (const Step& step : block.steps) {
            machine_.settled_[step.id] = false;
            for_each_own_read(step, [&](Slot slot) { ++machine_.readers_left_[slot.id]; });
        }
        for (const Slot output : block.outputs) {
            machine_.readers_left_[output.id] += is_own(output) ? 1 : 0;
        }
    }

    void run() {
        for (const Step& step : block_.steps) {
            if (step.always) {
                evaluate(step);
            }
        }
    }

private:
    bool is_own(Slot slot) const { return std::ranges::binary_search(block_.leftovers, slot); }

    template <class Visit>
    void for_each_own_read(const Step& step, const Visit& visit) const {
        for_each_read(step, [&](Slot slot) {
            if (is_own(slot)) {
                visit(slot);
            }
        });
    }

    /// Asks for a value's step, unless it has run.
    void demand(Slot slot) {
        const Step* producer = is_own(slot) ? machine_.producers_[slot.id] : nullptr;
        if (producer != nullptr && !machine_.settled_[producer->id]) {
            machine_.pending_.push_back(producer);
        }
    }

    void demand_inputs(const Step& step) {
        if (!step.kernel.lazy) {
            return for_each_read(step, [&](Slot slot) { demand(slot); });
        }
        const Tensor& condition = machine_[step.inputs[0]];
        if (!condition) {
            return demand(step.inputs[0]);
        }
        machine_.current_ = &step;
        const std::size_t count = step.outputs.size();
        std::for_each_n(step.inputs.begin() + (condition.real() != 0 ? 1 : 1 + count), count,
                        [&](Slot slot) { demand(slot); });
    }

    void evaluate(const Step& wanted) {
        std::vector<const Step*>& pending = machine_.pending_;
        const std::size_t base = pending.size();  // those below belong to the blocks around this one
        pending.push_back(&wanted);
        while (pending.size() > base) {
            const Step& step = *pending.back();
            const std::size_t depth = pending.size();
            if (machine_.settled_[step.id]) {
                pending.pop_back();
                continue;
            }
            demand_inputs(step);
            if (pending.size() == depth) {
                machine_.run_step(step, expiring(step));
                settle(step);
            }
        }
    }

    std::uint64_t expiring(const Step& step) const {
        std::uint64_t mask = step.expiring;
        for (std::size_t at = 0; at < std::min<std::size_t>(step.inputs.size(), 64); ++at) {
            mask &= machine_.readers_left_[step.inputs[at].id] == 1 ? ~std::uint64_t{0} : ~(std::uint64_t{1} << at);
        }
        return mask;
    }

    bool is_unread(Slot slot) const { return machine_.readers_left_[slot.id] == 0; }

    /// Frees what only this step still needed, and gives up the steps that only it would have asked for.
    void settle(const Step& finished) {
        for (const Slot output : finished.outputs) {
            if (is_unread(output) && machine_.gc_) {
                machine_.release(output);
            }
        }
        machine_.settled_[finished.id] = true;
        machine_.unwanted_ = {&finished};
        while (!machine_.unwanted_.empty()) {
            const Step& step = *machine_.unwanted_.back();
            machine_.unwanted_.pop_back();
            for_each_own_read(step, [&](Slot slot) { drop_reader(slot, step); });
        }
    }

    void drop_reader(Slot slot, const Step& reader) {
        if (--machine_.readers_left_[slot.id] > 0) {
            return;
        }
        if (machine_[slot] && (machine_.gc_ || std::ranges::count(reader.releases, slot) > 0)) {
            machine_.release(slot);
        }
        const Step* producer = machine_.producers_[slot.id];
        if (producer != nullptr && !machine_.settled_[producer->id] &&
            std::ranges::all_of(producer->outputs, [&](Slot output) { return is_unread(output); })) {
            machine_.settled_[producer->id] = true;
            machine_.unwanted_.push_back(producer);
        }
    }

    Machine& machine_;
    const Block& block_;
};

Machine::Machine(const Program& program, Backend& host, Accelerator* device, const Progress& run_progress, bool gc)
    : Runtime(run_progress),
      program_(program),
      host_(host),
      device_(device),
      gc_(gc),
      values_(program.slots.size()),
      producers_(values_.size()),
      readers_left_(values_.size()),
      settled_(program.step_count) {
    values = values_.data();
    host_memory = &host.memory();
    for_each_step(program.top, [&](const Step& step) {
        std::ranges::for_each(step.outputs, [&](Slot output) { producers_[output.id] = &step; });
    });
}

void Machine::call(std::span<Hook* const> hooks) {
    hooks_ = hooks;
    current_ = nullptr;
    interrupted_ = true;
    try {
        run_block(program_.top);
        if (device_ != nullptr) {
            device_->finish();
        }
    } catch (const DeferredFailure& failure) {
        for_each_step(program_.top, [&](const Step& step) { current_ = step.id == failure.step ? &step : current_; });
        throw StepFailure(failure.what(), *current_);
    } catch (const Failure& failure) {
        if (current_ == nullptr) {
            throw;
        }
        throw StepFailure(failure.what(), *current_);
    } catch (const std::bad_alloc&) {
        if (current_ == nullptr) {
            throw;
        }
        throw StepFailure("the machine is out of memory", *current_);
    }
    interrupted_ = false;
}

void Machine::clear() {
    for (const Slot slot : program_.top.leftovers) {
        values_[slot.id].reset();
    }
    for (std::size_t id = 0; interrupted_ && id < values_.size(); ++id) {
        if (!program_.slots[id].is_constant()) {
            values_[id].reset();
        }
    }
    pending_.clear();
    interrupted_ = false;
}

void Machine::run_block(const Block& block) {
    if (block.lazy) {
        return Demand(*this, block).run();
    }
    for (const Step& step : block.steps) {
        run_step(step, step.expiring);
        for (const Slot slot : step.releases) {
            release(slot);
        }
    }
}

void Machine::run_step(const Step& step, std::uint64_t expiring) {
    progress.throw_if_stopped();
    current_ = &step;
    if (device_ != nullptr) {
        device_->current_step = step.id;
    }
    for (Hook* hook : hooks_) {
        hook->before(step);
    }
    Call call(*this, step.place == Place::Host ? host_ : *device_, step, in_place ? expiring : 0);
    step.kernel.run(call);
    for (auto hook = hooks_.rbegin(); hook != hooks_.rend(); ++hook) {
        (*hook)->after(step);
    }
}

void Machine::release(Slot slot) {
    values_[slot.id].reset();
    for (Hook* hook : hooks_) {
        hook->freed(slot);
    }
}

void Machine::run_body(const Step& owner, const Block& body) {
    const std::span<Hook* const> watchers = watched ? hooks_ : std::span<Hook* const>();
    std::ranges::for_each(watchers, [&](Hook* hook) { hook->entered(body); });
    run_block(body);
    current_ = &owner;
    std::ranges::for_each(watchers, [&](Hook* hook) { hook->left(body); });
}

Tensor Machine::transfer(const Tensor& tensor) {
    const bool downloads = tensor.on_device();
    Backend& from = downloads ? *device_ : host_;
    Tensor source = tensor;
    if (!tensor.is_contiguous()) {
        source.allocate(from.memory(), tensor.dtype(), tensor.shape());
        from.copy(source, tensor);
    }
    Tensor copy(downloads ? host_.memory() : device_->memory(), tensor.dtype(), tensor.shape());
    if (downloads) {
        device_->download(copy, source);
    } else {
        device_->upload(copy, source);
    }
    return copy;
}

void Machine::report_progress(std::int64_t done, std::int64_t total) {
    constexpr std::int64_t kEvery = 16;
    progress.throw_if_stopped();
    if (watched && done % kEvery == kEvery - 1) {
        progress.report("first call, in a loop",
                        total > 0 ? static_cast<double>(done) / static_cast<double>(total) : -1);
    }
}

}  // namespace opscope::exec
