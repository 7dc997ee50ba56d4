#include "diagram/layout/row.h"

#include "base/hash.h"

namespace opscope::layout {

Row::Row(std::uint32_t limit) : cells_(limit + 1) {}

std::uint32_t Row::at(std::uint32_t index) const {
    std::uint32_t cell = root_;
    while (true) {
        const std::uint32_t before = cells_[cells_[cell].left].size;
        if (index == before) {
            return cell - 1;
        }
        cell = index < before ? cells_[cell].left : cells_[cell].right;
        index -= index < before ? 0 : before + 1;
    }
}

std::uint32_t Row::index_of(std::uint32_t number) const {
    std::uint32_t index = cells_[cells_[number + 1].left].size;
    for (std::uint32_t cell = number + 1; cell != root_; cell = cells_[cell].parent) {
        const Cell& parent = cells_[cells_[cell].parent];
        index += parent.right == cell ? cells_[parent.left].size + 1 : 0;
    }
    return index;
}

void Row::insert(std::uint32_t index, std::uint32_t number) {
    const auto [before, after] = split(root_, index);
    root_ = join(join(before, adopt(number + 1, 0, 0)), after);
}

void Row::erase(std::uint32_t number) {
    std::uint32_t cell = number + 1;
    std::uint32_t rest = join(cells_[cell].left, cells_[cell].right);
    while (cell != root_) {
        const std::uint32_t parent = cells_[cell].parent;
        const Cell& above = cells_[parent];
        rest = above.left == cell ? adopt(parent, rest, above.right) : adopt(parent, above.left, rest);
        cell = parent;
    }
    root_ = rest;
}

std::uint32_t Row::adopt(std::uint32_t cell, std::uint32_t left, std::uint32_t right) {
    cells_[cell].left = left;
    cells_[cell].right = right;
    cells_[cell].size = cells_[left].size + cells_[right].size + 1;
    cells_[left].parent = cells_[right].parent = cell;
    return cell;
}

std::uint32_t Row::join(std::uint32_t left, std::uint32_t right) {
    if (left == 0 || right == 0) {
        return left + right;
    }
    if (Hash().add(left).value() > Hash().add(right).value()) {
        return adopt(left, cells_[left].left, join(cells_[left].right, right));
    }
    return adopt(right, join(left, cells_[right].left), cells_[right].right);
}

std::pair<std::uint32_t, std::uint32_t> Row::split(std::uint32_t cell, std::uint32_t count) {
    if (cell == 0) {
        return {0, 0};
    }
    const Cell whole = cells_[cell];
    if (count <= cells_[whole.left].size) {
        const auto [before, after] = split(whole.left, count);
        return {before, adopt(cell, after, whole.right)};
    }
    const auto [before, after] = split(whole.right, count - cells_[whole.left].size - 1);
    return {adopt(cell, whole.left, before), after};
}

}  // namespace opscope::layout
