#include "exec/cpu/vectors/definitions.h"

constinit const opscope::exec::VectorLoops opscope::exec::kAvx512Loops = kLoops;
