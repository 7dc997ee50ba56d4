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

/// Follows an element back through the rings that ScanKernel keeps.
class ScanRoute {
public:
    ScanRoute(const ScanLayout& layout, const FinishedCall& call)
        : layout_(layout), call_(call), tapped_(layout.input_taps.size()), rings_(tapped_ + layout.mapped) {}

    Crossing of_output(std::size_t output, std::int64_t position) const {
        if (output >= rings_) {
            return of_carried(output - rings_, call_.rounds, position);
        }
        const std::int64_t size = row_size(call_.outputs[output]);
        const std::int64_t written = call_.rounds + history(output);
        const bool is_unwound = output >= layout_.output_taps.size() && written > length(output);
        const std::int64_t ring_row = (position / size + (is_unwound ? written : 0)) % length(output);
        return last_write(output, ring_row, call_.rounds, position % size);
    }

    Crossing of_body_input(const Crossing& to) const {
        if (to.value < layout_.sequences) {
            return {Crossing::kOutside, to.value + 1, to.round * row_size(call_.inputs[to.value + 1]) + to.position};
        }
        std::size_t rest = to.value - layout_.sequences;
        for (std::size_t ring = 0; ring < tapped_; ++ring) {
            const auto& taps = layout_.input_taps[ring];
            if (rest < taps.size()) {
                return last_write(ring, row(ring, to.round + taps[rest]), to.round, to.position);
            }
            rest -= taps.size();
        }
        return of_carried(rest, to.round, to.position);
    }

private:
    static std::int64_t row_size(const Tensor& rows) { return rows.shape().product(1, rows.rank()); }

    std::size_t ring_input(std::size_t ring) const {
        return 1 + layout_.sequences + ring + (ring < tapped_ ? 0 : layout_.carried);
    }
    std::int64_t history(std::size_t ring) const {
        return ring < tapped_ ? -std::ranges::min(layout_.input_taps[ring]) : 0;
    }
    std::int64_t length(std::size_t ring) const {
        const Tensor& input = call_.inputs[ring_input(ring)];
        return ring < tapped_ ? input.dim(0) : input.integer();
    }
    std::int64_t row(std::size_t ring, std::int64_t step) const {
        return ((step + history(ring)) % length(ring) + length(ring)) % length(ring);
    }

    /// The place of a ring's first result among the body's outputs.
    std::size_t first_result(std::size_t ring) const {
        std::size_t place = 0;
        for (std::size_t at = 0; at < ring; ++at) {
            place += at < layout_.output_taps.size() ? layout_.output_taps[at].size() : 1;
        }
        return place;
    }

    Crossing last_write(std::size_t ring, std::int64_t ring_row, std::int64_t before, std::int64_t position) const {
        const Integers taps = ring < layout_.output_taps.size() ? layout_.output_taps[ring] : Integers{0};
        for (std::int64_t step = before - 1; step >= 0; --step) {
            for (std::size_t tap = taps.size(); tap-- > 0;) {
                if (row(ring, step + taps[tap]) == ring_row) {
                    return {step, first_result(ring) + tap, position};
                }
            }
        }
        if (ring >= tapped_) {
            return {.value = kNone};
        }
        return {Crossing::kOutside, ring_input(ring), ring_row * row_size(call_.inputs[ring_input(ring)]) + position};
    }

    Crossing of_carried(std::size_t carried, std::int64_t before, std::int64_t position) const {
        if (before == 0) {
            return {Crossing::kOutside, 1 + layout_.sequences + tapped_ + carried, position};
        }
        return {before - 1, first_result(rings_) + carried, position};
    }

    const ScanLayout& layout_;
    const FinishedCall& call_;
    std::size_t tapped_;
    std::size_t rings_;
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
    Kernel kernel{"scan", Affinity::Anywhere, uses, ScanKernel(layout, mapped_ranks, types)};
    kernel.route = [layout](const FinishedCall& call, const Crossing& to) {
        const ScanRoute route(layout, call);
        return to.round == Crossing::kOutside ? route.of_output(to.value, to.position) : route.of_body_input(to);
    };
    return b.emit(std::move(kernel), inputs, types, std::move(bodies));
}

}  // namespace opscope::exec
