#include <algorithm>
#include <numeric>
#include <queue>
#include <unordered_map>

#include "exec/vm/plan.h"

namespace opscope::exec {
namespace {

using Order = std::vector<std::uint32_t>;

/// The dependencies of one block's steps, and the buffers that they share through views.
class Dependencies {
public:
    Dependencies(const Program& program, const Block& block) : nodes_(block.steps.size()) {
        std::ranges::for_each(block.inputs, [&](Slot input) { values_[input.id] = {kNone, add_buffer(input)}; });
        for (std::uint32_t at = 0; at < nodes_.size(); ++at) {
            add_step(program, block.steps[at], at);
        }
        for (const Slot output : block.outputs) {
            if (const auto found = values_.find(output.id); found != values_.end()) {
                buffers_[found->second.buffer].kept = true;
            }
        }
        for (const Buffer& buffer : buffers_) {
            for (const std::uint32_t reader : buffer.destroyer != kNone ? buffer.readers : Order()) {
                if (reader != buffer.destroyer) {
                    nodes_[reader].yields_to.push_back(buffer.destroyer);
                }
            }
        }
    }

    Order as_given() const {
        Order order(nodes_.size());
        std::iota(order.begin(), order.end(), 0);
        return order;
    }

    /// As given, except that the `late` steps come just before their first reader.
    Order with_late(std::vector<bool> late) const {
        Order order;
        const auto take_if_late = [&](std::uint32_t step) {
            if (late[step]) {
                late[step] = false;
                order.push_back(step);
            }
        };
        for (const std::uint32_t step : as_given()) {
            if (!late[step]) {
                std::ranges::for_each(nodes_[step].after, take_if_late);
                order.push_back(step);
            }
        }
        std::ranges::for_each(as_given(), take_if_late);
        return order;
    }

    /// The valid order nearest to `preferred`.
    Order nearest(const Order& preferred) const {
        std::vector<std::int64_t> ranks(nodes_.size());
        for (std::uint32_t at = 0; at < preferred.size(); ++at) {
            ranks[preferred[at]] = at;
        }
        return sort([&](std::uint32_t step, const Order&) { return ranks[step]; });
    }

    Order lowest_memory(const SizeEstimate& bytes) {
        for (Buffer& buffer : buffers_) {
            buffer.bytes = bytes(buffer.slot);
        }
        const Order greedy = sort([&](std::uint32_t step, const Order& unread) {
            std::int64_t growth = 0;
            for (const std::uint32_t made : nodes_[step].makes) {
                growth += buffers_[made].bytes;
            }
            for (const std::uint32_t read : nodes_[step].reads) {
                growth -= unread[read] == 1 && !buffers_[read].kept ? buffers_[read].bytes : 0;
            }
            return growth;
        });
        return std::ranges::min({nearest(as_given()), nearest(depth_first()), greedy}, {},
                                [&](const Order& order) { return peak(order); });
    }

private:
    struct Vertex {
        Order after;      ///< the steps that make its inputs
        Order before;     ///< the steps that read its outputs
        Order yields_to;  ///< steps that destroy what it reads
        Order reads;      ///< buffers
        Order makes;
    };

    struct Buffer {
        Slot slot;
        Order readers;
        std::uint32_t destroyer = kNone;
        bool kept = false;
        std::int64_t bytes = 0;
    };

    struct Origin {
        std::uint32_t step = kNone;
        std::uint32_t buffer = 0;
    };

    std::uint32_t add_buffer(Slot slot) {
        buffers_.push_back({slot});
        return static_cast<std::uint32_t>(buffers_.size() - 1);
    }

    void add_step(const Program& program, const Step& step, std::uint32_t at) {
        const Slot destroyed = destroyed_input(program, step);
        for_each_read(step, [&](Slot slot) {
            const auto found = values_.find(slot.id);
            if (found == values_.end()) {
                return;
            }
            const auto [producer, number] = found->second;
            if (producer != kNone) {
                nodes_[at].after.push_back(producer);
                nodes_[producer].before.push_back(at);
            }
            Buffer& buffer = buffers_[number];
            if (buffer.readers.empty() || buffer.readers.back() != at) {
                buffer.readers.push_back(at);
                nodes_[at].reads.push_back(number);
            }
            buffer.destroyer = slot == destroyed ? at : buffer.destroyer;
        });
        const auto viewed = step.kernel.affinity == Affinity::View ? values_.find(step.inputs[0].id) : values_.end();
        const std::uint32_t shared = viewed != values_.end() ? viewed->second.buffer : kNone;
        for (const Slot output : step.outputs) {
            if (shared == kNone) {
                nodes_[at].makes.push_back(add_buffer(output));
            }
            values_[output.id] = {at, shared == kNone ? nodes_[at].makes.back() : shared};
        }
    }

