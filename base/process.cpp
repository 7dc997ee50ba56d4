#include "base/process.h"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory_file.h"
#include "base/text.h"

namespace opscope {
namespace {

[[noreturn]] void fail_to_start(const std::string& program) {
    const int error = errno;
    throw InputError(printable(program) + ": cannot start: " + std::generic_category().message(error));
}

/// In the form that `exec` takes. The pointers lead into `words`.
std::vector<char*> argument_list(const std::vector<std::string>& words) {
    std::vector<char*> list;
    for (const std::string& word : words) {
        list.push_back(const_cast<char*>(word.c_str()));
    }
    list.push_back(nullptr);
    return list;
}

/// A file in memory that stands for a standard stream. Unlike a pipe it never fills, so neither side can block.
class Stream {
public:
    Stream(const std::string& program, std::string_view bytes)
        : file_(::fdopen(open_memory_file(), "w+"), std::fclose) {
        if (!file_) {
            fail_to_start(program);
        }
        const bool is_written = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1;
        if (!is_written || std::fseek(file_.get(), 0, SEEK_SET) != 0) {
            fail_to_start(program);
        }
    }

    int descriptor() const { return ::fileno(file_.get()); }

    std::string contents() const {
        std::string bytes(static_cast<std::size_t>(::lseek(descriptor(), 0, SEEK_END)), '\0');
        ::lseek(descriptor(), 0, SEEK_SET);
        bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file_.get()));
        return bytes;
    }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Ends with its owner, and with this process.
class Child {
public:
    Child(const std::vector<std::string>& words, int input, int output, int errors) {
        const std::vector<char*> arguments = argument_list(words);
        id_ = ::fork();
        if (id_ < 0) {
            fail_to_start(words.front());
        }
        if (id_ == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
            ::dup2(input, STDIN_FILENO);
            ::dup2(output, STDOUT_FILENO);
            ::dup2(errors, STDERR_FILENO);
            ::execvp(arguments.front(), arguments.data());
            ::_exit(ProcessResult::kNotStarted);
        }
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child() {
        if (id_ > 0) {
            ::kill(id_, SIGKILL);
            ::waitpid(id_, nullptr, 0);
        }
    }

    /// Absent while it runs.
    std::optional<int> exit_code() {
        int status = 0;
        if (::waitpid(id_, &status, WNOHANG) == 0) {
            return std::nullopt;
        }
        id_ = 0;
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

private:
    pid_t id_ = 0;
};

}  // namespace

ProcessResult run_process(const std::vector<std::string>& words, std::string_view input,
                          const std::function<void()>& while_waiting) {
    const Stream given(words.front(), input);
    const Stream output(words.front(), {});
    const Stream errors(words.front(), {});
    Child child(words, given.descriptor(), output.descriptor(), errors.descriptor());
    while (true) {
        if (const std::optional<int> code = child.exit_code()) {
            return {*code, output.contents(), errors.contents()};
        }
        if (while_waiting) {
            while_waiting();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

void become_process(const std::vector<std::string>& words) {
    const std::vector<char*> arguments = argument_list(words);
    ::execvp(arguments.front(), arguments.data());
    fail_to_start(words.front());
}

std::string program_beside_this(const std::string& name) {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

}  // namespace opscope
