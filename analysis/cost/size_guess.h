#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "dialects/shapes/extent.h"

namespace opscope {

/// Turns expressions into numbers by a plain guess at each open size, and remembers what it guessed.
class SizeGuess {
public:
    explicit SizeGuess(std::int64_t batch) : batch_(batch) {}

    /// The size is the first axis of an input.
    void note_batch(const dialects::Extent& size);
    double value_of(const dialects::Extent& extent);
    /// "batch=1, sequence=64"; empty if nothing was guessed.
    std::string text() const;

private:
    double value_of(const dialects::Atom& atom);
    double symbol_value(const dialects::Atom& symbol);
    double function_value(const dialects::Atom& atom);

    std::int64_t batch_;
    std::unordered_set<std::uint64_t> batches_;         ///< by the key of an atom
    std::unordered_map<std::uint64_t, double> values_;  ///< the same
    std::map<std::string, std::int64_t> named_;
    bool met_nameless_ = false;
    bool met_branch_ = false;
};

}  // namespace opscope
