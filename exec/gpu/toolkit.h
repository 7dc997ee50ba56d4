#pragma once

#include <string>
#include <vector>

// Which of the installed CUDA Toolkits serves a card, and where its libraries are.
namespace opscope::exec::cuda {

/// The major versions that opscope can use.
inline constexpr int kOldestToolkit = 12;
inline constexpr int kNewestToolkit = 13;

/// The newest toolkit that works with a driver's version, such as 12040, and a compute capability, such as 86.
/// Fails when the driver is too old for all.
int newest_toolkit_for(int driver_version, int capability);

/// The paths to try in turn for a library such as "libnvrtc.so", of no toolkit newer than `newest`. The folders that
/// the user names come first, whichever version they hold.
std::vector<std::string> toolkit_paths(const std::string& file, int newest);

}  // namespace opscope::exec::cuda
