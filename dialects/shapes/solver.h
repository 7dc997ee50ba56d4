#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "dialects/shapes/inference.h"

namespace opscope::dialects {

/// What a graph needs of the elements of one of its inputs.
struct InputNeeds {
    Extents indexed_axes;  ///< they index axes of these sizes
    bool positive_definite = false;
    int fixed_parts = 0;  ///< readers that take a part of its first axis, between constant bounds
};

/// Works out the type and shape of every value, at each use of each graph, by the rules of the ops.
/// It may know too little, and never fails for that.
class Solver {
public:
    /// Called for each node that may run, after the nodes inside it. `facts` are by ValueId.
    std::function<void(const NodeRef& at, const Inference& inference, const std::vector<Fact>& facts)> on_node;
    /// Called before that, with one result of the node. It may put in sizes that a run has shown.
    std::function<void(const NodeRef& at, std::size_t output, Fact& fact)> on_result;
    /// Called once for each use of each graph, inner ones first.
    std::function<void(const Scope& scope, const std::vector<Fact>& facts)> on_graph;

    explicit Solver(const Model& model) : model_(model) {}

    /// Gives the facts of the top level, by ValueId. An input has the type that the file declares, but for what
    /// `inputs` says of it.
    std::vector<Fact> solve(std::vector<Fact> inputs = {});

    /// What the nodes ask of the open sizes.
    const std::vector<Constraint>& constraints() const { return constraints_; }
    /// Of the products and convolutions in one run of the model.
    const Extent& multiply_adds() const { return place_.multiply_adds; }
    /// By the position of the input.
    const std::vector<InputNeeds>& needs() const { return needs_; }

private:
    friend class Inference;

    std::vector<Fact> solve_graph(const Scope& scope, std::vector<Fact> inputs);
    void solve_node(const Scope& scope, NodeIndex index, std::vector<Fact>& facts);
    /// Of the node that is being solved.
    std::vector<Fact> solve_body(std::size_t body, std::vector<Fact> inputs, Visit visit, Extent& multiply_adds);
    void complete(Fact& fact, const Type& declared, std::uint64_t serial_before);
    /// Takes the sizes that the inputs are given as those of their names.
    void name_sizes(const std::vector<Fact>& inputs);
    Extents recorded_shape(const Type& declared) const;
    void require(Constraint constraint);
    InputNeeds* needs_of(const Fact& fact);
    bool may_try_bodies() const;

    /// Where the walk is.
    struct Place {
        const Scope* scope = nullptr;
        NodeIndex node = 0;
        Visit visit = Visit::Certain;
        int loops = 0;
        Extent multiply_adds;  ///< of the graph, so far
    };

    const Model& model_;
    Place place_;
    std::vector<Constraint> constraints_;
    std::unordered_set<std::uint64_t> stated_;
    std::vector<InputNeeds> needs_;
    std::unordered_map<std::string, Extent> named_sizes_;  ///< in a family that records sizes
};

}  // namespace opscope::dialects
