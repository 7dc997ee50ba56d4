#include "base/output_file.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

/// Puts off Ctrl-C while a temporary file exists, so that none is left behind.
class SignalPause {
public:
    SignalPause() {
        sigset_t paused;
        sigemptyset(&paused);
        sigaddset(&paused, SIGINT);
        sigaddset(&paused, SIGTERM);
        pthread_sigmask(SIG_BLOCK, &paused, &before_);
    }
    ~SignalPause() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
    SignalPause(const SignalPause&) = delete;
    SignalPause& operator=(const SignalPause&) = delete;

private:
    sigset_t before_{};
};

/// Returns 0 or the error number, as do the two functions below.
int write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return 0;
}

int open_and_write(const std::string& path, int flags, std::string_view bytes) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0) {
        return errno;
    }
    const int error = write_all(descriptor, bytes);
    return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

int replace(const std::string& path, std::string_view bytes) {
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return open_and_write(path, 0, bytes);
    }
    std::error_code unresolved;
    const std::filesystem::path linked = std::filesystem::canonical(path, unresolved);
    const std::filesystem::path target = unresolved ? std::filesystem::path(path) : linked;
    static std::atomic<int> serial;
    const std::string temporary =
        target.parent_path() / (".opscope-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".tmp");

    const SignalPause pause;
    ::unlink(temporary.c_str());  // one that a killed process with the same id left
    int error = open_and_write(temporary, O_CREAT | O_EXCL, bytes);
    if (error == 0 && exists) {
        ::chmod(temporary.c_str(), old.st_mode & 0777U);
    }
    if (error == 0 && ::rename(temporary.c_str(), target.c_str()) != 0) {
        error = errno;
    }
    if (error != 0) {
        ::unlink(temporary.c_str());
    }
    return error;
}

}  // namespace

void write_file(const std::string& path, std::string_view bytes) {
    if (const int error = path == "-" ? write_all(STDOUT_FILENO, bytes) : replace(path, bytes); error != 0) {
        throw InputError((path == "-" ? "standard output" : printable(path)) +
                         ": cannot write: " + std::generic_category().message(error));
    }
}

}  // namespace opscope
