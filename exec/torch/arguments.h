#pragma once

#include <set>

#include "dialects/torch/schema.h"
#include "exec/lower/lowering.h"
#include "exec/onnx/common.h"

namespace opscope::exec::torch {

// These steps suit any family.
using onnx::add_optional;
using onnx::align;
using onnx::fold;
using onnx::kInfinity;
using onnx::reshape_by;
using onnx::reshape_like;
using onnx::split_evenly;
using onnx::transpose;
using onnx::view_like;
using onnx::widen;

/// The arguments of an ATen node, by name, with their defaults. One converter serves all overloads of an op, so the
/// arguments that it asks for are noted, and a node with any other is refused.
class Arguments {
public:
    explicit Arguments(const Lowering& lowering);

    const Lowering& n;
    Builder& b;

    /// False for None, and for an argument that this overload lacks.
    bool has(std::string_view name) const;
    /// The first argument, whatever it is called.
    Slot self() const { return value(schema_.arguments.at(0).name); }
    int rank() const { return n.rank(0); }
    /// A tensor, or a number as a scalar.
    Slot value(std::string_view name) const;
    Slot optional(std::string_view name) const { return has(name) ? value(name) : Slot(); }
    /// The tensors of a list, or the scalars of a list of numbers. None is left out.
    Slots list(std::string_view name) const;
    /// A list of integers as a vector.
    Slot sizes(std::string_view name) const;
    /// Of a tensor or a symbolic number; null for a Python number. `item` counts within a list.
    const Type* type(std::string_view name, std::size_t item = 0) const;

    // These fail for what the graph computes.
    const Attribute& literal(std::string_view name) const;
    std::int64_t integer(std::string_view name) const { return literal(name).as_integer(); }
    Integers integers(std::string_view name) const { return has(name) ? literal(name).as_integers() : Integers(); }
    double real(std::string_view name) const { return literal(name).as_real(); }
    double real(std::string_view name, double otherwise) const { return has(name) ? real(name) : otherwise; }
    bool flag(std::string_view name) const { return has(name) && integer(name) != 0; }
    std::string text(std::string_view name) const { return has(name) ? literal(name).as_text() : ""; }
    /// An axis of the first argument, counted from the front.
    int axis(std::string_view name) const { return checked_axis(integer(name), std::max(rank(), 1)); }
    /// Whether it is a Python number of that value.
    bool is(std::string_view name, double number) const;
    /// For arguments that do not change the result. `names` have spaces between them.
    void ignore(std::string_view names) const;

    DType result_type() const { return n.output_dtype(); }
    /// The type that the result is computed in.
    DType work_type() const { return number_type(result_type()); }
    const std::string& op() const { return schema_.name; }

    void refuse_unread() const;

private:
    Slot number(const Attribute& given) const;
    dialects::torch::Positions positions(std::string_view name) const;

    const dialects::torch::Schema& schema_;
    mutable std::set<std::string, std::less<>> read_;
};

/// Lowers the node as ONNX's op of that name, for the ops that both families define alike.
Slots as_onnx(const Arguments& a, std::string op, Attributes attributes, const Slots& inputs, std::size_t outputs = 1);

/// The converters of ATen's ops, by Schema::name.
class AtenConverters {
public:
    explicit AtenConverters(Converters& all) : all_(all) {}

    /// `convert` takes the Arguments, and gives a Slot or Slots. It need not know whether the op works in place.
    template <class Convert>
    void add(std::string_view names, Convert convert) {
        add_converter(names, [convert = std::move(convert)](const Arguments& a) { return Slots{convert(a)}; });
    }

private:
    void add_converter(std::string_view names, const std::function<Slots(const Arguments&)>& convert);

    Converters& all_;
};

}  // namespace opscope::exec::torch
