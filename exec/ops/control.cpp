#include "exec/ops/control.h"

#include <limits>

#include "base/text.h"
#include "exec/core/call.h"
#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

Slots cast_each(Builder& b, Slots values, const std::vector<DType>& types, std::size_t first = 0) {
    part(values, first, types.size());
    for (std::size_t at = 0; at < types.size(); ++at) {
        values[first + at] = cast(b, values[first + at], types[at]);
    }
    return values;
}

Slots emit_with_body(Builder& b, Kernel kernel, const Slots& inputs, const Slots& like, Block body) {
    std::vector<Block> bodies;
    const std::vector<DType> types = b.dtypes(like);
    bodies.push_back(std::move(body));
    return b.emit(std::move(kernel), inputs, types, std::move(bodies));
}

void require_same_shape(const Tensor& stack, int leading, const Tensor& item) {
    const Dims earlier = stack.shape().part(leading, stack.rank());
    if (earlier != item.shape()) {
        fail("a result changes shape between steps, from {} to {}", to_string(earlier), to_string(item.shape()));
    }
}

/// Stores `item` as row `step`, doubling the stack when it is full.
void push(const Call& call, Tensor& stack, const Tensor& item, std::int64_t step, std::int64_t expected) {
    if (step == 0) {
        stack = call.make(item.dtype(), Dims{expected} + item.shape());
    }
    require_same_shape(stack, 1, item);
    if (step == stack.dim(0)) {
        Tensor larger = call.make(item.dtype(), Dims{2 * step} + item.shape());
        call.assign(larger.sliced(0, 0, step), stack);
        stack = std::move(larger);
    }
    call.assign(stack.at(step), item);
}

void run_loop(Call& call, const std::vector<DType>& types) {
    const Block& body = call.body();
    const std::size_t carried = call.inputs() - 2;
    const std::int64_t trips = call.has(0) ? call.in(0).integer() : std::numeric_limits<std::int64_t>::max();
    const std::int64_t expected = call.has(1) ? std::min<std::int64_t>(trips, 16) : trips;
    for (std::size_t at = 0; at < carried; ++at) {
        call.out(at) = call.in(at + 2);
    }
    std::int64_t step = 0;
    for (bool more = !call.has(1) || call.in(1).real() != 0; more && step < trips; ++step) {
        call.runtime().report_progress(step, call.has(1) ? 0 : trips);
        call.value(body.inputs[0]).allocate(*call.runtime().host_memory, DType::Int64, {});
        *call.value(body.inputs[0]).data<std::int64_t>() = step;
        for (std::size_t at = 0; at < carried; ++at) {
            call.value(body.inputs[at + 1]) = std::move(call.out(at));
        }
        call.run_body(body);
        more = !call.has(1) || call.value(body.outputs[0]).real() != 0;
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            if (at < carried) {
                call.out(at) = call.value(body.outputs[at + 1]);
            } else {
                push(call, call.out(at), call.value(body.outputs[at + 1]), step, expected);
            }
        }
        call.finish_body(body);
    }
    for (std::size_t at = carried; at < call.outputs(); ++at) {
        call.out(at) = step == 0 ? call.make(types[at], {0}) : call.out(at).sliced(0, 0, step);
    }
}

Crossing route_loop(const FinishedCall& call, const Crossing& to) {
    const bool is_output = to.round == Crossing::kOutside;
    if (!is_output && to.value == 0) {
        return {.value = kNone};
    }
    const std::size_t result = is_output ? to.value : to.value - 1;
    if (result + 2 >= call.inputs.size()) {
        const std::int64_t row = call.outputs[result].size() / call.rounds;
        return {to.position / row, result + 1, to.position % row};
    }
    const std::int64_t earlier = is_output ? call.rounds : to.round;
    if (earlier == 0) {
        return {Crossing::kOutside, result + 2, to.position};
    }
    return {earlier - 1, result + 1, to.position};
}

