#pragma once

#include <string_view>

#include "graph/model.h"

// What an op's name means, across the frameworks' renamings.
namespace opscope {

/// PyTensor 2's name for a scalar op: "TrueDivide" is "TrueDiv", "ScalarSigmoid" is "Sigmoid".
/// Only for names that are known to be scalar ops: "Inv" is also Aesara's matrix inverse.
std::string_view canonical_scalar_op(std::string_view name);

/// The host op that a Theano GPU op stands for: "GpuDot22" is "Dot22". Other names come back unchanged.
std::string_view host_twin(std::string_view op);

enum class Transfer : std::uint8_t { None, ToDevice, ToHost };

/// Whether the node is a copy between host and device that the file records.
Transfer transfer_of(const Node& node);

/// Broad kinds of op, for colours and tables.
enum class OpKind : std::uint8_t {
    Elementwise,
    Reduction,
    LinearAlgebra,  ///< products, convolutions, decompositions
    Shape,
    Indexing,
    Allocation,
    Random,
    Control,  ///< anything with an inner graph, conditionals and assertions
    Transfer,
    Other,
};

OpKind op_kind(const Graph& graph, const Node& node);
std::string_view op_kind_name(OpKind kind);

}  // namespace opscope
