#include "graph/trace.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"

namespace opscope {

bool is_library_frame(const Frame& frame) {
    // A folder merely named after a framework is often the user's own project, so a source checkout
    // is known by the package's own subfolders.
    static constexpr std::array kPackages{"/theano/", "/aesara/", "/pytensor/", "/pymc/", "/pymc3/", "/torch/"};
    static constexpr std::array kInsides{"tensor/",        "graph/",    "gof/",     "compile/",   "scan/",
                                         "scan_module/",   "scalar/",   "link/",    "gpuarray/",  "sandbox/",
                                         "gradient.py",    "ifelse.py", "logprob/", "model/core", "pytensorf.py",
                                         "distributions/", "nn/",       "onnx/"};
    static constexpr std::array kInstalled{"/site-packages/", "/dist-packages/", "/lib/python2", "/lib/python3",
                                           "/lib64/python",   "/<frozen ",       "/Lib/"};
    const std::string path = "/" + replace_all(frame.file, "\\", "/");
    const auto holds = [&](std::string_view part) { return contains(path, part); };
    if (frame.file.empty() || std::ranges::any_of(kInstalled, holds)) {
        return true;
    }
    return std::ranges::any_of(kPackages, [&](const std::string& package) {
        return holds(package) && std::ranges::any_of(kInsides, [&](const char* part) { return holds(package + part); });
    });
}

const Frame* user_frame(const Trace& trace) {
    const auto found = std::find_if_not(trace.rbegin(), trace.rend(), is_library_frame);
    return found == trace.rend() ? nullptr : &*found;
}

std::size_t library_depth(const Trace& trace) {
    const Frame* frame = user_frame(trace);
    return frame == nullptr ? SIZE_MAX : static_cast<std::size_t>(&trace.back() - frame);
}

std::string to_string(const Frame& frame) {
    return frame.file + ":" + std::to_string(frame.line);
}

}  // namespace opscope
