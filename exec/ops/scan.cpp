#include "exec/core/call.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

/// Tapped and mapped outputs are ring buffers: the graph may keep only the last few steps of one.
class ScanKernel {
public:
    ScanKernel(ScanLayout layout, std::vector<int> mapped_ranks, std::vector<DType> types)
        : layout_(std::move(layout)),
          mapped_ranks_(std::move(mapped_ranks)),
          types_(std::move(types)),
          tapped_(layout_.input_taps.size()),
          rings_(tapped_ + layout_.mapped) {
        for (std::size_t at = 0; at < tapped_; ++at) {
            rings_[at].history = -std::ranges::min(layout_.input_taps[at]);
        }
    }

    void operator()(Call& call) {
        const std::int64_t steps = call.in(0).integer();
        start(call, steps);
        std::int64_t step = 0;
        for (bool more = true; more && step < steps; ++step) {
            call.runtime().report_progress(step, steps);
            set_inputs(call, step);
            call.run_body(call.body());
            store_outputs(call, step);
            more = !layout_.as_while || call.value(call.body().outputs.back()).real() == 0;
            call.finish_body(call.body());
        }
        for (std::size_t at = layout_.output_taps.size(); steps > 0 && at < rings_.size(); ++at) {
            unwind(call, at, step, steps);
        }
    }

private:
    struct Ring {
        std::int64_t history = 0;  ///< rows before the first step's
        std::int64_t length = 0;
    };

    std::int64_t row(std::size_t ring, std::int64_t step) const {
        const std::int64_t position = step + rings_[ring].history;
        const std::int64_t length = rings_[ring].length;
        return position >= 0 && position < length ? position : (position % length + length) % length;
    }

    void start(Call& call, std::int64_t steps) {
        if (steps < 0) {
            fail("the number of steps is negative: {}", steps);
        }
        std::size_t input = 1;
        for (; input <= layout_.sequences; ++input) {
            if (call.in(input).dim(0) < steps) {
                fail("sequence {} has {} rows, fewer than the {} steps", input - 1, call.in(input).dim(0), steps);
            }
        }
        for (std::size_t at = 0; at < tapped_; ++at) {
            rings_[at].length = (call.out(at) = call.writable(input++)).dim(0);
        }
        for (std::size_t at = 0; at < layout_.carried; ++at) {
            call.out(rings_.size() + at) = call.in(input++);
        }
        for (std::size_t at = tapped_; at < rings_.size(); ++at) {
            rings_[at].length = call.in(input++).integer();
            if (steps == 0) {
                call.out(at, types_[at], Dims::filled(mapped_ranks_[at - tapped_], 0));
            }
        }
        if (steps > 0 && std::ranges::any_of(rings_, [](const Ring& ring) { return ring.length <= 0; })) {
            fail("an output has no room for even one step");
        }
    }

    void set_inputs(Call& call, std::int64_t step) const {
        const Slot* next = call.body().inputs.data();
        for (std::size_t at = 0; at < layout_.sequences; ++at) {
            call.value(*next++) = call.in(at + 1).at(step);
        }
        for (std::size_t at = 0; at < tapped_; ++at) {
            for (const std::int64_t tap : layout_.input_taps[at]) {
                call.value(*next++) = call.out(at).at(row(at, step + tap));
            }
        }
        for (std::size_t at = rings_.size(); at < call.outputs(); ++at) {
            call.value(*next++) = std::move(call.out(at));
        }
    }

