#pragma once

#include "formats/json.h"
#include "graph/finding.h"
#include "graph/model.h"

namespace opscope {

/// {"id": "7/2", "op": "Elemwise"}.
Json node_json(const Model& model, const NodePath& path);
/// Null for null.
Json source_json(const Frame* frame);
Json finding_json(const Model& model, const Finding& finding);

}  // namespace opscope
