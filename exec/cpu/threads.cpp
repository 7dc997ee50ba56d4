#include "exec/cpu/threads.h"

#include <chrono>
#include <utility>

namespace opscope::exec {
namespace {

/// Spins for a moment, because the next node usually follows at once and waking a thread takes longer than that.
template <class Ready>
bool spin_until(const Ready& ready) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!ready()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
    }
    return true;
}

}  // namespace

ThreadPool::~ThreadPool() {
    unclaimed_ = -1;
    unclaimed_.notify_all();
    std::ranges::for_each(workers_, &std::thread::join);
}

void ThreadPool::run(const Job& job) {
    while (std::ssize(workers_) + 1 < threads_) {
        workers_.emplace_back(&ThreadPool::serve, this, static_cast<int>(workers_.size()) + 1);
    }
    job_ = job;
    unfinished_ = static_cast<int>(job.parts);
    unclaimed_ = static_cast<int>(job.parts);
    unclaimed_.notify_all();
    take_parts(0);
    while (!spin_until([&] { return unfinished_ == 0; })) {
        std::this_thread::yield();
    }
    if (error_) {
        std::rethrow_exception(std::exchange(error_, nullptr));
    }
}

void ThreadPool::take_parts(int worker) {
    for (int left = unclaimed_; left > 0;) {
        if (!unclaimed_.compare_exchange_weak(left, left - 1)) {
            continue;
        }
        const std::int64_t part = job_.parts - left;
        try {
            job_.call(job_.context, job_.count * part / job_.parts, job_.count * (part + 1) / job_.parts, worker);
        } catch (...) {
            const std::scoped_lock lock(error_mutex_);
            error_ = std::current_exception();
        }
        --unfinished_;
        left = unclaimed_;
    }
}

void ThreadPool::serve(int worker) {
    while (unclaimed_ >= 0) {
        if (!spin_until([&] { return unclaimed_ != 0; })) {
            unclaimed_.wait(0);
        }
        take_parts(worker);
    }
}

}  // namespace opscope::exec
