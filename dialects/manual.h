#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/definition.h"

namespace opscope {

/// A page of a framework's own documentation. Both texts come from opscope's tables, and never from a file.
struct ManualPage {
    std::string title;  ///< "torch.nn.functional.linear"
    std::string url;
};

/// How the documentation of one family speaks of its nodes.
struct Manual {
    /// Absent for an op that is not defined, or has no page.
    std::optional<ManualPage> (*page)(const OpDefinition& definition, const Node& node);
    /// The attribute's value in words, where the file holds a code: "float32" for 1. Not yet printable.
    std::string (*attribute_text)(std::string_view name, const Attribute& value);
    /// Gives each input the name of its argument, where that differs from node to node. May be null.
    void (*name_inputs)(const Node& node, std::vector<std::string>& names) = nullptr;
    /// Whether the reader made the attribute for its own use, so that the documentation does not know it. May be null.
    bool (*is_internal)(const Node& node, std::string_view attribute_name) = nullptr;
};

const Manual& manual_of(const Model& model);

/// By position: "W", "inputs[2]" for one of a list, or "i0" where the op gives no names. Not yet printable.
std::vector<std::string> input_names_of(const Model& model, const Graph& graph, const Node& node);

/// The same for its results: "Y_h", or "o0".
std::vector<std::string> output_names_of(const OpDefinition& definition, const Node& node);

/// Of a PyMC distribution, such as "HalfNormal".
std::optional<ManualPage> distribution_page(std::string_view distribution);

namespace dialects::onnx {
extern const Manual kManual;
}
namespace dialects::torch {
extern const Manual kManual;
}
namespace dialects::theano {
extern const Manual kManual;
}

}  // namespace opscope
