#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dialects/shapes/solver.h"
#include "exec/run.h"

namespace opscope::exec {

/// The guess for an axis that nothing constrains.
inline constexpr std::int64_t kUsualSize = 64;

/// One input of the graph, before any is generated.
struct GraphInput {
    std::string name;
    const Value* value = nullptr;
    std::optional<Array> array;
    std::optional<std::vector<std::int64_t>> shape;  ///< given, or recorded in the file
    bool is_generated = false;
};

/// The sizes that a graph leaves open: what its nodes imply about them, and a guess at the rest.
class OpenSizes {
public:
    /// `named` gives sizes by the name of an axis. The inputs must outlive this.
    OpenSizes(const Model& model, const std::vector<GraphInput>& inputs,
              const std::map<std::string, std::int64_t>& named);

    /// Chooses all open sizes, near `usual` where the graph allows, in place of an earlier guess.
    void guess(std::int64_t usual);

    /// The inputs whose sizes were chosen; those of other inputs follow from theirs.
    const std::vector<ShapeRequest>& guessed() const { return guessed_; }
    /// "batch=1, sequence=64", or "x=64×7" for axes with no name. Empty if nothing was guessed.
    std::string describe_guess() const;
    /// Whether the guess agrees with all that is known of the graph.
    bool fits() const { return fits_; }

    /// Of a value of the top level. Absent where even a guess does not settle it.
    std::optional<std::int64_t> size(ValueId value, std::size_t axis) const;
    /// Whether the guess gives every size of such a value.
    bool settles(ValueId value) const;
    /// Absent when the file does not give the number of axes.
    std::optional<std::vector<std::int64_t>> input_shape(std::size_t input) const;
    /// The value that an integer input must have, because the graph uses it as a size.
    std::optional<std::int64_t> required_value(std::size_t input) const;
    /// How many valid indices there are, for an input that holds indices.
    std::optional<std::int64_t> index_count(std::size_t input) const;
    bool needs_positive_definite(std::size_t input) const { return solver_.needs()[input].positive_definite; }

private:
    struct Plan;
    struct Attempt;
    struct OpenAxis {
        std::size_t input;
        std::size_t axis;
        dialects::Extent size;
    };

    const dialects::Fact& fact_of_input(std::size_t input) const { return facts_[model_.top().inputs[input]]; }
    void take_known_sizes(const std::map<std::string, std::int64_t>& named);
    void take_recorded_sizes();
    void fit_inputs_to_their_parts();
    std::int64_t preferred_size(const OpenAxis& open, const Plan& plan) const;
    Attempt attempt(const dialects::Assignment& start, const Plan& plan) const;
    std::optional<Attempt> search(const dialects::Assignment& start, std::int64_t usual) const;

    const Model& model_;
    const std::vector<GraphInput>& inputs_;
    dialects::Solver solver_;
    std::vector<dialects::Fact> facts_;
    dialects::Assignment known_;
    dialects::Assignment chosen_;
    std::vector<OpenAxis> open_axes_;
    std::vector<ShapeRequest> guessed_;
    bool fits_ = true;
};

}  // namespace opscope::exec
