#pragma once

#include <chrono>
#include <string_view>
#include <thread>

#include "formats/load.h"

namespace opscope::testing {

/// Tight limits, so that each input is quick.
const LoadOptions& fuzz_load_options();

/// Sets the flag after a while, or when the thread is destroyed.
std::jthread stop_after(std::atomic<bool>& stop, std::chrono::milliseconds patience);

/// Gives the bytes to one parser, and its result to all that would use it. The targets are pickle, onnx, debugprint,
/// dot, yaml, arrays, profile, torch, and run, which loads a graph of any format and runs it.
/// A refusal is a good outcome; any other exception, and any sanitizer's report, is a fault.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace opscope::testing
