#pragma once

#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include "exec/core/tensor.h"
#include "exec/cpu/vectors/loops.h"

namespace opscope::exec {

/// Operands in the order in which the loops read them. A constant is packed once, and kept for the whole run.
class PackedOperands {
public:
    /// What was done to an operand. One array may be read in several ways.
    enum class Form : std::uint8_t { Floats, IntegerColumns, IntegerFilters, Codes, ZeroCodes };

    using Words = std::shared_ptr<const Word>;
    using Pack = std::function<void(Word* target)>;

    explicit PackedOperands(Memory& memory) : memory_(memory) {}

    /// Whether `get` would pack it only once.
    bool would_keep(const Tensor& source, Form form) const;
    /// `words` words, which `pack` fills from `source`. `variant` tells apart two packings of one form.
    Words get(const Tensor& source, Form form, std::int64_t variant, std::int64_t words, const Pack& pack);

private:
    using Sizes = std::vector<std::int64_t>;
    using Key = std::tuple<DType, std::int64_t, Sizes, Sizes, Form, std::int64_t>;

    static Key key_of(const Tensor& source, Form form, std::int64_t variant);

    struct Kept {
        std::map<Key, Words> packings;
        std::int64_t source_bytes = 0;  ///< of all the views that were packed
    };

    Memory& memory_;
    std::map<const Storage*, Kept> kept_;
};

/// A matrix in panels: its columns in groups of VectorLoops::panel_width, each group row after row.
struct Panels {
    Panels(std::int64_t rows, std::int64_t columns);

    std::int64_t words() const { return checked_size({count, depth, width}); }
    std::int64_t offset(std::int64_t panel, std::int64_t row = 0) const { return (panel * depth + row) * width; }

    /// Calls `word_at(row, column)` for each element, and pads the last panel with zeros.
    template <class WordAt>
    void fill(Word* target, const WordAt& word_at) const {
        for (std::int64_t first = 0; first < columns; first += width) {
            const std::int64_t used = std::min(width, columns - first);
            for (std::int64_t row = 0; row < depth; ++row, target += width) {
                for (std::int64_t at = 0; at < used; ++at) {
                    target[at] = word_at(row, first + at);
                }
                std::fill(target + used, target + width, 0);
            }
        }
    }

    std::int64_t depth;
    std::int64_t columns;
    std::int64_t width;
    std::int64_t count;
};

}  // namespace opscope::exec
