#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <thread>

#include <cuda.h>

#include "tests/device/stand_in.h"

// Drivers export the first version too, which opscope calls because those before CUDA 12.8 have no other.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

StandIn& stand_in() {
    static StandIn state;
    return state;
}

int StandIn::enter(const std::string& function) {
    const std::string name = function.substr(0, function.find("_v2"));
    calls.push_back(name);
    return failing.contains(name) ? failing[name] : 0;
}

bool StandIn::require(bool holds, const std::string& rule) {
    if (!holds) {
        broken_rules.push_back(calls.back() + ": " + rule);
    }
    return holds;
}

bool StandIn::holds(const void* address, std::size_t bytes) const {
    auto* start = static_cast<char*>(const_cast<void*>(address));
    const auto next = buffers.upper_bound(start);
    return next != buffers.begin() && start + bytes <= std::prev(next)->first + std::prev(next)->second;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
struct CUevent_st {
    bool recorded = false;
    std::size_t launches = 0;
    std::size_t synchronizations = 0;
};

namespace {

bool initialized = false;
thread_local bool has_context = false;
std::size_t launches = 0;
std::size_t synchronizations = 0;
char token = 0;

enum class Needs { Nothing, Driver, Context };

CUresult call(const char* function, Needs needs, const std::function<void(StandIn&)>& action) {
    StandIn& state = stand_in();
    if (const int status = state.enter(function)) {
        return static_cast<CUresult>(status);
    }
    state.require(initialized || needs == Needs::Nothing, "cuInit comes first");
    state.require(has_context || needs != Needs::Context, "a context must be current");
    action(state);
    return CUDA_SUCCESS;
}

template <class Handle>
CUresult create(const char* function, Needs needs, Handle* handle) {
    return call(function, needs, [&](StandIn& state) {
        *handle = reinterpret_cast<Handle>(&token);
        ++state.live_objects;
    });
}

CUresult destroy(const char* function) {
    return call(function, Needs::Context, [](StandIn& state) { --state.live_objects; });
}

CUresult copy(const char* function, void* target, const void* source, std::size_t bytes, CUstream stream,
              bool to_device, bool from_device) {
    return call(function, Needs::Context, [&](StandIn& state) {
        state.require(stream == state.stream, "all work goes into the one stream");
        if (state.require(state.holds(target, bytes) == to_device && state.holds(source, bytes) == from_device,
                          "a copy stays inside its buffers")) {
            std::memcpy(target, source, bytes);
        }
    });
}

void* address(CUdeviceptr pointer) {
    return reinterpret_cast<void*>(pointer);
}

}  // namespace

CUresult cuInit(unsigned flags) {
    return call(__func__, Needs::Nothing,
                [&](StandIn& state) { initialized = state.require(flags == 0, "the flags must be 0"); });
}

// The real NVRTC asks a loaded driver for private tables, each of which starts with its size. These are empty.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
    static const std::array<std::size_t, 64> kEmpty{};
    *table = kEmpty.data();
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
    *text = error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : nullptr;
    return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
    return call(__func__, Needs::Driver, [&](StandIn& state) { *count = state.devices; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return call(__func__, Needs::Driver,
                [&](StandIn& state) { state.require((*device = ordinal) < state.devices, "the device exists"); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
    return call(__func__, Needs::Driver, [&](StandIn&) { std::strncpy(name, "Stand-in", length); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
    return call(__func__, Needs::Driver, [&](StandIn& state) {
        switch (which) {
            case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = state.capability / 10; break;
            case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = state.capability % 10; break;
            default: *value = 40;
        }
    });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
    return call(__func__, Needs::Driver, [&](StandIn& state) { *bytes = state.memory_bytes; });
}

CUresult cuDriverGetVersion(int* version) {
    return call(__func__, Needs::Nothing, [&](StandIn& state) { *version = state.driver_version; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
    return create(__func__, Needs::Driver, context);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
    return call(__func__, Needs::Driver, [](StandIn& state) {
        --state.live_objects;
        has_context = false;
    });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return call(__func__, Needs::Driver, [&](StandIn&) { has_context = context != nullptr; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
    stand_in().stream = &token;
    return create(__func__, Needs::Context, stream);
}

CUresult cuStreamSynchronize(CUstream /*stream*/) {
    return call(__func__, Needs::Context, [](StandIn&) { ++synchronizations; });
}

CUresult cuStreamDestroy(CUstream /*stream*/) {
    return destroy(__func__);
}

CUresult cuMemAlloc(CUdeviceptr* pointer, std::size_t bytes) {
    return call(__func__, Needs::Context, [&](StandIn& state) {
        state.require(bytes > 0, "the size is not zero");
        auto* buffer = static_cast<char*>(std::calloc(bytes + 1, 1));
        state.buffers[buffer] = bytes;
        ++state.live_objects;
        *pointer = reinterpret_cast<CUdeviceptr>(buffer);
    });
}

CUresult cuMemFree(CUdeviceptr pointer) {
    if (stand_in().require(stand_in().buffers.erase(static_cast<char*>(address(pointer))) == 1,
                           "only a buffer is freed")) {
        std::free(address(pointer));
    }
    return destroy(__func__);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, std::size_t bytes, CUstream stream) {
    return copy(__func__, address(target), source, bytes, stream, true, false);
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, std::size_t bytes, CUstream stream) {
    return copy(__func__, target, address(source), bytes, stream, false, true);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, std::size_t bytes, CUstream stream) {
    return copy(__func__, address(target), address(source), bytes, stream, true, true);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    const auto* text = static_cast<const char*>(image);
    const bool loadable = std::strncmp(text, "\177ELF", 4) == 0 || std::strstr(text, ".entry run") != nullptr;
    return loadable ? create(__func__, Needs::Context, module) : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* /*name*/) {
    return call(__func__, Needs::Context, [&](StandIn&) { *function = reinterpret_cast<CUfunction>(module); });
}

CUresult cuModuleUnload(CUmodule /*module*/) {
    return destroy(__func__);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned /*shared*/, CUstream stream, void** parameters,
                        void** extra) {
    return call(__func__, Needs::Context, [&](StandIn& state) {
        state.require(function != nullptr && stream == state.stream && extra == nullptr,
                      "a function runs in the one stream");
        state.require(grid_x > 0 && grid_y * grid_z == 1 && block_x * block_y * block_z == 256,
                      "the grid suits the launch bounds");
        state.require(state.holds(*static_cast<void**>(parameters[0]), 0), "a parameter is passed by its address");
        ++launches;
        // Its events report a millisecond, and no node can take longer than the call.
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
    return call(__func__, Needs::Context, [&](StandIn& state) {
        state.require((flags & CU_EVENT_DISABLE_TIMING) == 0, "the event can time");
        *event = new CUevent_st;
        ++state.live_objects;
    });
}

CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
    return call(__func__, Needs::Context, [&](StandIn&) { *event = {true, launches, synchronizations}; });
}

/// Each launch takes a millisecond.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return call(__func__, Needs::Context, [&](StandIn& state) {
        state.require(start->recorded && end->recorded && end->synchronizations < synchronizations,
                      "both events have completed");
        *milliseconds = static_cast<float>(end->launches - start->launches);
    });
}

CUresult cuEventDestroy(CUevent event) {
    delete event;
    return destroy(__func__);
}
// NOLINTEND(performance-no-int-to-ptr)
