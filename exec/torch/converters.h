#pragma once

#include "exec/lower/lowering.h"

namespace opscope::exec {

const Converters& torch_converters();

}  // namespace opscope::exec
