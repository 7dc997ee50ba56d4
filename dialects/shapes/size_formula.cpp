#include "dialects/shapes/size_formula.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/text.h"

namespace opscope::dialects {
namespace {

constexpr std::size_t kLongestSizeFormula = 4096;
constexpr int kDeepestSizeFormula = 32;

class FormulaParser {
public:
    struct Unreadable {};

    FormulaParser(std::string_view text, const SizeOfName& size_of) : rest_(text), size_of_(size_of) {}

    Extent whole() {
        Extent value = terms();
        if (!rest_.empty()) {
            throw Unreadable();
        }
        return value;
    }

private:
    bool take(std::string_view token) {
        rest_ = trim(rest_);
        const bool is_next = rest_.starts_with(token);
        rest_.remove_prefix(is_next ? token.size() : 0);
        return is_next;
    }

    void expect(std::string_view token) {
        if (!take(token)) {
            throw Unreadable();
        }
    }

    std::string_view word() {
        rest_ = trim(rest_);
        const auto is_part = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
        const std::string_view found(rest_.begin(), std::ranges::find_if_not(rest_, is_part));
        rest_.remove_prefix(found.size());
        if (found.empty()) {
            throw Unreadable();
        }
        return found;
    }

    Extent terms() {
        if (++depth_ > kDeepestSizeFormula) {
            throw Unreadable();
        }
        Extent value = take("-") ? 0 - factors() : factors();
        while (true) {
            if (take("+")) {
                value = value + factors();
            } else if (take("-")) {
                value = value - factors();
            } else {
                --depth_;
                return value;
            }
        }
    }

    Extent factors() {
        Extent value = operand();
        while (true) {
            if (take("*")) {
                value = value * operand();
            } else if (take("//")) {
                value = divide_down(value, operand());
            } else {
                return value;
            }
        }
    }

    Extent operand() {
        if (take("(")) {
            Extent value = terms();
            expect(")");
            return value;
        }
        const std::string_view name = word();
        if (const auto number = parse_integer(name)) {
            return *number;
        }
        if (!take("(")) {
            return size_of_(std::string(name));
        }
        if (name == "Symbol") {
            return symbol();
        }
        Extents arguments{terms()};
        while (take(",")) {
            arguments.push_back(terms());
        }
        expect(")");
        return apply(to_lower(name), arguments);
    }

    /// What follows the name, such as positive=True, is passed over.
    Extent symbol() {
        expect("'");
        const std::string name(word());
        rest_.remove_prefix(std::min(rest_.find(')'), rest_.size()));
        expect(")");
        return size_of_(name);
    }

    static Extent apply(const std::string& function, const Extents& arguments) {
        if (function == "add" || function == "integer" || function == "identity") {
            return sum(arguments);
        }
        if (function == "mul") {
            return product(arguments);
        }
        if (function == "min" || function == "max") {
            return std::accumulate(arguments.begin() + 1, arguments.end(), arguments[0],
                                   function == "min" ? minimum : maximum);
        }
        if (arguments.size() != 2) {
            throw Unreadable();
        }
        if (function == "floordiv" || function == "cleandiv") {
            return divide_down(arguments[0], arguments[1]);
        }
        if (function == "mod" || function == "pythonmod") {
            return arguments[0] - divide_down(arguments[0], arguments[1]) * arguments[1];
        }
        constexpr std::int64_t kHighestPower = 8;
        const std::int64_t power = arguments[1].number().value_or(-1);
        if ((function == "pow" || function == "powbynatural") && power >= 0 && power <= kHighestPower) {
            return product(Extents(power, arguments[0]));
        }
        throw Unreadable();
    }

    std::string_view rest_;
    const SizeOfName& size_of_;
    int depth_ = 0;
};

}  // namespace

std::optional<Extent> parse_size_formula(std::string_view text, const SizeOfName& size_of) {
    if (text.size() > kLongestSizeFormula) {
        return std::nullopt;
    }
    try {
        return FormulaParser(text, size_of).whole();
    } catch (const FormulaParser::Unreadable&) {
        return std::nullopt;
    }
}

}  // namespace opscope::dialects
