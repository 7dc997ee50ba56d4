#pragma once

#include <map>
#include <string>
#include <vector>

#include "exec/inputs/sizes.h"
#include "graph/model.h"

namespace opscope::exec {

using SizeIds = std::vector<SizeId>;

/// What is known of one value before running.
struct Facts {
    bool has_rank = false;
    SizeIds shape;
    SizeIds elements;              ///< of a short integer value, where they are sizes
    bool is_range = false;         ///< it holds 0, 1, 2, ...
    std::uint32_t source = kNone;  ///< the top-level input whose elements it holds, perhaps rearranged
};

/// What a graph needs of the elements of one top-level input.
struct InputNeeds {
    SizeIds indexed_axes;  ///< they index axes of these sizes
    bool positive_definite = false;
    int sliced_uses = 0;  ///< readers that take a part of its first axis, between constant bounds
};

/// What a graph's types and ops imply about the shapes of its values, in both directions. It may know too little,
/// and never throws.
class Inference {
public:
    /// `shapes` holds, for each top-level input, the shape that it is known to have, or null.
    Inference(const Model& model, const std::vector<const std::vector<std::int64_t>*>& shapes);

    Sizes sizes;
    std::vector<Facts> top;         ///< by ValueId
    std::vector<InputNeeds> needs;  ///< by the position of the input
    std::map<std::string, SizeId> symbols;

    /// Gives the facts of a body's outputs. The inputs' facts may be fewer than its inputs.
    std::vector<Facts> infer_body(const Graph& graph, const std::vector<Facts>& inputs);
    void equate(const SizeIds& first, const SizeIds& second);

private:
    std::vector<Facts> infer(const Graph& graph, const std::vector<Facts>& inputs);
    Facts declared(const Value& value);

    const Model& model_;
};

/// One node, for the rules. Asking for an input or an axis that is not there throws std::out_of_range.
struct InferenceStep {
    Inference& inference;
    const Model& model;
    const Graph& graph;
    const Node& node;
    std::vector<Facts> in;
    std::vector<Facts> out;
};

/// Relates the facts of a node's inputs and outputs.
void apply_inference_rule(InferenceStep& step);

}  // namespace opscope::exec
