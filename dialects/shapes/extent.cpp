// Sums and products of extents.
#include "dialects/shapes/extent.h"

#include <algorithm>
#include <atomic>

#include "base/hash.h"

namespace opscope::dialects {
namespace {

// Real shapes stay far below these, which keep the cost of each operation bounded.
constexpr std::size_t kMostTerms = 32;
constexpr std::size_t kMostFactors = 16;

std::atomic<std::uint64_t> serial_counter{0};

Extent anonymous(bool is_size) {
    const std::uint64_t serial = ++serial_counter;
    return Extent::of_atom(std::make_shared<const Atom>(Atom{
        .key = Hash().add(serial).value(), .serial = serial, .is_nonnegative = is_size, .rests_on_data = !is_size}));
}

std::uint64_t key_of(const Monomial& term) {
    Hash hash;
    for (const auto& factor : term.factors) {
        hash.add(factor->key);
    }
    return hash.value();
}

/// The terms, with the constant as one that has no factors.
std::vector<Monomial> all_terms(const Extent& extent) {
    std::vector<Monomial> terms(extent.terms().begin(), extent.terms().end());
    if (extent.constant() != 0) {
        terms.push_back({extent.constant()});
    }
    return terms;
}

}  // namespace

struct Extent::Sum {
    std::vector<Monomial> terms;  ///< ordered by key
    std::uint64_t key = 0;
    bool is_nonnegative = true;
    bool rests_on_data = false;
};

Extent Extent::named(std::string name) {
    const std::uint64_t key = Hash().add(name).value();
    return of_atom(std::make_shared<const Atom>(Atom{.name = std::move(name), .key = key, .is_nonnegative = true}));
}

Extent Extent::unknown() {
    return anonymous(true);
}

Extent Extent::any_integer() {
    return anonymous(false);
}

std::uint64_t Extent::latest_serial() {
    return serial_counter;
}

Extent Extent::of_atom(std::shared_ptr<const Atom> atom) {
    std::vector<Monomial> terms(1);
    terms[0].factors.push_back(std::move(atom));
    return of_terms(std::move(terms), 0);
}

Extent Extent::of_terms(std::vector<Monomial> terms, std::int64_t constant) {
    for (Monomial& term : terms) {
        std::ranges::sort(term.factors, {}, &Atom::key);
        term.key = key_of(term);
    }
    std::ranges::sort(terms, {}, &Monomial::key);
    Sum sum;
    bool fits = true;
    for (Monomial& term : terms) {
        fits = fits && term.factors.size() <= kMostFactors;
        const bool is_like_last = !sum.terms.empty() && sum.terms.back().key == term.key;
        if (term.factors.empty() || is_like_last) {
            std::int64_t& total = is_like_last ? sum.terms.back().coefficient : constant;
            fits = fits && !__builtin_add_overflow(total, term.coefficient, &total);
        } else {
            sum.terms.push_back(std::move(term));
        }
    }
    std::erase_if(sum.terms, [](const Monomial& term) { return term.coefficient == 0; });
    if (!fits || sum.terms.size() > kMostTerms) {
        return any_integer();
    }
    Hash hash;
    for (const Monomial& term : sum.terms) {
        hash.add(term.key).add(static_cast<std::uint64_t>(term.coefficient));
        sum.is_nonnegative &= term.coefficient > 0 && std::ranges::all_of(term.factors, &Atom::is_nonnegative);
        sum.rests_on_data |= std::ranges::any_of(term.factors, &Atom::rests_on_data);
    }
    sum.key = hash.value();
    Extent result(constant);
    if (!sum.terms.empty()) {
        result.sum_ = std::make_shared<const Sum>(std::move(sum));
    }
    return result;
}

std::uint64_t Extent::hash() const {
    return Hash().add(sum_ ? sum_->key : 0).add(static_cast<std::uint64_t>(constant_)).value();
}

bool Extent::operator==(const Extent& other) const {
    const bool same_sum = sum_ == other.sum_ || (sum_ && other.sum_ && sum_->key == other.sum_->key);
    return same_sum && constant_ == other.constant_;
}

bool Extent::is_nonnegative() const {
    return is_size_ || (constant_ >= 0 && (!sum_ || sum_->is_nonnegative));
}

Extent Extent::as_size() const {
    Extent size = *this;
    size.is_size_ = sum_ != nullptr;
    return size;
}

bool Extent::rests_on_data() const {
    return sum_ && sum_->rests_on_data;
}

std::span<const Monomial> Extent::terms() const {
    return sum_ ? std::span(sum_->terms) : std::span<const Monomial>();
}

const Atom* Extent::sole_atom() const {
    if (constant_ != 0 || terms().size() != 1) {
        return nullptr;
    }
    const Monomial& term = terms()[0];
    return term.coefficient == 1 && term.factors.size() == 1 ? term.factors[0].get() : nullptr;
}

Extent operator+(const Extent& left, const Extent& right) {
    Extent result;
    if (__builtin_add_overflow(left.constant_, right.constant_, &result.constant_)) {
        return Extent::any_integer();
    }
    if (left.sum_ && right.sum_) {
        std::vector<Monomial> terms = left.sum_->terms;
        terms.insert(terms.end(), right.sum_->terms.begin(), right.sum_->terms.end());
        result = Extent::of_terms(std::move(terms), result.constant_);
    } else {
        result.sum_ = left.sum_ ? left.sum_ : right.sum_;
    }
    return left.is_nonnegative() && right.is_nonnegative() ? result.as_size() : result;
}

Extent operator-(const Extent& left, const Extent& right) {
    return left + right * -1;
}

Extent operator*(const Extent& left, const Extent& right) {
    if (left.is(1) || right.is(1)) {
        return left.is(1) ? right : left;
    }
    if (std::int64_t number = 0; left.number() && right.number()) {
        return __builtin_mul_overflow(left.constant(), right.constant(), &number) ? Extent::any_integer() : number;
    }
    std::vector<Monomial> terms;
    const std::vector<Monomial> right_terms = all_terms(right);
    for (const Monomial& first : all_terms(left)) {
        for (const Monomial& second : right_terms) {
            Monomial& term = terms.emplace_back(first);
            term.factors.insert(term.factors.end(), second.factors.begin(), second.factors.end());
            if (__builtin_mul_overflow(first.coefficient, second.coefficient, &term.coefficient)) {
                return Extent::any_integer();
            }
        }
    }
    const Extent result = Extent::of_terms(std::move(terms), 0);
    return left.is_nonnegative() && right.is_nonnegative() ? result.as_size() : result;
}

Extent sum(std::span<const Extent> terms) {
    Extent total = 0;
    for (const Extent& term : terms) {
        total = total + term;
    }
    return total;
}

Extent product(std::span<const Extent> factors) {
    Extent total = 1;
    for (const Extent& factor : factors) {
        total = total * factor;
    }
    return total;
}

}  // namespace opscope::dialects
