#include "analysis/cost/size_guess.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope {
namespace {

constexpr std::int64_t kGuessedSize = 64;

}  // namespace

void SizeGuess::note_batch(const dialects::Extent& size) {
    if (const dialects::Atom* atom = size.sole_atom()) {
        batches_.insert(atom->key);
    }
}

double SizeGuess::value_of(const dialects::Extent& extent) {
    auto total = static_cast<double>(extent.constant());
    for (const dialects::Monomial& term : extent.terms()) {
        auto part = static_cast<double>(term.coefficient);
        for (const auto& factor : term.factors) {
            part *= value_of(*factor);
        }
        total += part;
    }
    return std::isfinite(total) ? total : 0;
}

double SizeGuess::value_of(const dialects::Atom& atom) {
    if (const auto known = values_.find(atom.key); known != values_.end()) {
        return known->second;
    }
    const double value = atom.kind == dialects::Atom::Kind::Symbol ? symbol_value(atom) : function_value(atom);
    values_[atom.key] = value;
    return value;
}

double SizeGuess::symbol_value(const dialects::Atom& symbol) {
    const std::int64_t size = batches_.contains(symbol.key) ? batch_ : kGuessedSize;
    if (symbol.name.empty()) {
        met_nameless_ = true;
    } else {
        named_[symbol.name] = size;
    }
    return static_cast<double>(size);
}

double SizeGuess::function_value(const dialects::Atom& atom) {
    using Kind = dialects::Atom::Kind;
    const auto argument = [&](std::size_t position) { return value_of(atom.arguments[position]); };
    switch (atom.kind) {
        case Kind::Quotient: return argument(1) != 0 ? std::floor(argument(0) / argument(1)) : 0;
        case Kind::Minimum: return std::min(argument(0), argument(1));
        case Kind::Maximum:
        case Kind::Broadcast: return std::max(argument(0), argument(1));
        case Kind::IsNegative: return argument(0) < 0 ? 1 : 0;
        case Kind::Scaled:
            return std::floor(argument(0) *
                              std::bit_cast<float>(static_cast<std::int32_t>(atom.arguments[1].constant())));
        case Kind::Select:
            if (atom.arguments[0].rests_on_data()) {
                met_branch_ = true;
                return (argument(1) + argument(2)) / 2;
            }
            return argument(argument(0) != 0 ? 1 : 2);
        case Kind::Symbol: break;
    }
    return 0;
}

std::string SizeGuess::text() const {
    constexpr std::size_t kLongest = 120;
    const std::string sizes = join(
        named_, ", ", [](const auto& entry) { return fmt::format("{}={}", printable(entry.first), entry.second); });
    std::vector<std::string> parts;
    if (!sizes.empty()) {
        parts.push_back(shorten(sizes, kLongest));
    }
    if (met_nameless_) {
        parts.push_back(fmt::format("{} for each size that only a run shows", kGuessedSize));
    }
    if (met_branch_) {
        parts.emplace_back("each branch half of the time");
    }
    return join(parts, ", ");
}

}  // namespace opscope
