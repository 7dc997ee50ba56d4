#pragma once

#include <vector>

#include "base/progress.h"
#include "exec/core/backend.h"
#include "exec/cpu/schedule.h"
#include "exec/cpu/strided.h"
#include "exec/cpu/threads.h"

namespace opscope::exec {

/// Runs scalar programs over blocks of elements that stay in the first-level cache.
class Interpreter {
public:
    Interpreter(ThreadPool& pool, const Progress& progress)
        : pool_(pool), progress_(progress), workers_(static_cast<std::size_t>(pool.threads())) {}

    /// As Backend::map.
    void map(const ScalarProgram& program, Tensors inputs, Tensors outputs);

private:
    /// An input or an output that differs from block to block.
    struct Stream {
        std::uint32_t entry = 0;
        std::byte* base = nullptr;  ///< null unless it is contiguous
        std::int64_t item_size = 0;
        std::size_t walk = 0;
    };

    struct alignas(64) Worker {
        std::vector<std::byte> scratch;
        std::vector<void*> table;
        std::int64_t position = 0;
    };

    std::uint64_t find_rows(const ScalarProgram& program, Tensors inputs, const Dims& shape, std::uint64_t varying);
    void add_stream(std::uint32_t entry, const Tensor& tensor, const Dims& shape, std::int64_t size);
    void run_range(const BlockSchedule& schedule, void** table, Worker& worker, std::int64_t begin,
                   std::int64_t end) const;
    void run_block(const BlockSchedule& schedule, void* const* table, std::int64_t count) const;

    ThreadPool& pool_;
    const Progress& progress_;
    std::vector<Worker> workers_;
    std::vector<Stream> streams_;
    std::size_t input_streams_ = 0;
    std::vector<Walk> walks_;
    std::size_t walks_used_ = 0;
    /// The inputs that are one number for each run of `row_length_` elements, by their entries.
    std::vector<std::pair<std::uint32_t, Walk>> by_row_;
    std::int64_t row_length_ = 0;
};

}  // namespace opscope::exec
