#include "tests/support/graphs.h"

#include "base/text.h"
#include "formats/load.h"

namespace opscope::testing {

Model graph_from(std::string_view yaml) {
    std::string text = "opscope: 1\n";
    std::size_t indent = std::string_view::npos;
    for (const std::string_view line : split(yaml, '\n')) {
        if (!trim(line).empty()) {
            indent = std::min(indent, line.find_first_not_of(' '));
            text.append(line.substr(indent)).append("\n");
        }
    }
    return load_bytes(Bytes::own(std::move(text)), "test.yaml");
}

std::string refusal(std::string bytes, const std::string& name) {
    try {
        load_bytes(Bytes::own(std::move(bytes)), name);
    } catch (const InputError& error) {
        return error.what();
    }
    return "(accepted)";
}

}  // namespace opscope::testing
