#include "exec/inputs/generate.h"

#include <cmath>
#include <cstring>

#include "base/hash.h"

namespace opscope::exec {
namespace {

std::uint64_t random_bits(const Recipe& recipe, std::int64_t position) {
    return Hash().add(recipe.seed).add(static_cast<std::uint64_t>(position)).value();
}

double real_at(const Recipe& recipe, std::int64_t position, std::int64_t count) {
    const auto uniform = [&](std::int64_t at) { return static_cast<double>(random_bits(recipe, at) >> 11U) * 0x1p-53; };
    const std::size_t rank = recipe.shape.size();
    if (recipe.positive_definite && rank >= 2 && recipe.shape[rank - 1] == recipe.shape[rank - 2]) {
        const std::int64_t order = recipe.shape.back();
        const std::int64_t row = position / order % order;
        const std::int64_t column = position % order;
        const double shared = uniform(std::min(position, position + (column - row) * (order - 1)));
        return shared / static_cast<double>(order) + (row == column ? 1 : 0);
    }
    if (recipe.weights && rank >= 2) {
        const std::int64_t fan = rank == 2 ? std::max(recipe.shape[0], recipe.shape[1]) : count / recipe.shape[0];
        return (2 * uniform(position) - 1) / std::sqrt(static_cast<double>(fan));
    }
    return 0.05 + 0.9 * uniform(position);
}

}  // namespace

Array generate_array(const Recipe& recipe, const Progress& progress) {
    constexpr std::int64_t kBatch = 1 << 14;
    const std::int64_t count = element_count(recipe.shape);
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(count) * dtype_size(recipe.dtype));
    std::vector<double> values;
    for (std::int64_t first = 0; first < count; first += kBatch) {
        progress.throw_if_stopped();
        values.clear();
        for (std::int64_t at = first; at < std::min(first + kBatch, count); ++at) {
            if (recipe.only_value) {
                values.push_back(static_cast<double>(*recipe.only_value));
                continue;
            }
            const auto choice =
                static_cast<std::int64_t>(random_bits(recipe, at) % static_cast<std::uint64_t>(recipe.choices));
            values.push_back(is_float(recipe.dtype) ? real_at(recipe, at, count)
                                                    : static_cast<double>(recipe.least + choice));
        }
        bytes += Array::of_reals(recipe.dtype, {std::ssize(values)}, values).bytes().view;
    }
    return {recipe.dtype, recipe.shape, Bytes::own(std::move(bytes))};
}

}  // namespace opscope::exec
