#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "graph/model.h"
#include "graph/node_path.h"
#include "graph/non_finite.h"
#include "graph/profile.h"

// The executor's front door.
namespace opscope {

enum class Schedule : std::uint8_t {
    Topological,  ///< the file's order, with readers moved before the op that destroys their input
    Memory,       ///< an order that lowers peak memory
};

struct RunOptions {
    /// "cpu", "cuda" or "opencl"; "cuda:1" chooses among several.
    std::string device = "cpu";
    /// By input name; an input with no name is "i0", "i1", ... by its position. The rest are generated.
    std::vector<NamedArray> inputs;
    /// Shapes for generated inputs, by input name; a symbolic axis such as "batch" takes one number.
    std::map<std::string, std::vector<std::int64_t>> shapes;
    std::uint64_t seed = 0;
    /// 0 takes one for each processor.
    int threads = 0;
    /// Measured calls after the first. 0 repeats until the time is steady or `seconds` have passed;
    /// a slow graph gets up to ten times as long to make five calls.
    std::int64_t calls = 0;
    double seconds = 0.1;
    Schedule schedule = Schedule::Topological;
    /// Whether values are freed after their last use.
    bool gc = true;
    /// Stops at the first node that makes a NaN or an infinity.
    bool check_nan = false;
    /// Compares each node's device result with the CPU's, and stops at the first that differs.
    bool verify = false;
    /// Adds the feeding subgraph and the live values to the report of a failure.
    bool verbose = false;
    /// Bytes of arrays. 0 allows most of the machine's memory.
    std::int64_t max_memory = 0;
    Progress progress;

    // These take calls of their own after the measured ones, so they change no time and no peak.
    /// Finds where an output that is not finite began.
    bool trace_nan = false;
    /// Fills Profile::ranges.
    bool ranges = false;
    /// Values to keep, each by its name, or by the name or the id of its node.
    std::vector<std::string> save;
};

struct RunResult {
    /// Of the first call, in the graph's output order.
    std::vector<Array> outputs;
    Profile profile;
    std::optional<NonFinite> non_finite;  ///< with RunOptions::trace_nan
    std::vector<NamedArray> saved;
};

/// A node failed or has no kernel. The message is the whole report, on several printable lines.
class NodeError : public RunError {
public:
    NodeError(const std::string& report, NodePath node) : RunError(report), node_(std::move(node)) {}
    const NodePath& node() const { return node_; }

private:
    NodePath node_;
};

/// Runs the graph once for its outputs, then repeatedly for its profile.
/// Throws InputError for inputs that are missing or do not fit, RunError (often a NodeError), or Cancelled.
RunResult run(const Model& model, const RunOptions& options = {});

/// An input whose shape the graph leaves open.
struct ShapeRequest {
    std::string name;  ///< the key for RunOptions::shapes
    Type type;
    std::vector<std::int64_t> example;  ///< the guess; empty if even the number of axes is unknown
};

/// The shapes that `run` would guess, given these options.
std::vector<ShapeRequest> missing_shapes(const Model& model, const RunOptions& options = {});

}  // namespace opscope
