// Extents as people read them, in Python's notation.
#include <algorithm>
#include <bit>
#include <cctype>

#include "base/text.h"
#include "dialects/shapes/extent.h"

namespace opscope::dialects {
namespace {

constexpr std::size_t kLongestExpression = 60;
constexpr int kDeepestReadableAtom = 2;

/// Stands for a part that cannot be written. It makes the whole text too long.
std::string unreadable() {
    return std::string(kLongestExpression + 1, '?');
}

std::string sum_text(const Extent& extent);

std::string as_operand(const std::string& text) {
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return std::ranges::all_of(text, is_plain) ? text : "(" + text + ")";
}

std::string call_text(std::string_view function, const Extents& arguments) {
    std::vector<std::string> texts;
    std::ranges::transform(arguments, std::back_inserter(texts), sum_text);
    std::ranges::sort(texts, std::greater());
    return std::string(function) + "(" + join(texts, ",") + ")";
}

std::string atom_text(const Atom& atom, bool stands_alone) {
    const Extents& arguments = atom.arguments;
    if (atom.depth > kDeepestReadableAtom) {
        return unreadable();
    }
    switch (atom.kind) {
        case Atom::Kind::Symbol: return atom.name.empty() ? unreadable() : as_operand(atom.name);
        case Atom::Kind::Minimum: return call_text("min", arguments);
        case Atom::Kind::Maximum:
        case Atom::Kind::Broadcast: return call_text("max", arguments);
        case Atom::Kind::Quotient: {
            const std::string text = as_operand(sum_text(arguments[0])) + "//" + as_operand(sum_text(arguments[1]));
            return stands_alone ? text : "(" + text + ")";
        }
        case Atom::Kind::Scaled: {
            const auto factor = std::bit_cast<float>(static_cast<std::int32_t>(arguments[1].constant()));
            return "int(" + as_operand(sum_text(arguments[0])) + "*" + format_real(factor) + ")";
        }
        default: return unreadable();
    }
}

std::string without_sign(std::int64_t number) {
    return replace_all(std::to_string(number), "-", "");
}

/// With its sign. The number comes last, so that a size never begins like a number.
std::string term_text(const Monomial& term) {
    const bool is_unit = term.coefficient == 1 || term.coefficient == -1;
    std::vector<std::string> factors;
    for (const auto& factor : term.factors) {
        factors.push_back(atom_text(*factor, is_unit && term.factors.size() == 1));
    }
    std::ranges::sort(factors);
    if (!is_unit) {
        factors.push_back(without_sign(term.coefficient));
    }
    return (term.coefficient < 0 ? "-" : "+") + join(factors, "*");
}

std::string sum_text(const Extent& extent) {
    constexpr std::size_t kMostReadableTerms = 6;
    if (extent.terms().size() > kMostReadableTerms) {
        return unreadable();
    }
    std::vector<std::string> terms;
    std::ranges::transform(extent.terms(), std::back_inserter(terms), term_text);
    std::ranges::sort(terms);
    if (extent.constant() != 0 || terms.empty()) {
        const std::string number = (extent.constant() < 0 ? "-" : "+") + without_sign(extent.constant());
        const bool leads = !terms.empty() && terms[0].starts_with('-');
        terms.insert(leads ? terms.begin() : terms.end(), number);
    }
    const std::string text = join(terms, "");
    return text.starts_with('+') ? text.substr(1) : text;
}

}  // namespace

std::string Extent::text() const {
    if (const Atom* atom = sole_atom(); atom != nullptr && atom->kind == Atom::Kind::Symbol) {
        return atom->name;
    }
    std::string text = sum_text(*this);
    return text.size() <= kLongestExpression ? text : "";
}

}  // namespace opscope::dialects
