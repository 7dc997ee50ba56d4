#pragma once

#include "exec/torch/arguments.h"

// The converters, one file for each family of ops.
namespace opscope::exec::torch {

void add_activations(AtenConverters& all);
void add_arithmetic(AtenConverters& all);
void add_control(Converters& all);
void add_creation(AtenConverters& all);
void add_indexing(AtenConverters& all);
void add_layout(AtenConverters& all);
void add_normalization(AtenConverters& all);
void add_products(AtenConverters& all);
void add_recurrent(AtenConverters& all);
void add_reductions(AtenConverters& all);
void add_resampling(AtenConverters& all);
void add_views(AtenConverters& all);
void add_windows(AtenConverters& all);

/// One fused kernel over the arguments in `names`, each converted to the type that the result is computed in.
Slot map_arguments(const Arguments& a, std::string_view names, const Formula& formula);

/// x, with `values` at these row-major positions.
Slot assigned_at(Builder& b, Slot x, Slot positions, Slot values);

/// One vector of indices for each axis.
Slots nonzero_by_axis(Builder& b, Slot x, int rank);

/// The vector norm of that order, which may be 0 or infinite.
Slot norm_along(Builder& b, Slot x, double order, const Axes& axes, bool keeps_axes);

/// A row of nothing but -inf gives zeros, and not NaN.
Slot softmax_or_zeros(Builder& b, Slot scores, std::int64_t axis);

}  // namespace opscope::exec::torch
