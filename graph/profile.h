#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/dtype.h"
#include "graph/node_path.h"

namespace opscope {

/// One output of a node, as a run saw it.
struct OutputRecord {
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides;  ///< in bytes; empty when not known
    std::int64_t bytes = 0;
};

struct NodeProfile {
    NodePath node;
    std::string op;
    std::int64_t calls = 0;
    double seconds = 0;      ///< the total over `calls`, inner graphs included
    double spread = 0;       ///< the standard deviation of its time in one call of the graph
    std::int64_t bytes = 0;  ///< of its outputs
    std::string device = "cpu";
    bool fallback = false;  ///< on the host for lack of a device kernel
    std::string fallback_reason;
    std::vector<OutputRecord> outputs;
};

/// A copy between host and device that the executor added on the way into a node.
struct TransferProfile {
    NodePath node;               ///< the reader; empty for an output of the graph
    std::uint32_t position = 0;  ///< among the reader's inputs, or the graph's outputs
    bool to_device = false;
    std::int64_t calls = 0;
    std::int64_t bytes = 0;  ///< of one copy
    double seconds = 0;      ///< the total over `calls`
};

/// One step of one call, in the order of running.
struct MemorySample {
    NodePath node;
    std::int64_t live_bytes = 0;  ///< after the node ran, before its inputs were freed
};

enum class ProfileOrigin : std::uint8_t {
    Measured,     ///< by opscope's own kernels
    Recorded,     ///< by the framework, and carried in the graph's file
    OnnxRuntime,  ///< from ONNX Runtime's profile
};

/// Where the time and memory of a graph went.
struct Profile {
    ProfileOrigin origin = ProfileOrigin::Measured;
    std::string graph_fingerprint;
    std::string device = "cpu";
    std::int64_t calls = 0;
    double seconds_per_call = 0;
    double spread = 0;  ///< the standard deviation of seconds_per_call
    std::int64_t peak_bytes = 0;
    std::vector<NodeProfile> nodes;  ///< in path order
    std::vector<TransferProfile> transfers;
    std::vector<MemorySample> memory;
    std::vector<std::string> notes;  ///< what a reader must know, such as that inputs were generated
};

}  // namespace opscope
