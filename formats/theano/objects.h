#pragma once

#include <optional>
#include <vector>

#include "formats/pickle/object.h"

// Where each generation of the framework keeps the parts of a graph.
namespace opscope::theano {

bool is_variable(const pickle::Object& object);
bool is_function(const pickle::Object& object);
bool is_function_graph(const pickle::Object& object);

/// The node that makes a variable, or None.
pickle::Object owner_of(const pickle::Object& variable);
/// The variable's position among its owner's outputs.
std::int64_t index_of(const pickle::Object& variable);
pickle::Object type_of(const pickle::Object& variable);

pickle::Object op_of(const pickle::Object& apply);
/// A sequence of variables.
pickle::Object inputs_of(const pickle::Object& apply);

/// A compiled function's maker, or the dict that Theano 0.8 stores in its place.
pickle::Object maker_of(const pickle::Object& function);

struct Boundary {
    std::vector<pickle::Object> inputs;
    std::vector<pickle::Object> outputs;
};

/// Of a FunctionGraph or a FrozenFunctionGraph.
Boundary boundary_of(const pickle::Object& graph);

/// The graph inside an OpFromGraph, a Scan, a Composite or a ScalarLoop.
std::optional<Boundary> inner_graph_of(const pickle::Object& op);

}  // namespace opscope::theano
