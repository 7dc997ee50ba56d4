#include "dialects/shapes/einsum.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "dialects/shapes/common_rules.h"

namespace opscope::dialects {

void infer_einsum(Inference& at) {
    const std::string equation = replace_all(replace_all(at.text("equation"), " ", ""), "...", ".");
    const std::size_t arrow = equation.find("->");
    std::map<char, Extents> axes_of_letter;
    std::size_t input = 0;
    for (const std::string_view term : split(std::string_view(equation).substr(0, arrow), ',')) {
        const Extents& shape = at.shape(input++);
        std::int64_t next = 0;
        for (const char letter : term) {
            const std::int64_t count = letter == '.' ? std::ssize(shape) + 1 - std::ssize(term) : 1;
            axes_of_letter[letter] = at.broadcast(axes_of_letter[letter], part_of(shape, next, next + count));
            next += count;
        }
    }
    std::string kept = arrow == std::string::npos ? "" : equation.substr(arrow + 2);
    Extent combinations = 1;
    for (const auto& [letter, axes] : axes_of_letter) {
        combinations = combinations * product(axes);
        if (arrow == std::string::npos && (letter == '.' || std::ranges::count(equation, letter) == 1)) {
            kept += letter;
        }
    }
    Extents result;
    for (const char letter : kept) {
        result = joined(result, axes_of_letter[letter]);
    }
    at.set(result);
    // With more operands, the cost depends on the order in which a runtime takes them.
    if (input >= 2) {
        at.multiply_adds = input == 2 ? combinations : Extent::unknown();
    }
}

}  // namespace opscope::dialects
