#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/dtype.h"
#include "graph/node_path.h"
#include "graph/value_range.h"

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
    double first_seconds = 0;  ///< in the first call of the graph, which the other figures leave out
    /// The op that a runtime ran in place of this node and of others, such as "BiasGelu". Otherwise empty.
    std::string fused_op;
    /// The nodes that it stood for, this one among them, in path order. A sole output is that of the last.
    std::vector<NodePath> replaced;
    /// Its results were replayed from the file, and its time is the one that Python took when the file was written.
    bool is_recorded = false;
};

/// An op that a runtime ran for no node of the file, such as a change of layout.
struct ExtraOp {
    std::string op;
    NodePath inside;  ///< the node whose inner graph ran it; empty at the top level
    std::int64_t calls = 0;
    double seconds = 0;  ///< the total over `calls`
};

/// A copy between host and device that the executor or a runtime added on the way into a node.
struct TransferProfile {
    NodePath node;               ///< the reader; empty for an output of the graph
    std::uint32_t position = 0;  ///< among the reader's inputs, or the graph's outputs; past them if it is none
    bool to_device = false;
    std::int64_t calls = 0;
    std::int64_t bytes = 0;  ///< of one copy
    double seconds = 0;      ///< the total over `calls`
};

/// One step of one call, in the order of running.
struct MemorySample {
    NodePath node;
    std::int64_t live_bytes = 0;  ///< after the node ran, before its inputs were freed
    double start = 0;             ///< seconds since the call began
    double seconds = 0;
    std::vector<std::string> freed;  ///< results whose last reader it was: "7/2", or "7/2.1" for a second output
};

/// Memory that one value holds, with all its views.
struct LiveValue {
    std::string label;  ///< printable
    std::string kind;   ///< "input", "shared", "constant" or "result"
    NodePath node;      ///< that made it; empty unless it is a result
    std::int64_t bytes = 0;

    bool is_weight() const { return kind == "shared" || kind == "constant"; }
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

    // Most of these are known only of a measured profile.
    /// The open sizes that opscope chose, such as "batch=1, sequence=16"; printable, and empty if it chose none.
    std::string guessed_sizes;
    std::string device_name;
    int threads = 0;
    double prepare_seconds = 0;     ///< lowering and planning
    double compile_seconds = 0;     ///< building device kernels, or loading them from the cache
    double first_call_seconds = 0;  ///< the warm-up, without compile_seconds
    double timer_overhead = 0;      ///< of one reading of the clock; already taken off each node's time
    std::int64_t peak_device_bytes = 0;
    NodePath peak_node;                   ///< the node that was running at the peak
    std::vector<LiveValue> live_at_peak;  ///< largest first

    // These two split the peak: the device's, where that is known. Both are 0 if the split is not known.
    std::int64_t peak_weight_bytes = 0;      ///< shared variables and constants
    std::int64_t peak_activation_bytes = 0;  ///< inputs and results
    std::vector<ExtraOp> extra_ops;

    // Of the first call.
    std::vector<ValueRange> results;  ///< the graph's outputs
    std::vector<ValueRange> ranges;   ///< every float value, if the run was asked for them
};

}  // namespace opscope
