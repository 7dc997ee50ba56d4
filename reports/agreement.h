#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "graph/agreement.h"
#include "graph/model.h"

namespace opscope {

/// An agreement, with what it is about. It borrows all three.
struct ComparedSides {
    const Agreement& agreement;
    const Model& first;
    const Model& second;               ///< `first` again, unless two graphs were compared
    std::array<std::string, 2> names;  ///< printable, such as "model.onnx" and "float16"
};

/// "outputs agree to 1e-06, 1.3 times faster", or by how much they differ and where they part. One line, unended.
std::string agreement_verdict(const ComparedSides& sides);

/// The node, its scope and line, and the reason, on several lines. Empty if the outputs agree.
std::string divergence_text(const ComparedSides& sides);

/// All that `compare` prints. `rows` bounds each table; 0 shows all.
std::string agreement_text(const ComparedSides& sides, std::size_t rows);
std::string agreement_json(const ComparedSides& sides);

}  // namespace opscope
