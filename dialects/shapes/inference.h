#pragma once

#include <stdexcept>

#include "dialects/definition.h"
#include "dialects/shapes/constraints.h"
#include "dialects/shapes/fact.h"

namespace opscope::dialects {

class Solver;

/// A rule cannot go on, because something is unknown or makes no sense. Its results keep what was set so far.
class Undetermined : public std::runtime_error {
public:
    Undetermined() : std::runtime_error("a shape is not known") {}
};

/// How sure it is that a body runs on the facts that it is given.
enum class Visit : std::uint8_t {
    Certain,
    Possible,  ///< a branch whose condition is unknown
    Never,     ///< a branch that is not taken
    Trial,     ///< only to see what comes out
};

/// What the rule of an op sees of one node, and what it says about it.
/// Asking for an input, an axis or a number that is not known throws, which ends the rule.
class Inference {
public:
    /// Without a solver, nothing is recorded and bodies give the types that they declare.
    Inference(const Model& in_model, const Graph& in_graph, const Node& of_node, std::vector<const Fact*> inputs,
              std::size_t result_count, Solver* solver);

    /// Applies the rule of the node's op.
    void run();

    const Model& model;
    const Graph& graph;
    const Node& node;
    const OpDefinition& definition;
    const Attributes& attributes;

    std::vector<Fact> results;
    /// Of the products and convolutions in one run of the node, with those in its bodies. A bias does not count.
    Extent multiply_adds;
    /// The same, for one run of the body that was solved last.
    Extent body_multiply_adds;
    /// How often each body runs in one run of the node. Empty if that is not known.
    Extents body_runs;
    /// Why the inputs cannot fit, whatever the open sizes are; empty if they may.
    std::string mismatch;

    // Inputs.

    /// Without the captures of bodies.
    std::size_t input_count() const { return input_count_; }
    /// False for an input that is left out, or is None.
    bool has(std::size_t input) const;
    const Fact& fact(std::size_t input) const;
    const Extents& shape(std::size_t input) const;
    std::int64_t rank(std::size_t input) const { return std::ssize(shape(input)); }
    /// A negative axis counts from the end. Unknown if the rank is.
    Extent size(std::size_t input, std::int64_t axis) const;
    /// Unknown elements stand in for those that are not known, so long as their count is.
    Extents elements(std::size_t input) const;
    /// The one element of an input; unknown if it is not known.
    Extent scalar(std::size_t input) const;
    Integers numbers(std::size_t input) const;
    std::vector<double> reals(std::size_t input) const;
    /// Of an attribute in older versions and an input in newer ones; absent when it is neither.
    std::optional<Extents> elements(std::string_view attribute, std::size_t input) const;
    std::optional<Integers> numbers(std::string_view attribute, std::size_t input) const;

    /// An attribute, or else the default that the definition gives.
    std::int64_t integer(std::string_view attribute) const;
    std::string text(std::string_view attribute) const;

    // Results. These pass over an output that the node lacks.

    void set(Extents result_shape, std::size_t output = 0);
    void set_all(const Extents& result_shape);
    void set_dtype(DType dtype, std::size_t output = 0);
    /// The first result holds the elements of an input in the same order.
    void keep_elements(std::size_t input = 0);
    /// The rank that the file declares for a result.
    std::int64_t declared_rank(std::size_t output = 0) const;
    /// The shape of the first result, in a family that records sizes.
    Extents recorded_shape() const;

    // What the op asks of its inputs. `what` names the sizes in a message: "the inner sizes".

    /// Gives the one that says more.
    Extent same(const Extent& first, const Extent& second, std::string_view what);
    Extents same(const Extents& first, const Extents& second, std::string_view what);
    Extent broadcast(const Extent& first, const Extent& second);
    Extents broadcast(const Extents& first, const Extents& second);
    void require_rank(std::size_t input, std::int64_t wanted);
    /// Ends the rule with a mismatch.
    [[noreturn]] void refuse(std::string why);
    void require(Constraint constraint);

    // What generated inputs should be like.

    void indexes(const Fact& indices, const Extent& axis);
    void needs_positive_definite(std::size_t input);
    /// The node takes a part of the first axis of its first input, between constant bounds.
    void takes_fixed_part();

    /// The facts of a body's outputs. Captures are added to `arguments`, which may be too few.
    std::vector<Fact> solve_body(std::size_t body, std::vector<Fact> arguments, Visit visit = Visit::Certain);
    /// The node runs its one body, which was solved last, so many times.
    void repeats_body(const Extent& times);
    /// The facts of the inputs from `first` on.
    std::vector<Fact> facts_from(std::size_t first) const;
    /// Whether a loop may spend trials on finding the shapes of its states.
    bool may_try_bodies() const;
    bool has_solved(std::size_t body) const { return solved_[body]; }

private:
    void apply_signature(const TypeSignature& signature);
    void note_mismatch(std::string why);

    std::vector<const Fact*> inputs_;  ///< null where left out
    std::size_t input_count_;
    std::vector<bool> solved_;
    Solver* solver_;
};

/// An axis as counted from the front.
std::size_t front_axis(std::int64_t axis, std::int64_t rank);
std::int64_t number_of(const Extent& extent);

}  // namespace opscope::dialects
