#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "exec/core/accelerator.h"
#include "exec/gpu/driver.h"
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {

/// A kernel's arguments, in order.
class Launch {
public:
    Launch& array(const Tensor& tensor);
    Launch& number(std::int64_t value);
    Launch& numbers(std::span<const std::int64_t> values);
    /// The bytes must outlive the launch.
    Launch& value(const void* bytes, std::size_t size);

    std::span<const KernelArgument> arguments() const { return arguments_; }
    void clear() {
        words_used_ = 0;
        arguments_.clear();
    }

private:
    std::deque<std::int64_t> words_;
    std::size_t words_used_ = 0;
    std::vector<KernelArgument> arguments_;
};

/// A driver, with what both drivers need around it: compiled kernels and the timing of work.
class Queue {
public:
    Queue(std::unique_ptr<Driver> driver, KernelCache cache) : driver_(std::move(driver)), cache_(std::move(cache)) {}

    Driver& driver() const { return *driver_; }
    /// The driver, about to be given work. While timing is on, this opens a span.
    Driver& work();

    /// Starts the arguments of the next launch.
    Launch& arguments() {
        launch_.clear();
        return launch_;
    }
    /// `key` names the source among those of this run, so that `source` is called once.
    void launch(const std::string& key, const std::function<KernelSource()>& source, std::int64_t groups);
    void multiply(const DeviceProduct& product);

    // As in Accelerator.
    void time_work(Accelerator::TimeListener listener);
    bool charge(std::uint32_t step);
    void finish();
    double compile_seconds() const { return compile_seconds_; }

private:
    void* build(const KernelSource& source);
    void require_float64() const;

    std::unique_ptr<Driver> driver_;
    KernelCache cache_;
    std::unordered_map<std::string, void*> kernels_;
    Launch launch_;
    unsigned products_seen_ = 0;  ///< a bit for each kind
    double compile_seconds_ = 0;
    Accelerator::TimeListener listener_;
    bool in_span_ = false;
    std::vector<std::uint32_t> charged_;  ///< the step of each span that has ended
};

}  // namespace opscope::exec
