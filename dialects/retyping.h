#pragma once

#include <string_view>

#include "dialects/definition.h"

namespace opscope {

/// How the nodes of one family name element types, for those who change them.
struct Retyping {
    /// A node that casts a value of the graph, still without its input and its result.
    Node (*cast)(const Model& model, const Graph& graph, const Type& from, DType to);
    /// Makes the attributes that give the node's results the type `from` say `to`. False if there are none.
    bool (*rename_type)(Node& node, DType from, DType to);
    /// Sets the type in which the node adds up.
    void (*set_accumulator)(Node& node, DType dtype);
    /// Whether the node would mean something else if its values of this type had another.
    bool (*is_bound_to_type)(const OpDefinition& definition, const Node& node, DType dtype);
    /// The file states the types of its outputs, and callers rely on them. Otherwise they follow from the nodes.
    bool declares_outputs;
};

const Retyping& retyping_of(const Model& model);

namespace dialects::onnx {
extern const Retyping kRetyping;
}
namespace dialects::torch {
extern const Retyping kRetyping;
}
namespace dialects::theano {
extern const Retyping kRetyping;
}

}  // namespace opscope
