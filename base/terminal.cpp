#include "base/terminal.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>

#include <unistd.h>

#include "base/environment.h"
#include "base/output_file.h"
#include "base/text.h"

namespace opscope {
namespace {

std::atomic<bool> interrupted;

/// A library call such as a large matrix product cannot be stopped, so the alarm ends the process after a second.
void on_signal(int number) {
    if (interrupted.exchange(true) || number == SIGALRM) {
        constexpr std::string_view kMessage = "\nopscope: error: interrupted\n";
        [[maybe_unused]] const auto written = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
        ::_exit(130);
    }
    ::alarm(1);
}

/// One line on standard error, which appears once the work has taken a while and is wiped at the end.
class ProgressLine {
public:
    ~ProgressLine() {
        if (shown_) {
            std::fputs("\r\x1b[K", stderr);
        }
    }

    void show(std::string_view stage, double fraction) {
        if (Clock::now() < next_) {
            return;
        }
        next_ = Clock::now() + std::chrono::milliseconds(100);
        shown_ = true;
        const std::string share = fraction < 0 ? "" : " " + std::to_string(static_cast<int>(fraction * 100)) + "%";
        std::fprintf(stderr, "\r\x1b[K%s%s", shorten(stage, 70).c_str(), share.c_str());
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(800);
    bool shown_ = false;
};

/// It allocates nothing, so it can report a lack of memory.
void print_message(const char* kind, std::string_view text) {
    std::fprintf(stderr, "opscope: %s: %.*s\n", kind, static_cast<int>(text.size()), text.data());
}

}  // namespace

void print_result(std::string_view text) {
    write_file("-", text);
}

void print_note(std::string_view text) {
    print_message("note", text);
}

void print_error(std::string_view text) {
    print_message("error", text);
}

bool use_colour() {
    const bool is_capable = environment_variable("TERM").value_or("dumb") != "dumb";
    return is_capable && ::isatty(STDOUT_FILENO) != 0 && !environment_variable("NO_COLOR");
}

Progress terminal_progress() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGALRM, on_signal);
    Progress progress{&interrupted, {}};
    if (::isatty(STDERR_FILENO) != 0) {
        progress.listener = [line = std::make_shared<ProgressLine>()](std::string_view stage, double fraction) {
            line->show(stage, fraction);
        };
    }
    return progress;
}

void stop_catching_interrupts() {
    std::signal(SIGINT, SIG_DFL);
}

int run_main(const std::function<int()>& body) {
    std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit on file size then fails as one on a full disk does
    try {
        return body();
    } catch (const Cancelled&) {
        print_error("interrupted");
        return 130;
    } catch (const RunError& error) {
        print_error(error.what());
        return 3;
    } catch (const std::bad_alloc&) {
        print_error("out of memory");
        return 2;
    } catch (const std::exception& error) {
        print_error(error.what());
        return 2;
    }
}

}  // namespace opscope
