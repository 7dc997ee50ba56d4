#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/model.h"

// The schemas of ATen's ops, and how a Node holds the arguments of one.
//
// A number, a flag or a text is an attribute with the argument's name. The inputs are, in this order:
// 1. the tensor arguments, in the order of the schema. One that is None or a Python number is left out. A list takes
//    as many places as it has items, and an attribute with its name gives that count.
// 2. the values that attributes refer to with "?", as in `size: ["?", 8]`, in the order of the schema.
// 3. the tensors that share memory with one that the node writes to; see kAliases.
namespace opscope::dialects::torch {

/// Stands in an attribute for a size or a number that the graph computes.
inline constexpr std::string_view kComputed = "?";

/// The attribute that has an entry for each of the node's last inputs: the position of the written input whose memory
/// it shares. The first for each written input is the whole tensor that the others are views of. The node's last
/// outputs are what these tensors hold afterwards.
inline constexpr const char* kAliases = "aliases";
/// The attribute of a node whose write reaches other tensors in a way that cannot be replayed.
inline constexpr const char* kUntrackedAliases = "untracked_aliases";
/// The attribute of as_strided: the axes of its input as they lie in PyTorch's memory, the slowest first.
inline constexpr const char* kMemoryOrder = "memory_order";

struct Formal {
    enum class Kind : std::uint8_t { Tensor, TensorList, Other };

    std::string_view name;
    Kind kind = Kind::Other;
    bool is_written = false;
};

struct Schema {
    std::size_t number = 0;  ///< below schema_count()
    /// The same for all overloads, and for the form that works in place: "add", "_operator.mul".
    std::string name;
    std::string_view tags;  ///< with spaces between them
    std::vector<Formal> arguments;
    Attributes defaults;
    /// Each is "new", "view", or "=" and the name of the argument that it was written to.
    std::vector<std::string_view> results;
};

/// For an op such as "aten.add.Tensor". Null when there is none.
const Schema* find_schema(std::string_view op);
std::size_t schema_count();

/// "add" for "add_" and "add".
std::string_view out_of_place(std::string_view name);

/// How many of the node's inputs are there for kAliases.
std::size_t alias_count(const Node& node);

/// The inputs of one argument.
struct Positions {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// They may lie past the end of a node that leaves out its last inputs. Never throws.
Positions positions_of(const Schema& schema, const Node& node, std::string_view argument);

/// The value that is given for a tensor argument, or null.
const Value* tensor_argument(const Graph& graph, const Node& node, std::string_view argument);

}  // namespace opscope::dialects::torch
