#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

// A stand-in for NVIDIA's driver and cuBLAS. Its device memory is the host's, it runs no kernel, and it holds
// its callers to the rules in NVIDIA's documentation.
struct StandIn {
    /// A function by its name in cuda.h, without a version, and the status that it will return.
    std::map<std::string, int> failing;
    int devices = 1;
    int capability = 86;
    int driver_version = 13000;
    std::size_t memory_bytes = std::size_t{8} << 30U;

    std::vector<std::string> calls;
    std::vector<std::string> broken_rules;
    /// Contexts, streams, buffers, modules, events and cuBLAS handles that have not been released.
    int live_objects = 0;
    std::map<char*, std::size_t> buffers;
    void* stream = nullptr;

    /// Notes the call, and gives the status that it must fail with, or 0.
    int enter(const std::string& function);
    bool require(bool holds, const std::string& rule);
    /// Whether the bytes lie inside one buffer.
    bool holds(const void* address, std::size_t bytes) const;
};

StandIn& stand_in();
