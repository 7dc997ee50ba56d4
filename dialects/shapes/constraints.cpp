#include "dialects/shapes/constraints.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

namespace opscope::dialects {
namespace {

using AtomPointer = std::shared_ptr<const Atom>;

/// Each choice looks at all open constraints again. Past this many looks the rest are left to the run to test.
constexpr std::int64_t kMostLooks = 2'000'000;
constexpr int kLongestChainOfBindings = 1000;

void collect_symbols(const Extent& extent, std::unordered_set<std::uint64_t>& seen, std::vector<AtomPointer>& symbols) {
    for (const Monomial& term : extent.terms()) {
        for (const AtomPointer& factor : term.factors) {
            if (!seen.insert(factor->key).second) {
                continue;
            }
            if (factor->kind == Atom::Kind::Symbol) {
                symbols.push_back(factor);
            }
            for (const Extent& argument : factor->arguments) {
                collect_symbols(argument, seen, symbols);
            }
        }
    }
}

/// Named symbols come first, so that results speak of them where there is a choice.
bool is_older(const AtomPointer& first, const AtomPointer& second) {
    return std::tie(first->serial, first->name) < std::tie(second->serial, second->name);
}

std::vector<AtomPointer> symbols_in(const Extent& extent) {
    std::unordered_set<std::uint64_t> seen;
    std::vector<AtomPointer> symbols;
    collect_symbols(extent, seen, symbols);
    std::ranges::sort(symbols, is_older);
    return symbols;
}

/// An extent that is `coefficient * atom + constant`.
struct Line {
    std::int64_t coefficient;
    const Atom* atom;
    std::int64_t constant;
};

std::optional<Line> as_line(const Extent& extent) {
    if (extent.terms().size() != 1 || extent.terms()[0].factors.size() != 1) {
        return std::nullopt;
    }
    const Monomial& term = extent.terms()[0];
    return Line{term.coefficient, term.factors[0].get(), extent.constant()};
}

/// The value of the symbol that makes `difference` zero, if a sum shows it and it can be a size.
std::optional<Extent> solve_for(const AtomPointer& symbol, const Extent& difference) {
    const auto is_linear = [&](const Monomial& term) {
        return term.factors.size() == 1 && term.factors[0]->key == symbol->key;
    };
    const auto term = std::ranges::find_if(difference.terms(), is_linear);
    if (term == difference.terms().end()) {
        return std::nullopt;
    }
    const Extent rest = Extent::of_atom(symbol) * term->coefficient - difference;
    Extent value = divide_down(rest, term->coefficient);
    const std::vector<AtomPointer> others = symbols_in(rest);
    const bool recurs = std::ranges::count(others, symbol->key, &Atom::key) > 0;
    const bool has_its_sign = !symbol->is_nonnegative || value.is_nonnegative();
    if (recurs || !has_its_sign || value * term->coefficient != rest) {
        return std::nullopt;
    }
    return value;
}

}  // namespace

Assignment::Assignment(std::vector<Constraint> constraints) : pending_(std::move(constraints)), work_left_(kMostLooks) {
    propagate();
}

Extent Assignment::resolve(const AtomPointer& atom) const {
    if (const auto known = resolved_.find(atom->key); known != resolved_.end()) {
        return known->second;
    }
    Extent result;
    if (atom->kind != Atom::Kind::Symbol) {
        Extents arguments;
        for (const Extent& argument : atom->arguments) {
            arguments.push_back(resolve(argument));
        }
        result = arguments == atom->arguments ? Extent::of_atom(atom) : evaluate(atom->kind, arguments);
    } else if (const auto binding = bound_.find(atom->key); binding != bound_.end()) {
        result = resolve(binding->second);
        binding->second = result;
    } else {
        result = Extent::of_atom(atom);
    }
    resolved_.emplace(atom->key, result);
    return result;
}

Extent Assignment::resolve(const Extent& extent) const {
    if (extent.number() || bound_.empty()) {
        return extent;
    }
    if (depth_ > kLongestChainOfBindings) {
        return Extent::any_integer();
    }
    ++depth_;
    Extent total = extent.constant();
    for (const Monomial& term : extent.terms()) {
        Extent part = term.coefficient;
        for (const AtomPointer& factor : term.factors) {
            part = part * resolve(factor);
        }
        total = total + part;
    }
    --depth_;
    return total;
}

Extents Assignment::open_symbols(const Extent& extent) const {
    Extents symbols;
    std::ranges::transform(symbols_in(resolve(extent)), std::back_inserter(symbols), Extent::of_atom);
    return symbols;
}

std::int64_t Assignment::least(const Extent& symbol) const {
    const Atom* atom = symbol.sole_atom();
    const auto found = atom != nullptr ? least_.find(atom->key) : least_.end();
    return found != least_.end() ? found->second : 0;
}

void Assignment::equate(const Extent& left, const Extent& right) {
    Constraint constraint{Constraint::Kind::Equal, left, right};
    if (!settle(constraint)) {
        pending_.push_back(std::move(constraint));
    }
    propagate();
}

void Assignment::assume_the_usual() {
    assumes_the_usual_ = true;
    propagate();
    assumes_the_usual_ = false;
}

void Assignment::bind(const Atom& symbol, const Extent& value) {
    bound_.emplace(symbol.key, value);
    resolved_ = {};
}

void Assignment::propagate() {
    for (std::size_t bindings = SIZE_MAX; bindings != bound_.size() && work_left_ > 0;) {
        bindings = bound_.size();
        work_left_ -= std::ssize(pending_);
        for (Constraint& constraint : std::exchange(pending_, {})) {
            if (!settle(constraint)) {
                pending_.push_back(std::move(constraint));
            }
        }
    }
}

bool Assignment::settle(Constraint& constraint) {
    constraint.left = resolve(constraint.left);
    constraint.right = resolve(constraint.right);
    const Extent difference = constraint.left - constraint.right;
    switch (constraint.kind) {
        case Constraint::Kind::AtLeast: return settle_at_least(difference, constraint.is_certain);
        case Constraint::Kind::Broadcast: return settle_broadcast(constraint);
        case Constraint::Kind::Equal: break;
    }
    if (constraint.is_certain || assumes_the_usual_) {
        return settle_equal(difference, constraint.is_certain);
    }
    return difference.number().has_value();
}

bool Assignment::settle_equal(const Extent& difference, bool is_certain) {
    if (difference.number()) {
        clashes_ += is_certain && !difference.is(0) ? 1 : 0;
        return true;
    }
    std::vector<AtomPointer> symbols = symbols_in(difference);
    std::ranges::reverse(symbols);
    for (const AtomPointer& symbol : symbols) {
        if (const auto value = solve_for(symbol, difference)) {
            bind(*symbol, *value);
            return true;
        }
    }
    return settle_extreme(difference, is_certain);
}

/// Slices give equations such as `max(n-2,0) == 12`, which hold only if `n-2 == 12`.
bool Assignment::settle_extreme(const Extent& difference, bool is_certain) {
    const auto line = as_line(difference);
    if (!line || (line->atom->kind != Atom::Kind::Maximum && line->atom->kind != Atom::Kind::Minimum)) {
        return false;
    }
    const Extent wanted = divide_down(Extent(line->constant) * -1, line->coefficient);
    if (!(wanted * line->coefficient + line->constant).is(0)) {
        return false;
    }
    for (std::size_t side = 0; side < 2; ++side) {
        const Extent& limit = line->atom->arguments[side];
        if (limit.number() && limit != wanted) {
            const Extent inner = line->atom->arguments[1 - side] - wanted;
            const bool is_possible = evaluate(line->atom->kind, {limit, wanted}) == wanted;
            return is_possible && settle_equal(inner, is_certain);
        }
    }
    return false;
}

bool Assignment::settle_at_least(const Extent& difference, bool is_certain) {
    if (difference.number()) {
        clashes_ += is_certain && difference.constant() < 0 ? 1 : 0;
        return true;
    }
    if (const auto line = as_line(difference); line && line->coefficient > 0) {
        const Extent bound = divide_up(Extent(line->constant) * -1, line->coefficient);
        std::int64_t& least = least_[line->atom->key];
        least = std::max(least, bound.number().value_or(0));
    }
    return difference.is_nonnegative();
}

bool Assignment::settle_broadcast(const Constraint& constraint) {
    if (constraint.left.is(1) || constraint.right.is(1)) {
        return true;
    }
    const Extent difference = constraint.left - constraint.right;
    if (difference.is(0) || (constraint.left.number() && constraint.right.number())) {
        return settle_equal(difference, constraint.is_certain);
    }
    return assumes_the_usual_ && !difference.number() && settle_equal(difference, false);
}

}  // namespace opscope::dialects
