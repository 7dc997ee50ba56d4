#include "base/host.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace opscope {

int available_processors() {
    cpu_set_t allowed;
    const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return std::max(known ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency()), 1);
}

std::int64_t physical_memory_bytes() {
    return std::int64_t{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE);
}

void* allocate_aligned(std::size_t bytes) {
    constexpr std::size_t kCacheLine = 64;
    constexpr std::size_t kHugePage = 2 << 20;
    const bool huge = bytes >= 2 * kHugePage;
    void* address = nullptr;
    if (::posix_memalign(&address, huge ? kHugePage : kCacheLine, bytes) != 0) {
        return nullptr;
    }
    if (huge) {
        ::madvise(address, bytes, MADV_HUGEPAGE);
    }
    return address;
}

}  // namespace opscope
