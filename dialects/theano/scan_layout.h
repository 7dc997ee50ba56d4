#pragma once

#include <cstdint>
#include <vector>

#include "graph/model.h"

namespace opscope {

/// How a Theano-family Scan orders its arguments, whichever generation of attributes it has.
///
///     outer inputs:   steps, sequences, tapped, carried, the length of each mapped output, non-sequences
///     inner inputs:   sequences, each tap of each tapped, carried, non-sequences
///     inner outputs:  each output tap of each mit-mot, the other tapped, mapped, carried, the `until` condition
///     outer outputs:  tapped, mapped, carried
struct ScanLayout {
    std::size_t sequences = 0;
    /// The input taps of each tapped output: mit-mots, then mit-sots, then sit-sots.
    std::vector<std::vector<std::int64_t>> input_taps;
    /// The output taps of each mit-mot.
    std::vector<std::vector<std::int64_t>> output_taps;
    std::size_t mapped = 0;   ///< nit-sots
    std::size_t carried = 0;  ///< shared outputs, later named untraced sit-sots
    std::size_t non_sequences = 0;
    bool as_while = false;
};

/// Throws InputError when the attributes do not fit the node and its body.
ScanLayout scan_layout(const Node& node, const Graph& body);

}  // namespace opscope
