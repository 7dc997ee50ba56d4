#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/core/scalar_op.h"
#include "graph/array.h"

// Elementwise expressions. The CPU interprets a ScalarProgram over blocks, and the GPU compiles it.
namespace opscope {
struct Node;
}

namespace opscope::exec {

struct Instruction {
    ScalarOp op = ScalarOp::Constant;
    DType dtype = DType::Unknown;              ///< of the result
    std::array<std::uint32_t, 4> arguments{};  ///< earlier instructions
    std::uint64_t bits = 0;                    ///< a Constant's bytes, or the position of a While's Repeat
    const Node* term = nullptr;                ///< the op of a fused node's inner graph that it is a part of
};

/// Starts with one Input instruction for each input.
struct ScalarProgram {
    std::vector<Instruction> instructions;
    std::uint32_t inputs = 0;
    std::vector<std::uint32_t> outputs;
    /// What a back end has compiled of it: the CPU's first, then the device's.
    mutable std::array<std::shared_ptr<void>, 2> compiled;

    DType input_type(std::size_t input) const { return instructions[input].dtype; }
    DType output_type(std::size_t output) const { return instructions[outputs[output]].dtype; }
    bool has_loop() const;
    /// Whether the output may take the input's memory: the input is not read once the output is written.
    bool may_overwrite(std::size_t input, std::size_t output) const;
};

class ScalarBuilder;

/// A value in an expression that is being built. Operators promote by NumPy's rules, and a plain number
/// takes the type of the other operand.
class Scalar {
public:
    Scalar(ScalarBuilder& builder, std::uint32_t id) : builder_(&builder), id_(id) {}

    ScalarBuilder& builder() const { return *builder_; }
    std::uint32_t id() const { return id_; }
    DType dtype() const;
    Scalar to(DType dtype) const;
    /// A constant of this value's type.
    Scalar like(double value) const;

private:
    ScalarBuilder* builder_;
    std::uint32_t id_;
};

using Scalars = std::vector<Scalar>;

class ScalarBuilder {
public:
    explicit ScalarBuilder(const std::vector<DType>& input_types);
    ScalarBuilder(const ScalarBuilder&) = delete;
    ScalarBuilder& operator=(const ScalarBuilder&) = delete;

    Scalars inputs();
    /// Of an array with one element.
    Scalar constant(const Array& value);
    Scalar constant(DType dtype, double value);
    Scalar position();
    Scalar cast(Scalar value, DType dtype);
    /// The result has the promoted type of the arguments; integers become float64 for an op that needs floats.
    Scalar apply(ScalarOp op, const Scalars& arguments);
    /// Replaces `state` by `step(state)` for as long as `more` holds. `step` returns the new state, then the new
    /// `more`.
    Scalars loop(const Scalars& state, Scalar more, const std::function<Scalars(const Scalars&)>& step);

    DType dtype(std::uint32_t id) const { return program_.instructions[id].dtype; }
    /// Leaves out what the outputs do not need.
    ScalarProgram finish(const Scalars& outputs);

    /// What new instructions get as theirs.
    const Node* term = nullptr;

private:
    Scalar add(ScalarOp op, DType dtype, const Scalars& arguments, std::uint64_t bits = 0);

    ScalarProgram program_;
};

/// Fails when there is no argument or the wrong number.
Scalar compute(ScalarOp op, const Scalars& arguments);

Scalar operator+(Scalar a, Scalar b);
Scalar operator-(Scalar a, Scalar b);
Scalar operator*(Scalar a, Scalar b);
Scalar operator/(Scalar a, Scalar b);
Scalar operator<(Scalar a, Scalar b);
Scalar operator<=(Scalar a, Scalar b);
Scalar operator>(Scalar a, Scalar b);
Scalar operator>=(Scalar a, Scalar b);
Scalar operator&(Scalar a, Scalar b);
Scalar operator|(Scalar a, Scalar b);
Scalar operator+(Scalar a, double b);
Scalar operator-(Scalar a, double b);
Scalar operator-(double a, Scalar b);
Scalar operator*(Scalar a, double b);
Scalar operator/(double a, Scalar b);
Scalar operator<(Scalar a, double b);
Scalar operator>(Scalar a, double b);
Scalar operator-(Scalar a);
Scalar operator~(Scalar a);

Scalar equal(Scalar a, Scalar b);
Scalar select(Scalar condition, Scalar if_true, Scalar if_false);
Scalar is_nan(Scalar x);
Scalar is_inf(Scalar x);
Scalar sign(Scalar x);
Scalar round_even(Scalar x);
Scalar larger(Scalar a, Scalar b);
Scalar smaller(Scalar a, Scalar b);
Scalar clamp(Scalar x, double least, double most);
Scalar square_root(Scalar x);
Scalar magnitude(Scalar x);
Scalar hyperbolic_tangent(Scalar x);
Scalar exp(Scalar x);
Scalar log(Scalar x);
Scalar sigmoid(Scalar x);
Scalar softplus(Scalar x);

/// The type that arithmetic on `dtype` is carried out in: float32, float64, int64, uint64 or bool.
DType arithmetic_type(DType dtype);
/// The same, with int64 for bool.
DType number_type(DType dtype);

}  // namespace opscope::exec