/// With nothing to map over, the sizes of an output's core axes come from the inputs that name them.
Dims named_core_shape(const Call& call, const Signature& signature, std::size_t output) {
    Dims shape;
    for (const std::string& name : signature.outputs[output]) {
        shape.push_back(parse_integer(name).value_or(0));
        for (std::size_t input = 0; input < call.inputs(); ++input) {
            const auto& names = signature.inputs[input];
            if (const auto found = std::ranges::find(names, name); found != names.end()) {
                shape[shape.size() - 1] = call.in(input).dim(found - names.end());
            }
        }
    }
    return shape;
}

/// The core of x at a row-major position in the batch.
Tensor core_at(const Tensor& x, int core_rank, const Dims& batch, std::int64_t position) {
    const Dims core = x.shape().part(x.rank() - core_rank, x.rank());
    const Tensor spread = x.broadcast_to(batch + core);
    return x.restrided(core, spread.strides().part(batch.size(), spread.rank()),
                       offset_at(batch, spread.strides(), position));
}

void run_vectorized(Call& call, const Signature& signature, const std::vector<DType>& types) {
    const Block& body = call.body();
    const auto core_rank = [&](std::size_t input) { return static_cast<int>(signature.inputs[input].size()); };
    Dims batch;
    for (std::size_t at = 0; at < call.inputs(); ++at) {
        if (call.in(at).rank() < core_rank(at)) {
            fail("input {} has fewer axes than the signature names", at);
        }
        broadcast_into(batch, call.in(at).shape().part(0, call.in(at).rank() - core_rank(at)));
    }
    const std::int64_t count = checked_size(batch);
    for (std::size_t at = 0; count == 0 && at < call.outputs(); ++at) {
        call.out(at, types[at], batch + named_core_shape(call, signature, at));
    }
    for (std::int64_t position = 0; position < count; ++position) {
        call.runtime().report_progress(position, count);
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            call.value(body.inputs[at]) = core_at(call.in(at), core_rank(at), batch, position);
        }
        call.run_body(body);
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            const Tensor& core = call.value(body.outputs[at]);
            const Tensor& result = position == 0 ? call.out(at, types[at], batch + core.shape()) : call.out(at);
            require_same_shape(result, batch.size(), core);
            call.assign(core_at(result, core.rank(), batch, position), core);
        }
        call.finish_body(body);
    }
}

Crossing route_vectorized(const FinishedCall& call, const Crossing& to, const Signature& signature) {
    if (to.round == Crossing::kOutside) {
        const std::int64_t core = call.outputs[to.value].size() / call.rounds;
        return {to.position / core, to.value, to.position % core};
    }
    const auto batch_of = [&](std::size_t input) {
        const Dims& shape = call.inputs[input].shape();
        return shape.part(0, shape.size() - static_cast<int>(signature.inputs[input].size()));
    };
    Dims batch;
    for (std::size_t at = 0; at < call.inputs.size(); ++at) {
        broadcast_into(batch, batch_of(at));
    }
    const Dims own = batch_of(to.value);
    const std::int64_t core = call.inputs[to.value].size() / own.product();
    return {Crossing::kOutside, to.value, position_before_broadcast(own, batch, to.round) * core + to.position};
}

std::vector<std::vector<std::string>> parse_operands(std::string_view text) {
    std::vector<std::vector<std::string>> operands;
    for (const std::string_view group : split(text, ')')) {
        if (const std::size_t open = group.find('('); open != std::string_view::npos) {
            auto& names = operands.emplace_back();
            for (const std::string_view name : split(group.substr(open + 1), ',')) {
                if (!trim(name).empty()) {
                    names.emplace_back(trim(name));
                }
            }
        }
    }
    return operands;
}

}  // namespace

