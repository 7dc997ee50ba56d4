#pragma once

#include <set>
#include <string>
#include <string_view>

namespace opscope::onnx {

/// The files of external data that any tensor of a ModelProto names, also in a function that nothing calls.
/// Throws Damage.
std::set<std::string> external_files(std::string_view model);

}  // namespace opscope::onnx
