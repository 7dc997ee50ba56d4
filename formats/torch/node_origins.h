#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/torch/document.h"
#include "formats/trace_table.h"
#include "graph/expansion.h"

namespace opscope::torch {

/// Reads the source lines and the modules from the metadata of nodes.
class NodeOrigins {
public:
    NodeOrigins(Model& model, Expansion& expansion) : traces_(model), expansion_(expansion) {}

    TraceId trace_of(const Document& metadata);

private:
    TraceTable traces_;
    Expansion& expansion_;
    std::unordered_map<std::string, TraceId> by_text_;
};

/// "model/layers.0/mlp", for a node in the module model.layers.0.mlp.
std::string scope_of(const Document& metadata);

}  // namespace opscope::torch
