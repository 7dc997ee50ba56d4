#include "base/memory_file.h"

#include <cerrno>
#include <cstring>

#include <linux/memfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

namespace opscope {

int open_memory_file() {
    // glibc has a function for this call only since 2.27.
    return static_cast<int>(::syscall(SYS_memfd_create, "opscope", MFD_CLOEXEC));
}

std::string memory_file(std::string_view bytes) {
    const int descriptor = open_memory_file();
    if (descriptor < 0 || ::write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) {
        throw InputError(std::string("cannot make a file in memory: ") + std::strerror(errno));
    }
    return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace opscope
