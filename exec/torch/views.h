#pragma once

#include "exec/ops/indexing.h"
#include "exec/torch/arguments.h"

namespace opscope::exec::torch {

/// The indices of a select or a slice, or of their scatter forms.
std::vector<Index> basic_indices(const Arguments& a);

/// `last` along that axis, and all of the axes before it.
std::vector<Index> along(int axis, const Index& last);

}  // namespace opscope::exec::torch
