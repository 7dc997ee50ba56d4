#pragma once

#include <cstdint>
#include <vector>

namespace opscope::layout {

/// A sequence of distinct numbers in which each operation takes logarithmic time (a treap).
/// It holds one layer during a sweep, so that a segment costs nothing in the layers that it only passes.
class Row {
public:
    /// For numbers below `limit`.
    explicit Row(std::uint32_t limit);

    std::uint32_t size() const { return cells_[root_].size; }
    std::uint32_t at(std::uint32_t index) const;
    std::uint32_t index_of(std::uint32_t number) const;
    void insert(std::uint32_t index, std::uint32_t number);
    void erase(std::uint32_t number);

private:
    struct Cell {
        std::uint32_t left = 0;
        std::uint32_t right = 0;
        std::uint32_t parent = 0;
        std::uint32_t size = 0;
    };

    std::uint32_t adopt(std::uint32_t cell, std::uint32_t left, std::uint32_t right);
    std::uint32_t join(std::uint32_t left, std::uint32_t right);
    std::pair<std::uint32_t, std::uint32_t> split(std::uint32_t cell, std::uint32_t count);

    std::vector<Cell> cells_;  ///< cell 0 is the empty tree, and number n has cell n + 1
    std::uint32_t root_ = 0;
};

}  // namespace opscope::layout
