#pragma once

#include "exec/lower/lowering.h"
#include "exec/ops/reduce.h"

// Converters for the ops of Theano, Aesara and PyTensor, under all their names.
namespace opscope::exec {

const Converters& theano_converters();

// Each is in the file of its name.
void add_elementwise_converters(Converters& all);
void add_reduction_converters(Converters& all);
void add_shape_converters(Converters& all);
void add_indexing_converters(Converters& all);
void add_product_converters(Converters& all);
void add_linalg_converters(Converters& all);
void add_neural_converters(Converters& all);
void add_window_converters(Converters& all);
void add_control_converters(Converters& all);
void add_random_converters(Converters& all);
void add_sparse_converters(Converters& all);
void add_xtensor_converters(Converters& all);

/// The attribute `axis`, where None means all axes.
Axes axes_of(const Lowering& node);
/// From the name of a scalar op, or of the reduction itself. Fails for any other.
ScalarOp fold_named(std::string_view name);
/// What a run says when the conditions of an assertion do not hold.
std::string failed_check_message(const Lowering& node);

}  // namespace opscope::exec
