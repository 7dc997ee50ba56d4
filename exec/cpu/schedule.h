#pragma once

#include <array>
#include <vector>

#include "exec/core/scalar.h"
#include "exec/cpu/block_functions.h"

namespace opscope::exec {

/// A ScalarProgram as calls of BlockFunctions, for one choice of which inputs vary between elements.
/// What does not vary is computed once, in a cell; the rest is computed in registers, a block at a time.
///
/// Operands are entries in a table of addresses: the inputs, the outputs, the position, the cells, the registers.
struct BlockSchedule {
    struct Action {
        BlockFunction function = nullptr;  ///< null for the end of a loop: back to operands[2] if any operands[1]
        std::array<std::uint32_t, 5> operands{};
    };

    /// Bit k of `varying` stands for input k. Inputs from 63 on always count as varying.
    BlockSchedule(const ScalarProgram& program, std::uint64_t varying);

    std::uint64_t varying;
    std::uint32_t position = 0;  ///< the entry that holds the block's first position
    std::uint32_t first_register = 0;
    std::uint32_t registers = 0;
    std::int64_t cost = 0;  ///< roughly, additions for each element

    std::vector<Action> once;     ///< on one element
    std::vector<Action> spreads;  ///< fill registers from cells, before the first block
    std::vector<Action> each_block;

    std::vector<std::uint64_t> cells;
    std::vector<void*> table;  ///< with the cells filled in
};

inline bool is_varying(std::uint64_t varying, std::size_t input) {
    return input >= 63 || (varying >> input & 1U) != 0;
}

}  // namespace opscope::exec
