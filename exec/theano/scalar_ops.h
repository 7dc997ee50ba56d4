#pragma once

#include "exec/core/scalar.h"
#include "graph/model.h"

// The scalar ops of the Theano family, as expressions.
namespace opscope::exec {

/// Applies a plain scalar op whose result has this type.
Scalar apply_scalar_op(std::string_view name, const Attributes& attributes, const Scalars& arguments, DType result);

/// Applies the scalar op that `node` is or holds, which may be a Composite or a ScalarLoop.
Scalars apply_scalar_node(ScalarBuilder& builder, const Model& model, const Graph& graph, const Node& node,
                          const Scalars& arguments);

/// The values with these ids in a Composite's graph.
Scalars evaluate_scalar_graph(ScalarBuilder& builder, const Model& model, const Graph& graph, const Scalars& arguments,
                              const std::vector<ValueId>& wanted);

}  // namespace opscope::exec