    void store_outputs(Call& call, std::int64_t step) const {
        // A result that is a view of a ring could be overwritten by the results stored before it.
        for (const Slot slot : call.body().outputs) {
            Tensor& result = call.value(slot);
            for (std::size_t at = 0; at < tapped_; ++at) {
                if (result.storage() == call.out(at).storage()) {
                    result = call.copy_of(result);
                }
            }
        }
        const Slot* next = call.body().outputs.data();
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            if (at < layout_.output_taps.size()) {
                for (const std::int64_t tap : layout_.output_taps[at]) {
                    store(call, call.out(at).at(row(at, step + tap)), call.value(*next++));
                }
            } else if (at < rings_.size()) {
                if (step == 0 && at >= tapped_) {
                    call.out(at, types_[at], Dims{rings_[at].length} + call.value(*next).shape());
                }
                store(call, call.out(at).at(row(at, step)), call.value(*next++));
            } else {
                call.out(at) = call.value(*next++);
            }
        }
    }

    static void store(const Call& call, const Tensor& target, const Tensor& result) {
        if (result.size() != target.size() && result.size() != 1) {
            fail("a step gives shape {} for an output whose rows have shape {}", to_string(result.shape()),
                 to_string(target.shape()));
        }
        call.assign(target, result);
    }

    /// Puts the oldest row first, clears the rows never written, and drops those of the steps that `until` saved.
    void unwind(Call& call, std::size_t ring, std::int64_t done, std::int64_t steps) const {
        Tensor& result = call.out(ring);
        const std::int64_t length = rings_[ring].length;
        const std::int64_t written = std::max<std::int64_t>(done + rings_[ring].history, 0);
        const std::int64_t oldest = row(ring, done);
        if (written > length && oldest != 0) {
            Tensor ordered = call.make(result.dtype(), result.shape());
            call.assign(ordered.sliced(0, 0, length - oldest), result.sliced(0, oldest, length - oldest));
            call.assign(ordered.sliced(0, length - oldest, oldest), result.sliced(0, 0, oldest));
            result = std::move(ordered);
        } else if (written < length) {
            call.clear(result.sliced(0, written, length - written));
            result = result.sliced(0, 0, std::max<std::int64_t>(length - (steps - done), 0));
        }
    }

    ScanLayout layout_;
    std::vector<int> mapped_ranks_;
    std::vector<DType> types_;
    std::size_t tapped_;
    std::vector<Ring> rings_;
};

}  // namespace

Slots scan(Builder& b, const ScanLayout& layout, const Slots& inputs, const std::vector<int>& mapped_ranks,
           const Emitter& body) {
    const std::size_t tapped = layout.input_taps.size();
    const std::vector<DType> tapped_types = b.dtypes(part(inputs, 1 + layout.sequences, tapped));
    const std::vector<DType> carried_types = b.dtypes(part(inputs, 1 + layout.sequences + tapped, layout.carried));
    std::vector<DType> input_types = b.dtypes(part(inputs, 1, layout.sequences));
    std::vector<DType> stored_types;
    for (std::size_t at = 0; at < tapped; ++at) {
        input_types.insert(input_types.end(), layout.input_taps[at].size(), tapped_types[at]);
        stored_types.insert(stored_types.end(), at < layout.output_taps.size() ? layout.output_taps[at].size() : 1,
                            tapped_types[at]);
    }
    input_types.insert(input_types.end(), carried_types.begin(), carried_types.end());

    std::vector<DType> types = tapped_types;
    std::vector<Block> bodies;
    bodies.push_back(b.block(input_types, [&](const Slots& inner) {
        Slots outputs = body(inner);
        for (const std::vector<DType>& more :
             {b.dtypes(part(outputs, stored_types.size(), layout.mapped)), carried_types}) {
            types.insert(types.end(), more.begin(), more.end());
            stored_types.insert(stored_types.end(), more.begin(), more.end());
        }
        part(outputs, 0, stored_types.size() + (layout.as_while ? 1 : 0));
        for (std::size_t at = 0; at < stored_types.size(); ++at) {
            outputs[at] = cast(b, outputs[at], stored_types[at]);
        }
        return outputs;
    }));
    bodies[0].output_uses = Uses(stored_types.size(), Use::Data);
    bodies[0].output_uses.push_back(Use::Host);
    Uses uses{Use::Host};
    uses.insert(uses.end(), layout.sequences + tapped + layout.carried, Use::Data);
    uses.push_back(Use::Host);
    return b.emit({"scan", Affinity::Anywhere, uses, ScanKernel(layout, mapped_ranks, types)}, inputs, types,
                  std::move(bodies));
}

}  // namespace opscope::exec