    /// Takes the ready step of lowest cost each time. A destroyer waits for the readers unless nothing else is ready.
    template <class Cost>
    Order sort(const Cost& cost) const {
        using Entry = std::tuple<bool, std::int64_t, std::uint32_t>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
        Order missing(nodes_.size());
        Order waiting(nodes_.size());
        Order unread;
        std::ranges::for_each(buffers_, [&](const Buffer& buffer) { unread.push_back(buffer.readers.size()); });
        const auto offer = [&](std::uint32_t step) {
            if (missing[step] == 0) {
                ready.emplace(waiting[step] > 0, cost(step, unread), step);
            }
        };
        for (std::uint32_t step = 0; step < nodes_.size(); ++step) {
            missing[step] = nodes_[step].after.size();
            std::ranges::for_each(nodes_[step].yields_to, [&](std::uint32_t destroyer) { ++waiting[destroyer]; });
        }
        std::ranges::for_each(as_given(), offer);
        Order order;
        while (!ready.empty()) {
            const std::uint32_t step = std::get<2>(ready.top());
            ready.pop();
            if (std::exchange(missing[step], kNone) != 0) {
                continue;  // it was offered again at a lower cost
            }
            order.push_back(step);
            for (const std::uint32_t read : nodes_[step].reads) {
                if (--unread[read] == 1) {
                    std::ranges::for_each(buffers_[read].readers, offer);
                }
            }
            for (const auto& [followers, counts] :
                 {std::pair(&nodes_[step].yields_to, &waiting), {&nodes_[step].before, &missing}}) {
                for (const std::uint32_t next : *followers) {
                    if (--(*counts)[next] == 0) {
                        offer(next);
                    }
                }
            }
        }
        return order;
    }

    /// Computes each value just before it is first needed.
    Order depth_first() const {
        Order order;
        std::vector<bool> seen(nodes_.size());
        std::vector<std::pair<std::uint32_t, std::size_t>> stack;
        for (std::uint32_t last = 0; last < nodes_.size(); ++last) {
            if (nodes_[last].before.empty()) {
                stack.emplace_back(last, 0);
            }
            while (!stack.empty()) {
                const auto [step, next] = stack.back();
                if (stack.back().second++ == nodes_[step].after.size()) {
                    order.push_back(step);
                    stack.pop_back();
                } else if (const std::uint32_t input = nodes_[step].after[next]; !seen[input]) {
                    seen[input] = true;
                    stack.emplace_back(input, 0);
                }
            }
        }
        return order;
    }

    std::int64_t peak(const Order& order) const {
        Order reads(buffers_.size());
        std::int64_t live = 0;
        std::int64_t most = 0;
        for (const std::uint32_t step : order) {
            std::ranges::for_each(nodes_[step].makes, [&](std::uint32_t made) { live += buffers_[made].bytes; });
            most = std::max(most, live);
            for (const std::uint32_t read : nodes_[step].reads) {
                ++reads[read];
                if (reads[read] == buffers_[read].readers.size() && !buffers_[read].kept) {
                    live -= buffers_[read].bytes;
                }
            }
        }
        return most;
    }

    std::vector<Vertex> nodes_;
    std::vector<Buffer> buffers_;
    std::unordered_map<std::uint32_t, Origin> values_;
};

void order_block(const Program& program, Block& block, Schedule schedule, const SizeEstimate& bytes) {
    bool destroys = false;
    // An array that is made from nothing is no use before it is read, and some files make all their weights first.
    std::vector<bool> late;
    const auto is_constant = [&](Slot input) { return !input || program[input].is_constant(); };
    for (Step& step : block.steps) {
        std::ranges::for_each(step.bodies, [&](Block& body) { order_block(program, body, schedule, bytes); });
        destroys = destroys || destroyed_input(program, step);
        late.push_back(step.kernel.affinity == Affinity::Creates && std::ranges::all_of(step.inputs, is_constant));
    }
    if (!destroys && std::ranges::count(late, true) == 0 && schedule == Schedule::Topological) {
        return;
    }
    Dependencies dependencies(program, block);
    std::vector<Step> steps;
    steps.reserve(block.steps.size());
    for (const std::uint32_t at : schedule == Schedule::Memory ? dependencies.lowest_memory(bytes)
                                                               : dependencies.nearest(dependencies.with_late(late))) {
        steps.push_back(std::move(block.steps[at]));
    }
    block.steps = std::move(steps);
}

}  // namespace

void order_steps(Program& program, Schedule schedule, const SizeEstimate& bytes) {
    order_block(program, program.top, schedule, bytes);
}

}  // namespace opscope::exec
