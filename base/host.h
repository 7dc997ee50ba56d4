#pragma once

#include <cstddef>
#include <cstdint>

// The processors and the memory of this machine.
namespace opscope {

/// The processors that this process may use.
int available_processors();

std::int64_t physical_memory_bytes();

/// Aligned to a cache line, and in huge pages if it is large. Null when there is no memory. Release it with std::free.
void* allocate_aligned(std::size_t bytes);

}  // namespace opscope
