#include "base/output_file.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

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

/// Returns 0 or the error number, as do the other functions that write.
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
    const int close_error = ::close(descriptor) != 0 ? errno : 0;
    return error != 0 ? error : close_error;
}

int replace(const std::string& path, std::string_view bytes) {
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    std::error_code unresolved;
    const fs::path linked = fs::canonical(path, unresolved);
    const fs::path target = unresolved ? fs::path(path) : linked;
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

/// The open descriptor that the path names. To open it again would lose its position, and the shell's `>>` with that.
std::optional<int> descriptor_named(const std::string& path) {
    if (path == "-") {
        return STDOUT_FILENO;
    }
    constexpr int kMostLinks = 40;
    std::error_code error;
    fs::path reached = fs::absolute(path, error);
    for (int links = 0; links < kMostLinks; ++links) {
        if (fs::equivalent(reached.parent_path(), "/proc/self/fd", error)) {
            return parse_integer(reached.filename().string());
        }
        if (!fs::is_symlink(reached, error)) {
            break;
        }
        reached = reached.parent_path() / fs::read_symlink(reached, error);
    }
    return std::nullopt;
}

int write_anywhere(const std::string& path, std::string_view bytes) {
    if (const std::optional<int> descriptor = descriptor_named(path)) {
        return write_all(*descriptor, bytes);
    }
    return is_stream(path) ? open_and_write(path, 0, bytes) : replace(path, bytes);
}

}  // namespace

void write_file(const std::string& path, std::string_view bytes) {
    if (const int error = write_anywhere(path, bytes); error != 0) {
        const std::string name = path == "-" ? "standard output" : printable(path);
        throw InputError(name + ": cannot write: " + std::generic_category().message(error));
    }
}

std::string new_private_file(const std::string& prefix, const std::string& suffix) {
    const std::string folder = environment_variable("TMPDIR").value_or("/tmp");
    std::string path = fs::absolute(folder) / (prefix + "XXXXXX" + suffix);
    const int descriptor = ::mkstemps(path.data(), static_cast<int>(suffix.size()));
    if (descriptor < 0) {
        throw InputError(printable(folder) +
                         ": cannot make a temporary file: " + std::generic_category().message(errno));
    }
    ::close(descriptor);
    return path;
}

bool is_standard_output(const std::string& path) {
    return descriptor_named(path) == STDOUT_FILENO;
}

bool is_stream(const std::string& path) {
    std::error_code ignored;
    return descriptor_named(path) || fs::is_other(path, ignored);
}

std::optional<std::string> earlier_output(const std::string& path) {
    std::error_code ignored;
    if (is_stream(path) || !fs::is_regular_file(path, ignored)) {
        return std::nullopt;
    }
    std::string bytes(fs::file_size(path), '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw InputError(printable(path) + ": cannot read: " + std::generic_category().message(errno));
    }
    return bytes;
}

}  // namespace opscope
