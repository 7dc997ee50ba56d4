#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/diff_summary.h"
#include "analysis/outline/outline.h"
#include "dialects/definition.h"

// What `summarise` is made of.
namespace opscope {

/// One side of a diff.
struct OutlinedModel {
    const Model& model;
    Outline outline;

    std::string places(std::span<const NodePath> nodes) const {
        constexpr std::size_t kLongest = 52;
        return outline.places(nodes, kLongest);
    }
};

/// The most dangerous first, and of those the one that reaches most nodes.
std::vector<EditGroup> group_edits(const OutlinedModel& before, const OutlinedModel& after, const Diff& diff);

/// One line for each way in which the inputs and the outputs differ.
std::vector<std::string> interface_changes(const Model& old_model, const Model& new_model);

/// The op, or a short formula, which has brackets if it is several words.
std::string op_word(const NodeRef& at);

/// "72 Mul, 36 Cast and 5 more", the most frequent first.
std::string count_words(const std::map<std::string, std::int64_t>& counts);

/// "'a', 'b', 'c' and 5 more".
std::string first_few(const std::vector<std::string>& words);

}  // namespace opscope
