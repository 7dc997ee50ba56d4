#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dialects/definition.h"

namespace opscope {

/// Why a node stays on the host, and what the user can do about it.
struct HostReason {
    std::string why;  ///< completes "it runs on the host because"; may be empty
    std::string hint;
    /// As in a Finding. They are left empty where the op itself is the cause.
    std::string cause;
    std::string summary;
    bool edits_source = false;  ///< the hint asks to rewrite the code that made the node
};

/// Advice that speaks of one framework.
struct Advice {
    std::string_view all_float64;
    std::string_view float64_constant;  ///< empty where it depends on the constant
    std::string_view float64_creation;
    std::string_view float64_accumulator;
    /// For a node on the host, when nothing in the graph shows why. "{}" stands for its op.
    std::string_view host_node;
    /// Completes "transfers could not be seen, since" for a graph with no value on a device. Empty where such a graph
    /// is meant for the host, or is placed later.
    std::string_view all_on_host;
};

/// What holds for all graphs of one family.
struct Dialect {
    Family family;
    std::string_view name;  ///< as YAML files write it
    /// Null for an op that is not defined.
    const OpDefinition* (*find)(const Graph& graph, const Node& node);
    /// Absent unless the graph's GPU back end has no form of the node's op, or none for its types.
    /// A hint without a reason is the advice for this back end when nothing else shows why.
    std::optional<HostReason> (*lacks_gpu_form)(const OpDefinition& definition, const Graph& graph, const Node& node);

    /// The framework checked each type and saved it. Otherwise a file only claims its types, and may leave them out.
    bool records_types;
    /// A node may leave out optional inputs and outputs.
    bool has_optional_values;
    /// An axis of unknown size broadcasts if it turns out to be 1.
    bool broadcasts_open_axes;
    /// Weights are saved as constants, and not as shared variables.
    bool weights_are_constants;
    /// An integer that meets a float is converted without a cast, and may widen it.
    bool promotes_integers;
    /// Users know a node by the name of its result, and not by its own.
    bool names_results;
    /// The guess for an open first axis.
    std::int64_t usual_batch;
    Advice advice;

    /// The file gives each size as a formula in the named sizes, so ops need no rules for their shapes.
    bool records_sizes = false;
    /// A node with no scope lies in the outermost module, and is not merely of unknown place.
    bool records_modules = false;
    /// The names of nodes only count the uses of each op, so an edit elsewhere changes them.
    bool numbers_nodes = false;
    /// A float64 with no axes leaves the type of a float array as it is.
    bool scalars_widen_nothing = false;
    /// Copies between host and device are calls in the user's code, and no compiler adds any.
    bool user_writes_copies = false;
};

const Dialect& dialect_of(const Model& model);
/// Null when no family has that name.
const Dialect* find_dialect(std::string_view name);

/// Whether the file is a printout of a graph, which leaves out attributes, constants or types.
bool is_text_dump(const Model& model);

/// The version of the family's standard ops that the model uses; 0 where ops have no versions.
int standard_opset(const Model& model);

}  // namespace opscope
