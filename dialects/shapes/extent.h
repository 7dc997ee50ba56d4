#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opscope::dialects {

struct Atom;
struct Monomial;

/// The size of an axis, or an integer that a graph computes from such sizes: a number, or an expression such as
/// `batch*seq`. It is kept as a sum of products, so that two ways to write one size compare equal.
/// Arithmetic never fails: what overflows, or grows too long, becomes unknown.
class Extent {
public:
    Extent(std::int64_t number = 0) : constant_(number) {}

    /// The size that a file calls by this name.
    static Extent named(std::string name);
    /// A size that equals only itself.
    static Extent unknown();
    /// The same, but it may be negative.
    static Extent any_integer();
    /// Symbols that are made after this call have a greater serial number.
    static std::uint64_t latest_serial();

    std::optional<std::int64_t> number() const { return sum_ ? std::nullopt : std::optional(constant_); }
    bool is(std::int64_t number) const { return !sum_ && constant_ == number; }
    /// Whether it is the same expression. Different ones may still have the same value.
    bool operator==(const Extent& other) const;
    std::uint64_t hash() const;

    /// False also where it cannot be told.
    bool is_nonnegative() const;
    /// The same value, now known not to be negative because an axis has it.
    Extent as_size() const;
    /// Whether an integer of unknown sign has a part in it.
    bool rests_on_data() const;

    /// Empty if a part has no name, or if it is too long to read.
    std::string text() const;

    std::int64_t constant() const { return constant_; }
    std::span<const Monomial> terms() const;
    /// Null unless this is one atom and nothing more.
    const Atom* sole_atom() const;

    /// Adds up like terms. They may come in any order.
    static Extent of_terms(std::vector<Monomial> terms, std::int64_t constant);
    static Extent of_atom(std::shared_ptr<const Atom> atom);

    friend Extent operator+(const Extent& left, const Extent& right);

private:
    struct Sum;
    std::int64_t constant_ = 0;
    std::shared_ptr<const Sum> sum_;
    bool is_size_ = false;
};

using Extents = std::vector<Extent>;

/// What sums and products cannot express.
struct Atom {
    enum class Kind : std::uint8_t {
        Symbol,
        Quotient,  ///< rounded down
        Minimum,
        Maximum,
        Broadcast,
        IsNegative,
        Select,  ///< a condition, the value if it is not zero, and the value otherwise
        Scaled,  ///< a size, and the bits of a float32 factor
    };
    Kind kind = Kind::Symbol;
    Extents arguments;
    std::string name;
    std::uint64_t key = 0;     ///< equal for equal atoms
    std::uint64_t serial = 0;  ///< of a symbol with no name
    int depth = 0;
    bool is_nonnegative = false;
    bool rests_on_data = false;
};

struct Monomial {
    std::int64_t coefficient = 1;
    std::vector<std::shared_ptr<const Atom>> factors;  ///< ordered by key
    std::uint64_t key = 0;                             ///< of the factors
};

Extent operator-(const Extent& left, const Extent& right);
Extent operator*(const Extent& left, const Extent& right);
Extent sum(std::span<const Extent> terms);
Extent product(std::span<const Extent> factors);
Extent divide_down(const Extent& dividend, const Extent& divisor);
/// For a positive divisor.
Extent divide_up(const Extent& dividend, const Extent& divisor);
Extent minimum(const Extent& first, const Extent& second);
Extent maximum(const Extent& first, const Extent& second);
/// The size that two axes have together, if they are equal or one is 1.
Extent broadcast_extent(const Extent& first, const Extent& second);
/// These give 1 or 0.
Extent is_less(const Extent& left, const Extent& right);
Extent is_equal(const Extent& left, const Extent& right);
Extent select(const Extent& condition, const Extent& if_true, const Extent& if_false);
/// Multiplies as float32 does, and rounds down.
Extent scaled(const Extent& size, float factor);

/// The atom's function of other arguments. Not for a symbol.
Extent evaluate(Atom::Kind function, const Extents& arguments);

}  // namespace opscope::dialects
