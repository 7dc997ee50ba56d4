#include "exec/trace/tape.h"

#include <limits>

namespace opscope::exec {

Tape::Tape(const Model& model, const RunOptions& options, std::int64_t window_bytes)
    : model_(model), options_(options), window_bytes_(window_bytes) {
    record(std::numeric_limits<EventId>::max());
}

/// Random kernels keep a state, so each recording lowers the graph anew.
void Tape::record(EventId last) {
    events_.clear();
    replay_.reset();
    execution_.reset();
    last_ = last;
    execution_ = std::make_unique<Execution>(model_, options_, nullptr);
    replay_ = std::make_unique<Replay>(program(), execution_->session().host(), options_.progress);
    outputs_ = execution_->first_call(*this, [this] { start(); });
}

void Tape::start() {
    events_.clear();
    open_.clear();
    window_.clear();
    held_bytes_ = 0;
    links_.clear();
    for (std::size_t slot = 0; slot < program().slots.size(); ++slot) {
        links_.push_back({kNoEvent, slot});
    }
}

Event& Tape::begin_event() {
    constexpr std::int64_t kEventBytes = sizeof(Event) + 4 * sizeof(Link);
    replay_->host_memory->require_room(std::ssize(events_) * kEventBytes);
    Event& event = events_.emplace_back();
    event.parent = open_.empty() ? kNoEvent : open_.back();
    open_.push_back(std::ssize(events_) - 1);
    return event;
}

std::vector<Tensor> Tape::tensors_in(const Slots& slots) const {
    std::vector<Tensor> tensors;
    tensors.reserve(slots.size());
    for (const Slot slot : slots) {
        tensors.push_back(execution_->session().machine()[slot]);
    }
    return tensors;
}

/// Holding the inputs also keeps the kernel from writing over them.
void Tape::before(const Step& step) {
    Event& event = begin_event();
    event.step = &step;
    event.reads.reserve(step.inputs.size());
    std::ranges::for_each(step.inputs, [&](Slot input) { event.reads.push_back(links_[input.id]); });
    if (open_.back() <= last_ || !step.bodies.empty()) {
        event.inputs = tensors_in(step.inputs);
    }
}

void Tape::after(const Step& step) {
    const EventId id = open_.back();
    open_.pop_back();
    for (std::size_t at = 0; at < step.outputs.size(); ++at) {
        links_[step.outputs[at].id] = {id, at};
    }
    if (!step.bodies.empty()) {
        events_[id].outputs = tensors_in(step.outputs);
    } else if (id <= last_) {
        events_[id].outputs = tensors_in(step.outputs);
        admit(id);
    }
}

void Tape::admit(EventId id) {
    const Event& event = events_[id];
    auto bytes = static_cast<std::int64_t>((event.inputs.size() + event.outputs.size()) * sizeof(Tensor));
    for (const Tensor& output : event.outputs) {
        const bool is_view = std::ranges::count(event.inputs, output.storage(), &Tensor::storage) > 0;
        bytes += is_view ? 0 : output.storage()->bytes;
    }
    for (held_bytes_ += bytes; held_bytes_ > window_bytes_ && !window_.empty(); window_.pop_front()) {
        const auto [oldest, oldest_bytes] = window_.front();
        events_[oldest].inputs = std::vector<Tensor>();
        events_[oldest].outputs = std::vector<Tensor>();
        held_bytes_ -= oldest_bytes;
    }
    window_.emplace_back(id, bytes);
}

void Tape::entered(const Block& body) {
    Event& round = begin_event();
    const EventId id = open_.back();
    Event& owner = events_[round.parent];
    round.number = std::ssize(owner.rounds);
    owner.rounds.push_back(id);
    Backend& host = replay_->host();
    for (std::size_t at = 0; at < body.inputs.size(); ++at) {
        links_[body.inputs[at].id] = {id, at};
        // A scan hands its body views of a ring, which later steps write over.
        Tensor& input = execution_->session().machine()[body.inputs[at]];
        if (id <= last_ && !input.is_exclusive()) {
            Tensor copy(host.memory(), input.dtype(), input.shape());
            host.copy(copy, input);
            input = std::move(copy);
        }
    }
}

void Tape::left(const Block& body) {
    Event& round = events_[open_.back()];
    open_.pop_back();
    for (const Slot output : body.outputs) {
        round.reads.push_back(links_[output.id]);
        round.shapes.push_back(execution_->session().machine()[output].shape());
    }
}

double Tape::leaf_number(const Element& leaf) const {
    return execution_->inputs().array({static_cast<std::uint32_t>(leaf.link.value)}).real_at(leaf.position);
}

const Event& Tape::load(EventId id) {
    if (events_[id].outputs.empty()) {
        const std::size_t length = events_.size();
        record(id);
        if (events_.size() != length || events_[id].outputs.empty()) {
            throw RunError("the trace cannot go on, because two calls on the same inputs took different steps");
        }
    }
    return events_[id];
}

Element Tape::settle(Element element) const {
    while (!element.link.is_leaf()) {
        const Event& event = events_[element.link.event];
        const bool is_round = event.step == nullptr;
        const Event& owner = is_round ? events_[event.parent] : event;
        if (owner.step->bodies.empty()) {
            break;
        }
        const Crossing to{is_round ? event.number : Crossing::kOutside, element.link.value, element.position};
        const Crossing from = owner.step->kernel.route({owner.inputs, owner.outputs, std::ssize(owner.rounds)}, to);
        if (from.value == kNone) {
            break;
        }
        if (from.round == Crossing::kOutside) {
            element = {owner.reads[from.value], owner.inputs[from.value].shape(), from.position};
        } else {
            // A step may give one number for a whole row.
            const Event& round = events_[owner.rounds[from.round]];
            const Dims& shape = round.shapes[from.value];
            element = {round.reads[from.value], shape, from.position % shape.product()};
        }
    }
    return element;
}

}  // namespace opscope::exec
