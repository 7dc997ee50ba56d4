#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "exec/vm/execution.h"
#include "exec/vm/replay.h"

namespace opscope::exec {

/// Counts the events of a call, in the order that they began.
using EventId = std::int64_t;
inline constexpr EventId kNoEvent = -1;

/// Where a value came from: an output of a step, an input of a round, or with kNoEvent a slot that no step makes.
struct Link {
    EventId event = kNoEvent;
    std::size_t value = 0;

    bool is_leaf() const { return event == kNoEvent; }
};

struct Element {
    Link link;
    Dims shape;
    std::int64_t position = 0;  ///< row-major
};

/// One run of a step, or a round: one run of a body.
struct Event {
    const Step* step = nullptr;  ///< null for a round
    EventId parent = kNoEvent;   ///< of a step its round, and of a round its step
    std::int64_t number = 0;     ///< of a round, among those of its step
    std::vector<Link> reads;     ///< a step's inputs, or a round's outputs
    std::vector<Dims> shapes;    ///< of a round's outputs
    std::vector<EventId> rounds;
    /// Empty outside the tape's window, unless the step has bodies.
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
};

/// The first call of a graph on the CPU, to be read backwards. It holds the arrays of a window of steps, and calls
/// the graph again when it is asked for a step outside that.
class Tape final : private Hook {
public:
    Tape(const Model& model, const RunOptions& options, std::int64_t window_bytes);

    const Program& program() const { return execution_->program(); }
    const std::vector<Array>& outputs() const { return outputs_; }
    Link output(std::size_t position) const { return links_[program().top.outputs[position].id]; }
    double leaf_number(const Element& leaf) const;
    Replay& replay() { return *replay_; }

    /// The event with its arrays. Whatever else the tape has handed out is then void, but for Links and Elements.
    const Event& load(EventId id);
    /// The event, perhaps without its arrays.
    const Event& operator[](EventId id) const { return events_[id]; }
    /// Goes through the edges of loops and branches, to the leaf or the step without bodies that the element is from.
    Element settle(Element element) const;

private:
    void record(EventId last);
    void start();
    void before(const Step& step) override;
    void after(const Step& step) override;
    void entered(const Block& body) override;
    void left(const Block& body) override;
    Event& begin_event();
    std::vector<Tensor> tensors_in(const Slots& slots) const;
    void admit(EventId id);

    const Model& model_;
    const RunOptions& options_;
    std::int64_t window_bytes_;
    std::unique_ptr<Execution> execution_;  ///< owns the memory of all tensors below
    std::unique_ptr<Replay> replay_;
    std::vector<Array> outputs_;
    std::deque<Event> events_;
    std::vector<Link> links_;  ///< by slot
    std::vector<EventId> open_;
    EventId last_ = 0;                                     ///< of the window
    std::deque<std::pair<EventId, std::int64_t>> window_;  ///< with the bytes of each
    std::int64_t held_bytes_ = 0;
};

}  // namespace opscope::exec
