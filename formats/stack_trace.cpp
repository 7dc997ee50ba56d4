#include "formats/stack_trace.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace opscope {
namespace {

std::optional<Frame> make_frame(std::string_view file, std::string_view number, std::string_view function) {
    const auto line = parse_integer(trim(number));
    if (!line || *line < 0 || *line > INT32_MAX || file.empty()) {
        return std::nullopt;
    }
    return Frame{std::string(file), static_cast<int>(*line), std::string(trim(function))};
}

std::optional<Frame> python_frame(std::string_view line) {
    const std::size_t number = line.rfind("\", line ");
    if (!line.starts_with("File \"") || number == std::string_view::npos || number < 6) {
        return std::nullopt;
    }
    const std::string_view rest = line.substr(number + 8);
    const std::size_t function = rest.find(", in ");
    return make_frame(line.substr(6, number - 6), rest.substr(0, function),
                      function == std::string_view::npos ? "" : rest.substr(function + 5));
}

std::optional<Frame> script_frame(std::string_view line) {
    const std::size_t close = line.rfind("): ");
    const std::size_t open = line.rfind('(', close);
    if (close != std::string_view::npos && open != std::string_view::npos) {
        return make_frame(line.substr(0, open), line.substr(open + 1, close - open - 1), line.substr(close + 3));
    }
    const std::size_t colon = line.rfind(".py:");  // "m.py:3:0"
    return colon == std::string_view::npos
               ? std::nullopt
               : make_frame(line.substr(0, colon + 3), split(line.substr(colon + 4), ':')[0], "");
}

}  // namespace

Trace parse_stack_trace(std::string_view text) {
    Trace trace;
    bool is_python = false;
    for (const std::string_view raw : split(text, '\n')) {
        const std::string_view line = trim(raw);
        if (auto frame = python_frame(line)) {
            trace.push_back(std::move(*frame));
            is_python = true;
        } else if (is_python) {
            trace.back().text = trace.back().text.empty() ? line : trace.back().text;
        } else if (auto scripted = script_frame(line)) {
            trace.push_back(std::move(*scripted));
        }
    }
    if (!is_python) {
        std::ranges::reverse(trace);  // TorchScript lists the innermost frame first
    }
    return trace;
}

}  // namespace opscope
