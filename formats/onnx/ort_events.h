#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/profile.h"

// ONNX Runtime's profile, summed up by the runtime's own nodes. Nothing here knows the model.
namespace opscope::ort {

/// One figure for each run.
struct RunSeries {
    std::int64_t calls = 0;
    double seconds = 0;
    double squares = 0;

    void add(double seconds_in_run, std::int64_t calls_in_run);
    /// Between `runs` runs, of which those that added nothing count as 0.
    double deviation(std::int64_t runs) const;
};

/// The time of something in the first run, and in those after it.
struct Timing {
    RunSeries first;
    RunSeries later;
};

/// A node of the graph as the runtime rewrote it.
struct RuntimeNode {
    std::string name;
    std::string op;
    std::int64_t index = -1;
    std::string device = "cpu";
    std::vector<OutputRecord> inputs;  ///< without the weights that the runtime has packed
    std::vector<OutputRecord> outputs;
    std::int64_t output_bytes = 0;
    double first_start = 0;  ///< of its first event, in seconds
    Timing on_host;          ///< for a node on a GPU, this is only the launch
    Timing kernels;
};

struct Events {
    /// In the order in which they first ended, so a node comes after those of its inner graphs.
    std::vector<RuntimeNode> nodes;
    Timing runs;
    bool has_kernels = false;
    /// Work on a GPU that belongs to no node.
    Timing copies_in;
    Timing copies_out;
    Timing other_kernels;
    bool sizes_vary = false;  ///< between the runs after the first

    std::string device = "cpu";
    /// Of the arena of that device: what it held before the first node, and at most. 0 where the events do not say.
    std::int64_t resting_bytes = 0;
    std::int64_t peak_bytes = 0;
};

/// Throws InputError.
Events read_events(std::string_view text);

}  // namespace opscope::ort