Slots if_else(Builder& b, Slot condition, const Slots& if_true, const Slots& if_false) {
    const auto run = [](Call& call) {
        const std::size_t first = call.in(0).real() != 0 ? 1 : 1 + call.outputs();
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            call.out(at) = call.in(first + at);
        }
    };
    b.dtype(condition);
    const std::vector<DType> types = b.dtypes(if_true);
    if (if_false.size() != types.size()) {
        fail("its two sides have different numbers of values");
    }
    return b.emit(
        {.name = "if_else", .affinity = Affinity::Anywhere, .uses = {Use::Host, Use::Data}, .run = run, .lazy = true},
        Slots{condition} + if_true + cast_each(b, if_false, types), types);
}

Slots branch(Builder& b, Slot condition, const Emitter& if_true, const Emitter& if_false) {
    const auto run = [](Call& call) {
        const Block& body = call.body(call.in(0).real() != 0 ? 0 : 1);
        call.run_body(body);
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            call.out(at) = call.value(body.outputs[at]);
        }
        call.finish_body(body);
    };
    std::vector<Block> bodies;
    bodies.push_back(b.block({}, if_true));
    const std::vector<DType> types = b.dtypes(bodies[0].outputs);
    bodies.push_back(b.block({}, [&](const Slots& none) { return cast_each(b, if_false(none), types); }));
    Kernel kernel{"branch", Affinity::Anywhere, {Use::Host}, run};
    kernel.route = [](const FinishedCall&, const Crossing& to) { return Crossing{0, to.value, to.position}; };
    return b.emit(std::move(kernel), {condition}, types, std::move(bodies));
}

Slots loop(Builder& b, Slot trips, Slot condition, const Slots& carried, const Emitter& body) {
    if (!trips && !condition) {
        fail("the loop has neither a count nor a condition, so it never ends");
    }
    std::vector<DType> input_types = b.dtypes(carried);
    input_types.insert(input_types.begin(), DType::Int64);
    Block block = b.block(input_types, [&](const Slots& inputs) {
        Slots outputs = cast_each(b, body(inputs), b.dtypes(carried), 1);
        outputs[0] = condition ? outputs[0] : inputs[0];
        return outputs;
    });
    block.input_uses = {Use::Host, Use::Data};
    block.output_uses = block.input_uses;
    const Slots results = part(block.outputs, 1);
    const auto run = [types = b.dtypes(results)](Call& call) { run_loop(call, types); };
    Kernel kernel{"loop", Affinity::Anywhere, {Use::Host, Use::Host, Use::Data}, run};
    kernel.route = route_loop;
    return emit_with_body(b, std::move(kernel), Slots{trips, condition} + carried, results, std::move(block));
}

Signature parse_signature(std::string_view text) {
    const std::size_t arrow = text.find("->");
    if (arrow == std::string_view::npos) {
        fail("{} is not a signature", quoted(text));
    }
    return {parse_operands(text.substr(0, arrow)), parse_operands(text.substr(arrow))};
}

Slots vectorize(Builder& b, const Signature& signature, const Slots& inputs, const Emitter& core) {
    Block block = b.block(b.dtypes(inputs), core);
    const Slots results = block.outputs;
    if (signature.inputs.size() != inputs.size() || signature.outputs.size() != results.size()) {
        fail("its signature does not fit its inputs and outputs");
    }
    Kernel kernel{"vectorize", Affinity::Anywhere, {Use::Data}, [signature, types = b.dtypes(results)](Call& call) {
                      run_vectorized(call, signature, types);
                  }};
    kernel.route = [signature](const FinishedCall& call, const Crossing& to) {
        return route_vectorized(call, to, signature);
    };
    // One transfer of the whole batch is better than one for each matrix.
    for_each_step(block, [&](const Step& step) {
        if (step.kernel.affinity == Affinity::Host) {
            kernel.affinity = Affinity::Host;
            kernel.lacking = step.kernel.lacking.empty() ? step.kernel.name : step.kernel.lacking;
        }
    });
    return emit_with_body(b, std::move(kernel), inputs, results, std::move(block));
}

}  // namespace opscope::exec
