#pragma once

#include "dialects/dialect.h"
#include "dialects/op_table.h"
#include "dialects/shapes/common_rules.h"
#include "dialects/torch/schema.h"

// The ops of torch.export. Their arguments and defaults come from resources/torch/schemas.tsv, and the rest from the
// tables in this folder, by Schema::name. A program records every type, so rules give only costs and needs.
namespace opscope::dialects::torch {

extern const Dialect kDialect;

// The attributes that divide the inputs of a loop.
inline constexpr const char* kCarried = "carried";
inline constexpr const char* kSequences = "sequences";

/// The arguments that differ from their defaults: "dim=-1, keepdim".
std::string detail_of(const OpDefinition& definition, const Node& node);
/// Empty unless the op is written between two operands, and has no other argument.
std::string formula_of(const Model& model, const Graph& graph, const Node& node, std::size_t most);

// Each is in the file of its name.
void add_control(OpTable& all);
void add_kinds(OpTable& all);
void add_products(OpTable& all);
void add_waits(OpTable& all);

}  // namespace opscope::dialects::torch
