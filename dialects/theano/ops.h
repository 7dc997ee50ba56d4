#pragma once

#include "dialects/dialect.h"
#include "dialects/op_table.h"
#include "dialects/shapes/common_rules.h"

// The ops of Theano, Aesara and PyTensor, under all their names. A Gpu op is its host twin with one more trait.
namespace opscope::dialects::theano {

extern const Dialect kDialect;

/// The op that an Elemwise maps or a reduction folds with, by any of its names. Null when it is not defined.
const OpDefinition* find_scalar_op(std::string_view name);
/// By PyTensor 2's names.
const OpTable& scalar_ops();
/// The rule of an Elemwise whose scalar op says nothing more.
void infer_elementwise(Inference& at);

std::string formula_of(const Model& model, const Graph& graph, const Node& node, std::size_t most);

/// Some ops say in their class that they make a view, and so a file does not record it.
void add_implied_view(Node& node);

/// Gives the first result the element type of an input, and its place.
void keep_type(Inference& at, std::size_t input = 0);
/// The elements of the inputs from `first` on, which are scalars or vectors.
Extents sizes_from(const Inference& at, std::size_t first);

/// The ops of these packages have the names of tensor ops, so their definitions carry the package's name too.
inline constexpr std::string_view kSparsePackage = "pytensor.sparse";
inline constexpr std::string_view kXTensorPackage = "pytensor.xtensor";

/// Puts the package before each name: "pytensor.sparse.Dot pytensor.sparse.CSM".
std::string in_package(std::string_view package, std::string_view names);
/// For tensor ops that also take the values of a package, and need other converters for those.
void add_from_tensor_ops(OpTable& all, std::string_view package, std::string_view names);
/// The ops that compare a sparse matrix in one way, such as "LessThan", with spaces between them.
std::string sparse_comparison_names(std::string_view stem);

/// The random variables that draw each element by itself, from scalar parameters.
std::vector<std::string> scalar_variables();
/// How many last axes of its first parameter, which has `rank`, a permutation or a choice takes as one population.
std::int64_t population_rank(const Attributes& attributes, std::int64_t rank);

/// Of a value that is a slice.
Slice slice_of(const Fact& given);

// Each is in the file of its name.
void add_control(OpTable& all);
void add_indexing(OpTable& all);
void add_layout(OpTable& all);
void add_linear_algebra(OpTable& all);
void add_neural(OpTable& all);
void add_random(OpTable& all);
void add_reductions(OpTable& all);
void add_sparse(OpTable& all);
void add_xtensor(OpTable& all);

/// For the dialect's member of that name.
std::optional<HostReason> lacks_gpu_form(const OpDefinition& definition, const Graph& graph, const Node& node);

}  // namespace opscope::dialects::theano
