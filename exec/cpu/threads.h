#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace opscope::exec {

/// Shares loops between the calling thread and others, which start when a loop is first large enough.
class ThreadPool {
public:
    explicit ThreadPool(int threads) : threads_(std::max(threads, 1)) {}
    ~ThreadPool();

    int threads() const { return threads_; }

    /// Calls `body(begin, end, worker)` on parts of [0, count) that are at least `grain` long, and waits.
    /// `worker` is below threads(). The body may read tensors, but must not copy or allocate one.
    template <class Body>
    void share(std::int64_t count, std::int64_t grain, const Body& body) {
        if (threads_ == 1 || count < 2 * std::max<std::int64_t>(grain, 1)) {
            return body(std::int64_t{0}, count, 0);
        }
        const auto call = [](const void* context, std::int64_t begin, std::int64_t end, int worker) {
            (*static_cast<const Body*>(context))(begin, end, worker);
        };
        run({call, &body, count, std::min<std::int64_t>(count / std::max<std::int64_t>(grain, 1), 4 * threads_)});
    }

private:
    struct Job {
        void (*call)(const void* context, std::int64_t begin, std::int64_t end, int worker) = nullptr;
        const void* context = nullptr;
        std::int64_t count = 0;
        std::int64_t parts = 0;
    };

    void run(const Job& job);
    void take_parts(int worker);
    void serve(int worker);

    int threads_;
    std::vector<std::thread> workers_;
    Job job_;
    std::atomic<int> unclaimed_ = 0;  ///< -1 tells the workers to end
    std::atomic<int> unfinished_ = 0;
    std::mutex error_mutex_;
    std::exception_ptr error_;
};

/// Elements of simple work that are worth handing to another thread.
inline constexpr std::int64_t kGrain = 1 << 15;

/// The grain of a loop whose every step handles this many elements.
inline std::int64_t grain_for(std::int64_t elements) {
    return kGrain / std::max<std::int64_t>(elements, 1) + 1;
}

}  // namespace opscope::exec
