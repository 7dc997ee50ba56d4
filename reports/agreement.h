#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "analysis/outline/outline.h"
#include "formats/json.h"
#include "graph/agreement.h"
#include "graph/finding.h"

namespace opscope {

/// An agreement, with what it is about. It borrows all three.
struct ComparedSides {
    const Agreement& agreement;
    const Model& first;
    const Model& second;               ///< `first` again, unless two graphs were compared
    std::array<std::string, 2> names;  ///< printable, such as "model.onnx" and "float16"

    const Model& model(std::size_t side) const { return side == 0 ? first : second; }
    bool has_two_graphs() const { return &first != &second; }
};

/// "outputs agree to 1e-06, 1.3 times faster", or by how much they differ and where they part. One line, unended.
std::string agreement_verdict(const ComparedSides& sides);

/// The node, its scope and line, and the reason, on several lines. Empty if the outputs agree.
std::string divergence_text(const ComparedSides& sides);
/// The same as a finding at the first graph's node, for a picture. The outputs must have a divergence.
Finding divergence_finding(const ComparedSides& sides);

/// All that `compare` prints. `rows` bounds each table; 0 shows all.
std::string agreement_text(const ComparedSides& sides, std::size_t rows);
std::string agreement_json(const ComparedSides& sides);
Json agreement_document(const ComparedSides& sides);

/// The error of one layer, or of one part of the model that lies beside the layers.
struct LayerError {
    PartId part = 0;
    const PartnerError* last = nullptr;      ///< the last value that it computes
    const PartnerError* steepest = nullptr;  ///< the one that adds most, if possible where the graphs differ
};

/// In the order of computing. Borrows from the agreement.
std::vector<LayerError> errors_by_layer(const Outline& outline, const Agreement& agreement);

}  // namespace opscope
