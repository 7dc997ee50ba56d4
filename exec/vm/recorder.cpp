#include "exec/vm/recorder.h"

#include <cstring>

namespace opscope::exec {

Recorder::Recorder(const Program& program, const Machine& machine, std::vector<Memory*> memories,
                   const Progress& progress)
    : program_(program),
      machine_(machine),
      memories_(std::move(memories)),
      progress_(progress),
      seen_(program.slots.size()) {}

void Recorder::note(Slot slot) {
    const Tensor& value = machine_[slot];
    if (!value) {
        return;
    }
    auto& [record, elements] = seen_[slot.id];
    record.dtype = value.dtype();
    record.shape.assign(value.shape().begin(), value.shape().end());
    record.strides.assign(value.strides().begin(), value.strides().end());
    std::ranges::for_each(record.strides, [&](std::int64_t& stride) { stride *= value.item_size(); });
    record.bytes = value.bytes();
    elements.reset();
    if (value.size() <= kFew && !value.on_device()) {
        auto* packed = reinterpret_cast<std::byte*>(elements.emplace().data());
        for (std::int64_t at = 0, item = value.item_size(); at < value.size(); ++at) {
            std::memcpy(packed + at * item, value.data() + offset_at(value.shape(), value.strides(), at) * item,
                        static_cast<std::size_t>(item));
        }
    }
}

void Recorder::before(const Step& step) {
    if (running_.empty()) {
        progress_.report("first call",
                         static_cast<double>(top_steps_++) / static_cast<double>(program_.top.steps.size()));
    }
    for (const Slot input : step.inputs) {
        // The inputs of a body are set by its kernel, so no step has made them.
        if (!running_.empty() && program_[input].site == running_.back()->site) {
            note(input);
        }
    }
    running_.push_back(&step);
    set_owner(step.outputs[0]);
}

void Recorder::after(const Step& step) {
    for (const Slot output : step.outputs) {
        if (is_supported(program_[output].dtype) && machine_[output].dtype() != program_[output].dtype) {
            fail("it gives {} where the graph says {}", dtype_name(machine_[output].dtype()),
                 dtype_name(program_[output].dtype));
        }
        note(output);
    }
    running_.pop_back();
    if (!running_.empty()) {
        set_owner(running_.back()->outputs[0]);
    }
    last_is_listed_ = running_.empty() || events_.size() < kMostEvents;
    complete_ = complete_ && last_is_listed_;
    if (last_is_listed_) {
        Event& event = events_.emplace_back(Event{&step});
        std::ranges::for_each(memories_, [&](const Memory* memory) { event.live_bytes += memory->live_bytes(); });
    }
}

void Recorder::freed(Slot slot) {
    if (last_is_listed_) {
        events_.back().freed.push_back(slot);
    }
}

void Recorder::set_owner(Slot slot) const {
    std::ranges::for_each(memories_, [&](Memory* memory) { memory->set_owner(slot.id); });
}

}  // namespace opscope::exec
