#include "analysis/variables/words.h"

#include <array>

#include "base/text.h"

namespace opscope {

std::string_view role_word(VariableRole role) {
    constexpr std::array<std::string_view, 5> kWords{"free", "observed", "deterministic", "potential", "data"};
    return kWords[static_cast<std::size_t>(role)];
}

std::string definition_text(const ModelVariable& variable) {
    if (variable.role == VariableRole::Data) {
        return "Data";
    }
    const std::string parameters = join(variable.parameters, ", ", &VariableParameter::text);
    return printable(variable.distribution.empty() ? parameters : variable.distribution + "(" + parameters + ")");
}

std::string axes_text(const ModelVariable& variable) {
    return join(variable.axes, " × ", [](const VariableAxis& axis) {
        const std::string size = axis.size >= 0 ? format_count(axis.size) : "?";
        return axis.name.empty() ? size : printable(axis.name) + (axis.size >= 0 ? " (" + size + ")" : "");
    });
}

}  // namespace opscope
