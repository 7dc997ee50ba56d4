#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/theano/objects.h"
#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::theano {

/// A graph inside a pickled op, which becomes a Body of each node with that op.
struct HeldGraph {
    BodyKind kind = BodyKind::Call;
    /// Where the op keeps it, such as "fgraph" or "stages[0]". Empty for the graph that defines an OpFromGraph,
    /// a Scan or a scalar op.
    std::string name;
    /// A FunctionGraph, a compiled function, a variable, a list of variables, or an op with a `graph_field`.
    pickle::Object holder;
};

/// Searches every field of the op, and the containers and objects in them. An unnamed graph comes first.
/// A Blockwise's core op is left out, since it is read as a node of its own.
std::vector<HeldGraph> held_graphs(const pickle::Object& op, Expansion& expansion);

Boundary boundary_of(const HeldGraph& held, Expansion& expansion);

bool is_blockwise(const pickle::Object& op);

/// The kind of a named body of an op of that class.
BodyKind named_body_kind(std::string_view op);

/// A text dump or an older YAML file shows the objective of `minimize` or `root` just as it shows a call.
/// This names such a body, so that nothing takes it for one.
void name_objective(Node& node);

}  // namespace opscope::theano
