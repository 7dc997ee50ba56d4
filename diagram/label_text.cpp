#include "diagram/label_text.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope {

std::string substitute(std::string_view formula, std::map<std::size_t, std::string>& constants) {
    std::string text;
    std::vector<std::size_t> used;
    while (!formula.empty()) {
        const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        const auto length = std::max<std::size_t>(std::ranges::find_if_not(formula, is_word) - formula.begin(), 1);
        const auto position = formula[0] == 'i' ? parse_integer(formula.substr(1, length - 1)) : std::nullopt;
        if (const auto found = position ? constants.find(*position) : constants.end(); found != constants.end()) {
            text += found->second.starts_with('-') ? "(" + found->second + ")" : found->second;
            used.push_back(found->first);
        } else {
            text += formula.substr(0, length);
        }
        formula.remove_prefix(length);
    }
    for (const std::size_t position : used) {
        constants.erase(position);
    }
    return text;
}

std::string round_numbers(std::string_view text) {
    std::string rounded;
    while (!text.empty()) {
        const std::string_view digits = text.substr(0, std::max<std::size_t>(text.find_first_not_of("0123456789."), 1));
        const std::size_t point = digits.find('.');
        const auto number =
            point != std::string_view::npos && digits.size() - point > 7 ? parse_real(digits) : std::nullopt;
        if (!number) {
            rounded += digits;
        } else if (*number < 1) {
            rounded += fmt::format("{:#.4g}", *number);
        } else {
            rounded += fmt::format("{:.3f}", *number);
        }
        text.remove_prefix(digits.size());
    }
    return rounded;
}

std::map<std::size_t, std::string> small_constants(const Model& model, const Graph& graph, const Node& node) {
    std::map<std::size_t, std::string> found;
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        if (const ValueId id = node.inputs[position]; id != kNone && is_small_constant(model, graph, id)) {
            found[position] = round_numbers(small_constant_text(model, graph, id));
        }
    }
    return found;
}

std::string name_in_scope(const Node& node) {
    return node.scope.empty() ? node.name : node.name.substr(node.name.rfind('/') + 1);
}

std::string sign_of(ChangeKind kind) {
    switch (kind) {
        case ChangeKind::Added: return "+ ";
        case ChangeKind::Removed: return "− ";
        default: return "";
    }
}

std::string time_text(const Subject& subject, const Marks& marks) {
    const double share = subject.percent_of_time(marks);
    return fmt::format("{} · {:.{}f}%", format_seconds(marks.seconds), share, share < 9.95 ? 1 : 0);
}

std::string cost_text(const Marks& marks) {
    std::vector<std::string> parts;
    if (marks.parameters > 0) {
        parts.push_back(short_count(static_cast<double>(marks.parameters)) + " params");
    }
    if (marks.multiply_adds > 0) {
        parts.push_back(short_count(marks.multiply_adds) + " MACs");
    }
    return join(parts, " · ");
}

std::string transfer_text(const Subject& subject, const TransferProfile& transfer) {
    return fmt::format("{} to {}, {}", format_bytes(transfer.bytes), transfer.to_device ? "device" : "host",
                       format_seconds(per_call(*subject.overlay().profile, transfer.seconds)));
}

}  // namespace opscope
