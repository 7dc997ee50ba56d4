#pragma once

#include <string>
#include <vector>

#include "analysis/diff.h"

// A diff as a reviewer wants to hear it. All texts are printable.
namespace opscope {

/// One edit, with all its repeats.
struct EditGroup {
    ChangeKind kind = ChangeKind::Changed;
    Danger danger = Danger::Behaviour;
    std::string headline;  ///< "36 MatMul became MatMulInteger"
    std::string gist;      ///< the same for a summary: without long names, and with how often
    std::string detail;    ///< "with 72 Mul and 36 Cast", or why it is dangerous; may be empty
    std::string places;    ///< "encoder/layer.0–5"; may be empty
    /// The repeats. Where nodes took the place of others, each lists the removed ones and then the added ones.
    std::vector<Edit> edits;

    /// All of them as one, with the headline as its summary, and a source if they share one.
    Edit merged() const;
};

struct DiffSummary {
    /// "3 nodes added, 1 changed", "only weights differ", or "the graph did not change".
    std::string verdict;
    bool is_same_graph = false;  ///< at most the values of weights and of data differ
    /// The most dangerous first.
    std::vector<EditGroup> groups;
    /// Of two PyMC models. If there are any, the lines tell of these and not of nodes.
    std::vector<VariableChange> variables;
    /// What became what and where, in a few lines.
    std::vector<std::string> edit_lines;
    /// What that did to the types, the size of the model, and its inputs and outputs.
    std::vector<std::string> effect_lines;

    /// Both, after the verdict if the graph is the same.
    std::vector<std::string> lines() const;
};

DiffSummary summarise(const Model& old_model, const Model& new_model, const Diff& diff);

}  // namespace opscope
