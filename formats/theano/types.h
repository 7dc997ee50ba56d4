#pragma once

#include "formats/pickle/object.h"
#include "graph/type.h"

namespace opscope::theano {

/// The meaning of a pickled TensorType, GpuArrayType, ScalarType or any other type object.
Type read_type(const pickle::Object& type);

}  // namespace opscope::theano
