// Costs in a few characters.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "analysis/cost.h"
#include "base/text.h"

namespace opscope {
namespace {

/// "batch_size" is "batch", and "past_sequence_length" is "past_seq".
std::string short_axis_name(std::string_view name) {
    for (const std::string_view ending : {"_size", "_length"}) {
        if (name.size() > ending.size() && name.ends_with(ending)) {
            name.remove_suffix(ending.size());
        }
    }
    return replace_all(name, "sequence", "seq");
}

/// Empty if it cannot be written.
std::string factor_text(const std::shared_ptr<const dialects::Atom>& factor) {
    const bool is_symbol = factor->kind == dialects::Atom::Kind::Symbol;
    const std::string text =
        printable(is_symbol ? short_axis_name(factor->name) : dialects::Extent::of_atom(factor).text());
    const bool is_compound = !text.ends_with(')') && text.find_first_of("+-*/ ") != std::string::npos;
    return is_compound || factor->kind == dialects::Atom::Kind::Quotient ? "(" + text + ")" : text;
}

std::string power_text(int power) {
    constexpr std::array<std::string_view, 4> kSmall{"", "", "²", "³"};
    return power < std::ssize(kSmall) ? std::string(kSmall[power]) : fmt::format("^{}", power);
}

/// With its sign in front. Empty if it cannot be written.
std::string product_text(const dialects::Monomial& term) {
    std::map<std::string, int> powers;
    for (const auto& factor : term.factors) {
        ++powers[factor_text(factor)];
    }
    if (powers.contains("") || powers.contains("()")) {
        return "";
    }
    std::string text = term.coefficient < 0 ? " - " : " + ";
    text += short_count(std::abs(static_cast<double>(term.coefficient)));
    for (const auto& [factor, power] : powers) {
        text += "·" + factor + power_text(power);
    }
    const bool is_unit = !powers.empty() && (term.coefficient == 1 || term.coefficient == -1);
    return is_unit ? replace_all(text, " 1·", " ") : text;
}

/// The largest coefficient comes first. Empty if it cannot be written.
std::string expression_text(const dialects::Extent& extent) {
    std::vector<std::pair<std::int64_t, std::string>> terms;
    for (const dialects::Monomial& term : extent.terms()) {
        terms.emplace_back(term.coefficient, product_text(term));
    }
    if (extent.constant() != 0) {
        terms.emplace_back(extent.constant(), product_text({extent.constant()}));
    }
    std::ranges::sort(terms, std::greater());
    std::string text;
    for (const auto& [coefficient, term] : terms) {
        if (term.empty()) {
            return "";
        }
        text += term;
    }
    return std::string(trim(text.starts_with(" + ") ? text.substr(3) : text));
}

}  // namespace

std::string short_count(double count) {
    constexpr std::array<std::string_view, 7> kLetters{"", "k", "M", "G", "T", "P", "E"};
    std::size_t step = 0;
    for (; std::abs(count) >= 999.5 && step + 1 < kLetters.size(); ++step) {
        count /= 1000;
    }
    return fmt::format("{:.3g}{}", count, kLetters[step]);
}

std::string with_unit(double count, std::string_view unit) {
    std::string text = short_count(count);
    text.insert(text.find_last_of("0123456789") + 1, " ");
    return text.append(unit);
}

std::string weight_bytes_text(std::int64_t bytes) {
    return with_unit(static_cast<double>(bytes), "B");
}

std::string parameters_text(std::int64_t parameters) {
    return short_count(static_cast<double>(parameters)) + (parameters == 1 ? " parameter" : " parameters");
}

std::string multiply_adds_text(const Cost& cost, std::size_t most) {
    if (const std::optional<std::int64_t> number = cost.multiply_adds.number()) {
        return short_count(static_cast<double>(*number));
    }
    std::string text = expression_text(cost.multiply_adds);
    if (text.empty() || shorten(text, most) != text) {
        return "≈" + short_count(cost.estimate);
    }
    return text;
}

}  // namespace opscope
