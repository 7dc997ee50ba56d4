#pragma once

#include "dialects/dialect.h"
#include "dialects/op_table.h"
#include "dialects/shapes/common_rules.h"

// ONNX's ops and ONNX Runtime's. Their signatures, input names and defaults come from resources/onnx/schemas.tsv,
// and the rest from the tables in this folder.
namespace opscope::dialects::onnx {

extern const Dialect kDialect;

/// The version that an opset selects. Null for an op that no schema describes.
const OpDefinition* find_op(std::string_view domain, std::string_view op, int opset);

/// Throws InputError for an `auto_pad` that the standard does not have.
Window window_of(const Attributes& attributes);

/// Whether an attribute of this name gives an element type by its code.
bool holds_type_code(std::string_view attribute_name);
/// Sets the first result's element type from an attribute that holds its code; `otherwise` if that is absent or 0.
void set_dtype_from(Inference& at, std::string_view attribute, DType otherwise);

// Each is in the file of its name.
void add_attention(OpTable& all);
void add_classical(OpTable& all);
void add_control(OpTable& all);
void add_creation(OpTable& all);
void add_elementwise(OpTable& all);
void add_images(OpTable& all);
void add_indexing(OpTable& all);
void add_layout(OpTable& all);
void add_products(OpTable& all);
void add_reductions(OpTable& all);
void add_sequences(OpTable& all);
void add_signals(OpTable& all);

}  // namespace opscope::dialects::onnx
