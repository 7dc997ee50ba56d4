#pragma once

#include <string_view>

#include "graph/model.h"

// The ways in which Theano, Aesara and PyTensor print types, ops and constants.
namespace opscope::dumps {

/// Why a graph from a text dump cannot be run.
inline constexpr std::string_view kCannotRun =
    "a text dump leaves out the values of constants and the parameters of ops; pickle the function, or save it with "
    "opscope.dump";

/// "TensorType(float32, matrix)", "Matrix(float32, shape=(?, 6))", "int64", "fmatrix". Unknown for other text.
Type parse_printed_type(std::string_view text);

/// "(?, 6)", "(False, True)", "matrix".
std::optional<std::vector<Dim>> parse_printed_shape(std::string_view text);

/// A node with the class and the attributes that a label such as "Sum{axis=1, acc=float64}" shows.
/// Since PyTensor prints an Elemwise as its scalar op, `is_scalar` must tell the two apart.
Node parse_printed_op(std::string_view label, bool is_scalar);

/// An input or a constant, from its label; `type` may be unknown.
Value parse_printed_leaf(std::string_view label, Type type);

}  // namespace opscope::dumps
