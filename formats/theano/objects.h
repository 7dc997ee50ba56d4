#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "formats/pickle/object.h"
#include "graph/expansion.h"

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

/// Whether it is a FunctionGraph, a compiled function, or a variable that a node makes.
bool is_graph(const pickle::Object& object);

/// The field in which an op keeps its graph, if it does so in one of the framework's ways; empty otherwise.
std::string_view graph_field(const pickle::Object& op);

bool is_op_from_graph(const pickle::Object& op);
bool is_scan(const pickle::Object& op);
/// Whether it is a Composite or a ScalarLoop.
bool is_scalar_program(const pickle::Object& op);

bool is_of_framework(const pickle::Object& object);
/// Whether its fields are the framework's own, as they also are in a user's subclass of OpFromGraph.
bool has_framework_fields(const pickle::Object& object);

/// The fields that are not None, less the framework's caches and the values that it derives from other fields.
std::vector<std::pair<std::string_view, pickle::Object>> telling_fields(const pickle::Object& object,
                                                                        Expansion& expansion);

}  // namespace opscope::theano
