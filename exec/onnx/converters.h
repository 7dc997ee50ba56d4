#pragma once

#include "exec/lower/lowering.h"

namespace opscope::exec {

const Converters& onnx_converters();

}  // namespace opscope::exec
