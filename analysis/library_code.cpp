#include "analysis/library_code.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/word_list.h"

namespace opscope {
namespace {

constexpr std::string_view kFrameworks = "theano aesara pytensor torch";

/// The folders from the package's own down to the file. Empty for Python's standard library.
std::vector<std::string_view> path_in_package(std::string_view path) {
    std::vector<std::string_view> parts = split(path, '/');
    const auto installed =
        std::ranges::find_if(parts, [](std::string_view part) { return part.ends_with("-packages"); });
    if (installed != parts.end()) {
        return {installed + 1, parts.end()};
    }
    const auto is_package = [](std::string_view part) { return among(part, kFrameworks) || among(part, "pymc pymc3"); };
    const auto checkout = std::find_if(parts.rbegin(), parts.rend(), is_package);
    return {checkout == parts.rend() ? parts.end() : checkout.base() - 1, parts.end()};
}

/// Whether the frame is part of how a framework turns an operator or a call into a node.
bool only_builds_nodes(const std::vector<std::string_view>& path, const Frame& frame) {
    if (path.size() < 2) {
        return path.empty();
    }
    const bool is_core =
        among(path[1], "tensor graph gof compile scalar scan scan_module link gpuarray sandbox fx jit onnx") ||
        path[1].starts_with('_') || frame.function.starts_with('_');
    // A dump files Python's own library among the packages.
    const bool is_standard = path[0].starts_with("python3.");
    return is_standard || path[0] == "numpy" || (among(path[0], kFrameworks) && is_core);
}

}  // namespace

std::optional<LibraryCode> library_code_of(const Trace& trace) {
    std::optional<LibraryCode> found;
    std::string inner;
    std::string outer;
    auto frame = trace.rbegin();
    for (; frame != trace.rend() && is_library_frame(*frame); ++frame) {
        const std::string file = replace_all(frame->file, "\\", "/");
        const std::vector<std::string_view> path = path_in_package(file);
        // A comprehension or a lambda has no name that would help.
        if (only_builds_nodes(path, *frame) ||
            (frame->function.starts_with('<') && frame + 1 != trace.rend() && frame[1].file == frame->file)) {
            continue;
        }
        outer = frame->function.empty() ? "a function" : shorten(printable(frame->function), 60);
        if (!found) {
            const std::string package = shorten(printable(path[0]), 60);
            const std::string place =
                shorten(printable(join(std::span(path).subspan(path.size() > 1 ? 1 : 0), "/")), 120);
            inner = outer;
            found = {package, fmt::format("{} of {} ({}:{})", inner, package, place, frame->line)};
        }
    }
    // A trace that is cut short does not reach the function that the user called.
    if (found && outer != inner && frame != trace.rend()) {
        found->place += " by way of " + outer;
    }
    return found;
}

}  // namespace opscope
