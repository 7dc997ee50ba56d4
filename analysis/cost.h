#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dialects/shapes/fact.h"
#include "graph/node_path.h"
#include "graph/profile.h"

namespace opscope {

/// Of one node, or of several together.
struct Cost {
    std::int64_t parameters = 0;
    std::int64_t weight_bytes = 0;
    /// Of products and convolutions, in one call of the model. A bias does not count.
    dialects::Extent multiply_adds;
    /// The same as a number, for ranking and for colours. Open sizes have the values of `Costs::guess`.
    double estimate = 0;

    Cost& operator+=(const Cost& other);
    bool is_zero() const { return weight_bytes == 0 && multiply_adds.is(0); }
};

/// What is known of the sizes that a model leaves open.
struct GivenSizes {
    std::vector<dialects::Fact> inputs;         ///< by position; may be too few
    std::map<std::string, std::int64_t> named;  ///< by the name of an axis
    const Profile* profile = nullptr;           ///< a run of the model, whose shapes are taken
};

/// The weights and the arithmetic of each node. Takes near-linear time, reads no weight's data, and borrows nothing.
class Costs {
public:
    using ByNode = std::unordered_map<NodePath, Cost, NodePathHash>;

    explicit Costs(const Model& model, const GivenSizes& sizes = {});
    Costs(const Model& model, const Profile& profile) : Costs(model, GivenSizes{.profile = &profile}) {}

    /// The node's own share, so that the sum over all paths is the total. A weight counts once, at its first reader.
    /// The nodes of an inner graph have their own entries, with the steps of a loop multiplied in. A formula, and the
    /// op inside a Blockwise, count at the node that holds them.
    const Cost& of(const NodePath& node) const;
    /// The nodes that cost anything.
    const ByNode& nodes() const { return nodes_; }
    const Cost& total() const { return total_; }

    /// What the estimates assume, such as "batch=1, sequence=64"; printable, and empty if they are exact.
    const std::string& guess() const { return guess_; }
    /// Shared variables whose size the file does not give, and which are left out.
    std::int64_t unsized_weights() const { return unsized_weights_; }
    /// Nodes of unknown ops, whose arithmetic is left out.
    std::int64_t unknown_nodes() const { return unknown_nodes_; }

    /// The bytes of a node's inputs and results in one run of the node. Known only with a profile.
    std::optional<double> bytes_moved(const NodePath& node) const;
    /// The multiply-adds in one run of the node, and not of the model. Known only with a profile.
    std::optional<double> multiply_adds_of_one_run(const NodePath& node) const;

private:
    friend class ArithmeticCounter;
    friend class WeightCounter;

    struct OneRun {
        std::optional<double> multiply_adds;
        std::optional<double> bytes;
    };

    ByNode nodes_;
    std::unordered_map<NodePath, OneRun, NodePathHash> one_run_;
    Cost total_;
    std::string guess_;
    std::int64_t unsized_weights_ = 0;
    std::int64_t unknown_nodes_ = 0;
};

/// Three digits and a letter: "384", "4.61k", "22.7M", "1.36G".
std::string short_count(double count);
/// "22.7M parameters".
std::string parameters_text(std::int64_t parameters);
/// "90.3 MB", in the powers of 1,000 in which models are offered for download.
std::string weight_bytes_text(std::int64_t bytes);
/// "12.3 GFLOP/s", for the unit "FLOP/s".
std::string with_unit(double count, std::string_view unit);
/// "1.36G", or "10.6M·batch·seq + 4.61k·batch·seq²". Where that would take more than `most` characters, or a size
/// has no name, it is the estimate: "≈705M".
std::string multiply_adds_text(const Cost& cost, std::size_t most = 48);

}  // namespace opscope
