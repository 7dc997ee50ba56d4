#pragma once

#include <array>
#include <vector>

#include "analysis/diff.h"
#include "analysis/diff/graph_match.h"

namespace opscope {

/// Tells how the paired nodes and inputs of one GraphMatch differ.
class Differences {
public:
    Differences(Signer& old_signer, Signer& new_signer, const GraphMatch& match);

    /// In what the node itself is: attributes, formula, constants, and which values it reads.
    std::vector<Difference> of_node(const Node& before, const Node& after) const;
    /// In the types and the device of its results.
    std::vector<Difference> of_results(const Node& before, const Node& after) const;
    std::vector<Difference> of_input(const Value& before, const Value& after) const;
    /// In which values the graph gives.
    std::vector<Difference> of_outputs() const;

    using ValuePair = std::pair<const Value*, const Value*>;
    /// The constants that the two nodes read and that count as equal, which weights do whatever their values.
    std::vector<ValuePair> constant_pairs(const Node& before, const Node& after) const;

private:
    /// One input of a node. `key` is equal on both sides for the same value.
    struct Operand {
        std::size_t position = 0;
        ValueId value = kNone;
        std::uint64_t key = 0;
        bool is_constant = false;
        bool is_unpaired = false;  ///< it comes from an added or a removed node
    };
    using OperandPairs = std::vector<std::pair<Operand, Operand>>;

    std::vector<Operand> operands(std::size_t side, const std::vector<ValueId>& values,
                                  const OpDefinition* reader) const;
    OperandPairs operand_pairs(const Node& before, const Node& after) const;
    static OperandPairs pair_up(std::vector<Operand> before, std::vector<Operand> after, bool is_symmetric);
    const OpDefinition& definition(std::size_t side, const Node& node) const;
    std::optional<std::int64_t> axis_from_front(std::size_t side, const Node& node) const;
    /// Of one attribute, whether it is written out or left to its default.
    bool mean_the_same(const Node& before, const Node& after, std::string_view name) const;
    void compare_meanings(const Node& before, const Node& after, std::vector<Difference>& found) const;
    void compare_attributes(const Node& before, const Node& after, std::vector<Difference>& found) const;
    void compare_formulas(const Node& before, const Node& after, const OperandPairs& pairs,
                          std::vector<Difference>& found) const;
    /// Returns false unless the two formulas differ in their constants alone.
    bool compare_formula_constants(const Node& before, const Node& after, std::vector<Difference>& found) const;
    void compare_operands(const OperandPairs& pairs, const OpDefinition* reader, std::vector<Difference>& found) const;
    Difference changed_data(const Value& before, const Value& after, const OpDefinition* reader) const;
    std::string describe(std::size_t side, ValueId value) const;
    bool types_differ(const Type& before, const Type& after) const;

    std::array<Signer*, 2> signers_;
    std::array<const Graph*, 2> graphs_;
    std::array<std::vector<Skeleton::Vertex>, 2> makers_;
    const Partners& partners_;
};

}  // namespace opscope
