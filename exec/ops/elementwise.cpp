#include "exec/ops/elementwise.h"

#include <cmath>

#include "exec/core/call.h"
#include "exec/ops/shape.h"

namespace opscope::exec {
namespace {

/// A device limits the bytes of a kernel's parameters.
constexpr std::size_t kMostDeviceOperands = 42;

class MapKernel {
public:
    /// With `shaped`, one more input gives the shape.
    MapKernel(ScalarProgram program, bool shaped)
        : program_(std::move(program)), shaped_(shaped), inputs_(program_.inputs), outputs_(program_.outputs.size()) {
        constexpr std::size_t kMostTried = 16;
        for (std::size_t output = 0; output < outputs_.size(); ++output) {
            auto& candidates = reusable_.emplace_back();
            for (std::size_t input = 0; input < std::min(inputs_.size(), kMostTried); ++input) {
                if (program_.may_overwrite(input, output)) {
                    candidates.push_back(input);
                }
            }
        }
    }

    void operator()(Call& call) {
        Dims shape = shaped_ ? call.in(inputs_.size()).to_dims() : Dims();
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            const Tensor& input = call.in(at);
            inputs_[at] = &input;
            if (input.dtype() != program_.input_type(at)) {
                fail("input {} is {}, not {}", at, dtype_name(input.dtype()), dtype_name(program_.input_type(at)));
            }
            broadcast_into(shape, input.shape());
        }
        for (std::size_t at = 0; at < outputs_.size(); ++at) {
            const auto reused = std::ranges::find_if(reusable_[at], [&](std::size_t input) {
                return call.can_overwrite(input) && inputs_[input]->shape() == shape && inputs_[input]->is_contiguous();
            });
            outputs_[at] = reused == reusable_[at].end() ? &call.out(at, program_.output_type(at), shape)
                                                         : &(call.out(at) = *inputs_[*reused]);
        }
        call.backend().map(program_, inputs_, outputs_);
    }

    const ScalarProgram& program() const { return program_; }

private:
    ScalarProgram program_;
    bool shaped_;
    std::vector<const Tensor*> inputs_;
    std::vector<const Tensor*> outputs_;
    std::vector<std::vector<std::size_t>> reusable_;  ///< for each output, the inputs whose memory it may take
};

Slots emit_map(Builder& b, Slots inputs, Slot shape, const Formulas& formulas) {
    ScalarBuilder scalars(b.dtypes(inputs));
    Scalars arguments = scalars.inputs();
    Kernel kernel{"map", shape ? Affinity::Creates : Affinity::Anywhere};
    if (shape) {
        arguments.push_back(scalars.position());
        kernel.uses = Uses(inputs.size(), Use::Data);
        kernel.uses.push_back(Use::Host);
        inputs.push_back(shape);
    }
    ScalarProgram program = scalars.finish(formulas(arguments));
    b.spend(program.instructions.size() * sizeof(Instruction));
    std::vector<DType> types;
    for (std::size_t at = 0; at < program.outputs.size(); ++at) {
        types.push_back(program.output_type(at));
    }
    if (types.empty()) {
        fail("it has no outputs");
    }
    const auto lacking = std::ranges::find_if_not(program.instructions, has_device_form, &Instruction::op);
    if (lacking != program.instructions.end()) {
        kernel.affinity = Affinity::Host;
        kernel.lacking = info_of(lacking->op).name;
    } else if (program.inputs + types.size() > kMostDeviceOperands) {
        kernel.affinity = Affinity::Host;
        kernel.lacking = fmt::format("an expression with more than {} inputs and outputs", kMostDeviceOperands);
    }
    kernel.run = MapKernel(std::move(program), static_cast<bool>(shape));
    return b.emit(std::move(kernel), std::move(inputs), types);
}

std::int64_t range_length(const Tensor& start, const Tensor& stop, const Tensor& step) {
    if (step.real() == 0) {
        fail("the step of a range is zero");
    }
    const bool exact = !is_float(start.dtype()) && !is_float(stop.dtype()) && !is_float(step.dtype());
    const long double span = exact ? static_cast<long double>(stop.integer()) - start.integer() : 0;
    const long double length = std::ceil(exact ? span / step.integer() : (stop.real() - start.real()) / step.real());
    if (!(length < 1e17)) {
        fail("the range from {} to {} by {} is too long", start.real(), stop.real(), step.real());
    }
    return length > 0 ? static_cast<std::int64_t>(length) : 0;
}

}  // namespace

Slots map_many(Builder& b, const Slots& inputs, const Formulas& formulas) {
    return emit_map(b, inputs, {}, formulas);
}

Slot map(Builder& b, const Slots& inputs, const Formula& formula) {
    return map_many(b, inputs, [&](const Scalars& values) { return Scalars{formula(values)}; })[0];
}

Slot map(Builder& b, ScalarOp op, const Slots& inputs) {
    return map(b, inputs, [op](const Scalars& values) { return compute(op, values); });
}

const ScalarProgram* expression_of(const Kernel& kernel) {
    const auto* mapping = kernel.run.target<MapKernel>();
    return mapping != nullptr ? &mapping->program() : nullptr;
}

Slot cast(Builder& b, Slot x, DType dtype) {
    if (b.dtype(x) == dtype) {
        return x;
    }
    const Array* known = b.constant_of(x);
    if (known != nullptr && dtype == DType::Int64 && !is_float(known->dtype())) {
        return b.constant(Array::of_integers(dtype, known->shape(), known->integers()));
    }
    return map(b, {x}, [dtype](const Scalars& values) { return values[0].to(dtype); });
}

Slots cast(Builder& b, const Slots& values, DType dtype) {
    Slots results;
    std::ranges::transform(values, std::back_inserter(results), [&](Slot value) { return cast(b, value, dtype); });
    return results;
}

Slot generate(Builder& b, Slot shape, const Slots& inputs, const Formula& formula) {
    b.dtype(shape);
    return emit_map(b, inputs, shape, [&](const Scalars& values) { return Scalars{formula(values)}; })[0];
}

Slot counting(Builder& b, Slot shape) {
    return generate(b, shape, {}, [](const Scalars& v) { return v[0]; });
}

Slot positions_along(Builder& b, Slot x, std::int64_t axis) {
    return counting(b, dimension(b, x, axis));
}

Slot arange(Builder& b, Slot start, Slot stop, Slot step, DType dtype) {
    const Slot length = compute_shape(b, {start, stop, step}, {Use::Host}, [](Call& call) {
        return Dims{range_length(call.in(0), call.in(1), call.in(2))};
    });
    return generate(b, length, {start, step}, [dtype](const Scalars& v) {
        const DType work = arithmetic_type(dtype);
        return (v[0].to(work) + v[2].to(work) * v[1].to(work)).to(dtype);
    });
}

Slot diagonal_numbers(Builder& b, Slot rows, Slot columns) {
    const Slot zero = b.integer(0);
    const Slot one = b.integer(1);
    const Slot down = expand_dims(b, arange(b, zero, rows, one, DType::Int64), {1});
    return map(b, ScalarOp::Sub, {arange(b, zero, columns, one, DType::Int64), down});
}

Slot triangle(Builder& b, Slot x, bool lower, Slot k) {
    const Slot numbers = diagonal_numbers(b, dimension(b, x, -2), dimension(b, x, -1));
    return map(b, {x, numbers, k},
               [lower](const Scalars& v) { return select(lower ? v[1] <= v[2] : v[1] >= v[2], v[0], v[0].like(0)); });
}

}  // namespace opscope::exec
