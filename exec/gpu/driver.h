#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "exec/core/memory.h"
#include "exec/devices.h"
#include "graph/dtype.h"

namespace opscope::exec {

/// Work items in a group. Every kernel is written for this many.
inline constexpr std::int64_t kGroupSize = 256;

/// A place in a device's memory.
struct DeviceAddress {
    void* buffer = nullptr;   ///< as the driver's allocate gave it
    std::int64_t offset = 0;  ///< in bytes
};

/// A kernel's argument: the address and the size of its value. A buffer's value is its handle.
struct KernelArgument {
    const void* value = nullptr;
    std::size_t size = 0;
};

/// c = alpha op(a) op(b) + beta c, `batch` times. Matrices are row-major, and no size is zero.
struct DeviceProduct {
    struct Matrix {
        DeviceAddress address;
        bool transposed = false;
        std::int64_t leading = 0;
        std::int64_t batch_stride = 0;  ///< in elements
    };

    DType dtype = DType::Float32;  ///< or Float64
    std::int64_t batch = 1;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    Matrix c;
    Matrix a;
    Matrix b;
    double alpha = 1;
    double beta = 0;
};

/// All that differs between CUDA and OpenCL. Work goes into one queue, in order. Errors are Failures.
class Driver : public Allocator {
public:
    virtual const DeviceInfo& info() const = 0;

    /// Defines the words that kernel source is written in; see kernel_source.h.
    virtual std::string_view prelude() const = 0;
    /// The compiler's options, as part of the cache's key.
    virtual std::string options() const = 0;
    virtual std::string compile(const std::string& source) = 0;
    /// The kernel named `run`, which lives as long as the driver. Null when the binary is refused.
    virtual void* load(const std::string& binary) = 0;
    virtual void launch(void* kernel, std::int64_t groups, std::span<const KernelArgument> arguments) = 0;

    /// `source` must stay as it is until the queue has finished. No size is zero.
    virtual void upload(DeviceAddress target, const void* source, std::int64_t bytes) = 0;
    /// Queues the copy; the bytes are there after finish.
    virtual void download(void* target, DeviceAddress source, std::int64_t bytes) = 0;
    virtual void copy(DeviceAddress target, DeviceAddress source, std::int64_t bytes) = 0;
    virtual void multiply(const DeviceProduct& product) = 0;
    /// Loads what multiply needs, so that doing so can count as compiling.
    virtual void prepare_products() = 0;
    virtual void finish() = 0;

    /// The work that is queued between these two is timed by events.
    virtual void begin_span() = 0;
    virtual void end_span() = 0;
    /// After finish: the seconds of each span since the last call.
    virtual std::vector<double> take_spans() = 0;
};

}  // namespace opscope::exec
