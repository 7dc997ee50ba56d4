#pragma once

#include <functional>
#include <vector>

#include "exec/run.h"

// Shows the values inside a graph as a call makes them.
namespace opscope {

/// An input, a weight, or one result of one node.
struct SeenValue {
    const Value& value;    ///< as the file describes it
    const NodePath& node;  ///< that makes it; empty for an input or a weight
    DType dtype;           ///< of the run
    /// Gives the elements, which costs a copy for a result. It works only during Observer::see.
    const std::function<Array()>& array;
};

class Observer {
public:
    virtual ~Observer() = default;
    /// Before the call. It comes again if generated inputs made a call fail, and what was seen is then void.
    virtual void start() = 0;
    /// First the inputs, weights and constants, then each result in the order of computing; in a loop, once a step.
    /// It never sees what no output needs, a branch that is not taken, or the scalars inside a fused node.
    virtual void see(const SeenValue& seen) = 0;
};

/// Calls the graph once, untimed, and gives its outputs. The numbers are those of `run` with the same options, and
/// values are freed as in any run. Throws as `run` does, and whatever the observer throws.
std::vector<Array> observe(const Model& model, const RunOptions& options, Observer& observer);

}  // namespace opscope
