#include "exec/core/scalar.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "exec/core/tensor.h"

namespace opscope::exec {
namespace {

/// What an op means for bools, where NumPy gives it a meaning.
ScalarOp logical_form(ScalarOp op) {
    switch (op) {
        case ScalarOp::Add:
        case ScalarOp::Max: return ScalarOp::Or;
        case ScalarOp::Mul:
        case ScalarOp::Min: return ScalarOp::And;
        default: return op;
    }
}

void require_supported(DType dtype) {
    if (!is_supported(dtype)) {
        fail("there are no kernels for {}", dtype == DType::Unknown ? "an unknown element type" : dtype_name(dtype));
    }
}

}  // namespace

DType arithmetic_type(DType dtype) {
    if (is_float(dtype)) {
        return dtype == DType::Float64 ? dtype : DType::Float32;
    }
    return dtype == DType::Bool || dtype == DType::UInt64 ? dtype : DType::Int64;
}

DType number_type(DType dtype) {
    return dtype == DType::Bool ? DType::Int64 : arithmetic_type(dtype);
}

bool ScalarProgram::has_loop() const {
    return std::ranges::find(instructions, ScalarOp::While, &Instruction::op) != instructions.end();
}

bool ScalarProgram::may_overwrite(std::size_t input, std::size_t output) const {
    const auto reads_input = [&](const Instruction& instruction) {
        return std::count(instruction.arguments.begin(), instruction.arguments.begin() + info_of(instruction.op).arity,
                          input) > 0;
    };
    return input_type(input) == output_type(output) && std::ranges::count(outputs, input) == 0 && !has_loop() &&
           std::none_of(instructions.begin() + outputs[output] + 1, instructions.end(), reads_input);
}

DType Scalar::dtype() const {
    return builder_->dtype(id_);
}

Scalar Scalar::to(DType dtype) const {
    return builder_->cast(*this, dtype);
}

Scalar Scalar::like(double value) const {
    return builder_->constant(dtype(), value);
}

ScalarBuilder::ScalarBuilder(const std::vector<DType>& input_types) {
    for (const DType dtype : input_types) {
        require_supported(dtype);
        add(ScalarOp::Input, dtype, {});
        ++program_.inputs;
    }
}

Scalars ScalarBuilder::inputs() {
    Scalars inputs;
    for (std::uint32_t id = 0; id < program_.inputs; ++id) {
        inputs.emplace_back(*this, id);
    }
    return inputs;
}

Scalar ScalarBuilder::constant(const Array& value) {
    require_supported(value.dtype());
    if (value.size() != 1 || !value.has_data()) {
        fail("a scalar constant does not hold one number");
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, value.bytes().view.data(), dtype_size(value.dtype()));
    return add(ScalarOp::Constant, value.dtype(), {}, bits);
}

Scalar ScalarBuilder::constant(DType dtype, double value) {
    require_supported(dtype);
    return constant(Array::of_reals(dtype, {}, {&value, 1}));
}

Scalar ScalarBuilder::position() {
    return add(ScalarOp::Position, DType::Int64, {});
}

Scalar ScalarBuilder::cast(Scalar value, DType dtype) {
    require_supported(dtype);
    if (value.dtype() == dtype) {
        return value;
    }
    const DType wide = arithmetic_type(value.dtype());
    return wide == value.dtype() || wide == dtype ? add(ScalarOp::Cast, dtype, {value}) : value.to(wide).to(dtype);
}

Scalar ScalarBuilder::apply(ScalarOp op, const Scalars& arguments) {
    const bool selects = op == ScalarOp::Select;
    DType common = arguments.back().dtype();
    for (std::size_t at = selects ? 1 : 0; at < arguments.size(); ++at) {
        common = promote(common, arguments[at].dtype());
    }
    if (selects) {
        return add(op, common, {arguments[0].to(DType::Bool), arguments[1].to(common), arguments[2].to(common)});
    }
    if (is_bitwise(op) && is_float(common)) {
        fail("the bitwise op '{}' does not take {}", info_of(op).name, dtype_name(common));
    }
    if (is_rounding(op) && !is_float(common)) {
        return arguments[0];
    }
    common = needs_floats(op) && !is_float(common) ? DType::Float64 : common;
    op = common == DType::Bool ? logical_form(op) : op;
    const bool widens_bool = common == DType::Bool && !is_between(op, ScalarOp::And, ScalarOp::Not);
    const DType work = widens_bool ? DType::Int64 : arithmetic_type(common);
    Scalars widened;
    std::ranges::transform(arguments, std::back_inserter(widened), [&](Scalar value) { return value.to(work); });
    return is_comparison(op) ? add(op, DType::Bool, widened) : add(op, work, widened).to(common);
}

Scalars ScalarBuilder::loop(const Scalars& state, Scalar more, const std::function<Scalars(const Scalars&)>& step) {
    Scalars carried;
    for (const Scalar value : state) {
        carried.push_back(add(ScalarOp::Carry, value.dtype(), {value}));
    }
    const Scalar active = add(ScalarOp::Carry, DType::Bool, {more.to(DType::Bool)});
    const Scalar start = add(ScalarOp::Repeat, DType::Bool, {});
    Scalars next = step(carried);
    // A block repeats until its last element is done, so those that are done keep their state.
    for (std::size_t at = 0; at < carried.size(); ++at) {
        next[at] = select(active, next[at].to(carried[at].dtype()), carried[at]);
    }
    next.back() = active & next.back().to(DType::Bool);
    for (std::size_t at = 0; at < next.size(); ++at) {
        add(ScalarOp::Assign, next[at].dtype(), {at < carried.size() ? carried[at] : active, next[at]});
    }
    add(ScalarOp::While, DType::Bool, {active}, start.id());
    return carried;
}

ScalarProgram ScalarBuilder::finish(const Scalars& outputs) {
    const std::vector<Instruction>& all = program_.instructions;
    std::vector<bool> needed(all.size(), program_.has_loop());
    std::ranges::for_each(outputs, [&](Scalar output) { needed[output.id()] = true; });
    for (std::size_t id = all.size(); id-- > 0;) {
        for (int at = 0; needed[id] && at < info_of(all[id].op).arity; ++at) {
            needed[all[id].arguments[at]] = true;
        }
    }
    ScalarProgram program{{}, program_.inputs};
    std::vector<std::uint32_t> renamed(all.size());
    for (std::size_t id = 0; id < all.size(); ++id) {
        if (needed[id] || id < program.inputs) {
            renamed[id] = static_cast<std::uint32_t>(program.instructions.size());
            for (std::uint32_t& argument : program.instructions.emplace_back(all[id]).arguments) {
                argument = renamed[argument];
            }
        }
    }
    std::ranges::for_each(outputs, [&](Scalar output) { program.outputs.push_back(renamed[output.id()]); });
    return program;
}

Scalar ScalarBuilder::add(ScalarOp op, DType dtype, const Scalars& arguments, std::uint64_t bits) {
    Instruction& instruction = program_.instructions.emplace_back(Instruction{op, dtype, {}, bits, term});
    std::ranges::transform(arguments, instruction.arguments.begin(), &Scalar::id);
    return {*this, static_cast<std::uint32_t>(program_.instructions.size() - 1)};
}

Scalar compute(ScalarOp op, const Scalars& arguments) {
    if (arguments.empty() || std::ssize(arguments) != info_of(op).arity) {
        fail("'{}' takes {} arguments, not {}", info_of(op).name, info_of(op).arity, arguments.size());
    }
    return arguments[0].builder().apply(op, arguments);
}

// clang-format off
Scalar operator+(Scalar a, Scalar b) { return compute(ScalarOp::Add, {a, b}); }
Scalar operator-(Scalar a, Scalar b) { return compute(ScalarOp::Sub, {a, b}); }
Scalar operator*(Scalar a, Scalar b) { return compute(ScalarOp::Mul, {a, b}); }
Scalar operator/(Scalar a, Scalar b) { return compute(ScalarOp::Div, {a, b}); }
Scalar operator<(Scalar a, Scalar b) { return compute(ScalarOp::Less, {a, b}); }
Scalar operator<=(Scalar a, Scalar b) { return compute(ScalarOp::LessEqual, {a, b}); }
Scalar operator>(Scalar a, Scalar b) { return b < a; }
Scalar operator>=(Scalar a, Scalar b) { return b <= a; }
Scalar operator&(Scalar a, Scalar b) { return compute(ScalarOp::And, {a, b}); }
Scalar operator|(Scalar a, Scalar b) { return compute(ScalarOp::Or, {a, b}); }
Scalar operator+(Scalar a, double b) { return a + a.like(b); }
Scalar operator-(Scalar a, double b) { return a - a.like(b); }
Scalar operator-(double a, Scalar b) { return b.like(a) - b; }
Scalar operator*(Scalar a, double b) { return a * a.like(b); }
Scalar operator/(double a, Scalar b) { return b.like(a) / b; }
Scalar operator<(Scalar a, double b) { return a < a.like(b); }
Scalar operator>(Scalar a, double b) { return a > a.like(b); }
Scalar operator-(Scalar a) { return compute(ScalarOp::Neg, {a}); }
Scalar operator~(Scalar a) { return compute(ScalarOp::Not, {a}); }
Scalar equal(Scalar a, Scalar b) { return compute(ScalarOp::Equal, {a, b}); }
Scalar is_nan(Scalar x) { return compute(ScalarOp::NotEqual, {x, x}); }
Scalar round_even(Scalar x) { return compute(ScalarOp::RoundEven, {x}); }
Scalar larger(Scalar a, Scalar b) { return compute(ScalarOp::Max, {a, b}); }
Scalar smaller(Scalar a, Scalar b) { return compute(ScalarOp::Min, {a, b}); }
Scalar clamp(Scalar x, double least, double most) { return smaller(larger(x, x.like(least)), x.like(most)); }
Scalar square_root(Scalar x) { return compute(ScalarOp::Sqrt, {x}); }
Scalar magnitude(Scalar x) { return compute(ScalarOp::Abs, {x}); }
Scalar hyperbolic_tangent(Scalar x) { return compute(ScalarOp::Tanh, {x}); }
Scalar exp(Scalar x) { return compute(ScalarOp::Exp, {x}); }
Scalar log(Scalar x) { return compute(ScalarOp::Log, {x}); }
// clang-format on

Scalar select(Scalar condition, Scalar if_true, Scalar if_false) {
    return compute(ScalarOp::Select, {condition, if_true, if_false});
}

Scalar is_inf(Scalar x) {
    if (!is_float(x.dtype())) {
        return x.builder().constant(DType::Bool, 0);
    }
    return equal(magnitude(x), x.like(std::numeric_limits<double>::infinity()));
}

Scalar sign(Scalar x) {
    const Scalar rest = is_float(x.dtype()) || is_signed_integer(x.dtype()) ? select(x < 0, x.like(-1), x) : x;
    return select(x > 0, x.like(1), rest);
}

Scalar sigmoid(Scalar x) {
    return (1 / (exp(-x.to(arithmetic_type(x.dtype()))) + 1)).to(x.dtype());
}

Scalar softplus(Scalar x) {
    const Scalar wide = x.to(arithmetic_type(x.dtype()));
    const Scalar small = compute(ScalarOp::Log1p, {exp(-magnitude(wide))});
    return (larger(wide, wide.like(0)) + small).to(x.dtype());
}

}  // namespace opscope::exec
