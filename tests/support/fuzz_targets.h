#pragma once

#include <string_view>

namespace opscope::testing {

/// Gives the bytes to one parser, and its result to all that would use it. The targets are pickle, onnx, debugprint,
/// dot, yaml, arrays, profile, and run, which loads a graph of any format and runs it.
/// A refusal is a good outcome; any other exception, and any sanitizer's report, is a fault.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace opscope::testing
