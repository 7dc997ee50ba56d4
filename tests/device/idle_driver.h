#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "exec/gpu/cuda.h"

namespace opscope::exec::testing {

/// Does no work, and keeps the CUDA source of each kernel that it is asked to compile.
class IdleDriver final : public Driver {
public:
    explicit IdleDriver(std::set<std::string>& sources) : sources_(sources) {}

    DeviceInfo description{"cuda:0", "Idle", "GPU", 0, 4, true, {"cuda", "NVRTC 1.0", "sm_75"}};

    const DeviceInfo& info() const override { return description; }
    void* allocate(std::size_t /*bytes*/) override { return this; }
    void deallocate(void* /*address*/) override {}
    std::string_view prelude() const override { return cuda::prelude(); }
    std::string options() const override { return {}; }
    std::string compile(const std::string& source) override { return *sources_.insert(source).first; }
    void* load(const std::string& /*binary*/) override { return this; }
    void launch(void* /*kernel*/, std::int64_t /*groups*/, std::span<const KernelArgument> /*arguments*/) override {}
    void upload(DeviceAddress /*target*/, const void* /*source*/, std::int64_t /*bytes*/) override {}
    void download(void* target, DeviceAddress /*source*/, std::int64_t bytes) override {
        std::fill_n(static_cast<char*>(target), bytes, 0);
    }
    void copy(DeviceAddress /*target*/, DeviceAddress /*source*/, std::int64_t /*bytes*/) override {}
    void multiply(const DeviceProduct& /*product*/) override {}
    void prepare_products() override {}
    void finish() override {}
    void begin_span() override {}
    void end_span() override { ++spans_; }
    std::vector<double> take_spans() override { return std::vector(std::exchange(spans_, 0), 1e-6); }

private:
    std::set<std::string>& sources_;
    std::size_t spans_ = 0;
};

}  // namespace opscope::exec::testing
