#pragma once

#include <optional>
#include <vector>

#include "exec/vm/machine.h"
#include "graph/profile.h"

namespace opscope::exec {

/// A hook for the first call, which notes what a profile and the report of a failure need: the layout of each
/// value, the order of steps, and the memory in use.
class Recorder final : public Hook {
public:
    struct Seen {
        OutputRecord record;
        /// The elements of a value that has at most kFew, and is on the host.
        std::optional<std::array<std::uint64_t, 5>> elements;
    };

    struct Event {
        const Step* step = nullptr;
        std::int64_t live_bytes = 0;
        Slots freed;
    };

    static constexpr std::int64_t kFew = 5;
    /// Beyond this many, steps inside loops are left out of the order.
    static constexpr std::size_t kMostEvents = 20'000;

    /// `memories` are the host's, and the device's if there is one.
    Recorder(const Program& program, const Machine& machine, std::vector<Memory*> memories, const Progress& progress);

    void note(Slot slot);
    void before(const Step& step) override;
    void after(const Step& step) override;
    void freed(Slot slot) override;

    /// As it last was. The dtype is Unknown for a value that was never made.
    const Seen& seen(Slot slot) const { return seen_[slot.id]; }
    const std::vector<Event>& events() const { return events_; }
    bool is_complete() const { return complete_; }

private:
    void set_owner(Slot slot) const;

    const Program& program_;
    const Machine& machine_;
    std::vector<Memory*> memories_;
    const Progress& progress_;
    std::vector<Seen> seen_;
    std::vector<Event> events_;
    std::vector<const Step*> running_;
    std::size_t top_steps_ = 0;
    bool complete_ = true;
    bool last_is_listed_ = false;
};

}  // namespace opscope::exec
