#include "exec/cpu/interpreter.h"

#include <list>

namespace opscope::exec {
namespace {

constexpr std::int64_t kShortestRow = 128;

BlockSchedule& schedule_for(const ScalarProgram& program, std::uint64_t varying) {
    using Schedules = std::list<BlockSchedule>;
    std::shared_ptr<void>& compiled = program.compiled[0];
    if (!compiled) {
        compiled = std::make_shared<Schedules>();
    }
    auto& schedules = *static_cast<Schedules*>(compiled.get());
    const auto found = std::ranges::find(schedules, varying, &BlockSchedule::varying);
    return found != schedules.end() ? *found : schedules.emplace_back(program, varying);
}

/// No limit counts the scratch, so a huge program gets short blocks.
std::int64_t block_length(std::size_t buffers) {
    if (buffers > 4096) {
        return 8;
    }
    return buffers <= 4 ? 512 : 256;
}

/// How many elements in a row of `shape` are the same element of the input.
std::int64_t repeats_of(const Tensor& input, const Dims& shape) {
    std::int64_t repeats = 1;
    for (int back = 1; back <= shape.size(); ++back) {
        const int axis = input.rank() - back;
        if (axis >= 0 && input.shape()[axis] > 1 && input.strides()[axis] != 0) {
            break;
        }
        repeats *= shape[shape.size() - back];
    }
    return repeats;
}

}  // namespace

/// A channel's scale, or a row's mean, is cheaper as one number for each row than spread over a block.
/// Gives the inputs that still vary within a row.
std::uint64_t Interpreter::find_rows(const ScalarProgram& program, Tensors inputs, const Dims& shape,
                                     std::uint64_t varying) {
    std::uint64_t within_row = varying;
    for (std::uint32_t at = 0; at < std::min<std::size_t>(inputs.size(), 63); ++at) {
        const std::int64_t repeats = is_varying(varying, at) ? repeats_of(*inputs[at], shape) : 0;
        if (repeats >= kShortestRow) {
            row_length_ = by_row_.empty() ? repeats : std::min(row_length_, repeats);
            by_row_.emplace_back(at, Walk()).second.reset(*inputs[at], shape);
            within_row &= ~(std::uint64_t{1} << at);
        }
    }
    // What is computed once lies in cells that all threads share.
    if (!by_row_.empty() && !schedule_for(program, within_row).once.empty()) {
        by_row_.clear();
    }
    return by_row_.empty() ? varying : within_row;
}

void Interpreter::map(const ScalarProgram& program, Tensors inputs, Tensors outputs) {
    const Dims& shape = outputs[0]->shape();
    const std::int64_t size = shape.product();
    if (size == 0) {
        return;
    }
    std::uint64_t varying = 0;
    for (std::size_t at = 0; at < std::min<std::size_t>(inputs.size(), 63); ++at) {
        varying |= size == 1 || !inputs[at]->is_uniform() ? std::uint64_t{1} << at : 0;
    }
    by_row_.clear();
    if (size > kShortestRow) {
        varying = find_rows(program, inputs, shape, varying);
    }
    BlockSchedule& schedule = schedule_for(program, varying);
    streams_.clear();
    walks_used_ = 0;
    for (std::uint32_t at = 0; at < inputs.size(); ++at) {
        schedule.table[at] = inputs[at]->data();
        if (size > 1 && is_varying(varying, at)) {
            add_stream(at, *inputs[at], shape, size);
        }
    }
    input_streams_ = streams_.size();
    for (std::uint32_t at = 0; at < outputs.size(); ++at) {
        schedule.table[program.inputs + at] = outputs[at]->data();
        if (size > 1) {
            add_stream(program.inputs + at, *outputs[at], shape, size);
        }
    }
    for (const BlockSchedule::Action& action : schedule.once) {
        action.function(schedule.table.data(), action.operands.data(), 1);
    }
    const std::int64_t grain = std::max<std::int64_t>(4 * kGrain / (schedule.cost + 3), 256);
    pool_.share(size, grain, [&](std::int64_t begin, std::int64_t end, int number) {
        Worker& worker = workers_[number];
        const bool alone = end - begin == size;
        if (!alone) {
            worker.table = schedule.table;
        }
        run_range(schedule, alone ? schedule.table.data() : worker.table.data(), worker, begin, end);
    });
}

void Interpreter::add_stream(std::uint32_t entry, const Tensor& tensor, const Dims& shape, std::int64_t size) {
    const bool flat = tensor.size() == size && tensor.is_contiguous();
    streams_.push_back({entry, flat ? tensor.data() : nullptr, tensor.item_size(), walks_used_});
    if (!flat) {
        walks_.resize(std::max(walks_.size(), walks_used_ + 1));
        walks_[walks_used_++].reset(tensor, shape);
    }
}

void Interpreter::run_range(const BlockSchedule& schedule, void** table, Worker& worker, std::int64_t begin,
                            std::int64_t end) const {
    const std::size_t buffers = schedule.registers + walks_used_;
    const std::int64_t block = std::min(block_length(buffers), end - begin);
    // One more cache line keeps the buffers from falling into the same sets of the cache.
    const auto pitch = static_cast<std::size_t>(divide_up(block, 8) + 1) * 64;
    if (worker.scratch.size() < buffers * pitch + 64) {
        worker.scratch.resize(buffers * pitch + 64);
    }
    std::byte* scratch = worker.scratch.data() + (-reinterpret_cast<std::uintptr_t>(worker.scratch.data()) & 63U);
    for (std::uint32_t at = 0; at < schedule.registers; ++at) {
        table[schedule.first_register + at] = scratch + (walks_used_ + at) * pitch;
    }
    table[schedule.position] = &worker.position;
    for (std::int64_t row_end = begin, count = 0; begin < end; begin += count) {
        if (begin == row_end) {
            row_end = by_row_.empty() ? end : std::min((begin / row_length_ + 1) * row_length_, end);
            for (const auto& [entry, walk] : by_row_) {
                table[entry] = walk.address(begin);
            }
            for (const BlockSchedule::Action& action : schedule.spreads) {
                action.function(table, action.operands.data(), std::min(block, row_end - begin));
            }
        }
        worker.position = begin;
        count = std::min(block, row_end - begin);
        for (std::size_t at = 0; at < streams_.size(); ++at) {
            const Stream& stream = streams_[at];
            void* direct = stream.base != nullptr ? stream.base + begin * stream.item_size
                                                  : walks_[stream.walk].contiguous_range(begin, count);
            table[stream.entry] = direct != nullptr ? direct : scratch + stream.walk * pitch;
            if (direct == nullptr && at < input_streams_) {
                walks_[stream.walk].read(begin, count, table[stream.entry]);
            }
        }
        run_block(schedule, table, count);
        for (const Stream& stream : std::span(streams_).subspan(input_streams_)) {
            if (stream.base == nullptr && table[stream.entry] == scratch + stream.walk * pitch) {
                walks_[stream.walk].write(begin, count, table[stream.entry]);
            }
        }
        progress_.throw_if_stopped();
    }
}

void Interpreter::run_block(const BlockSchedule& schedule, void* const* table, std::int64_t count) const {
    const BlockSchedule::Action* first = schedule.each_block.data();
    for (const auto *next = first, *end = first + schedule.each_block.size(); next != end;) {
        const BlockSchedule::Action& action = *next++;
        if (action.function != nullptr) {
            action.function(table, action.operands.data(), count);
        } else if (const auto* active = static_cast<const std::uint8_t*>(table[action.operands[1]]);
                   std::count(active, active + count, 0) < count) {
            progress_.throw_if_stopped();
            next = first + action.operands[2];
        }
    }
}

}  // namespace opscope::exec
