#pragma once

#include "exec/onnx/common.h"

namespace opscope::exec::onnx {

/// Decision trees whose leaves vote for targets.
struct Forest {
    /// In the order of TreeEnsemble's codes.
    enum class Test : std::uint8_t { LessEqual, Less, GreaterEqual, Greater, Equal, NotEqual, Member, Leaf };
    enum class Aggregate : std::uint8_t { Average, Sum, Min, Max };

    struct Vote {
        std::int64_t target = 0;
        double weight = 0;
    };

    struct Node {
        Test test = Test::Leaf;
        bool missing_passes = false;
        std::int64_t feature = 0;
        double threshold = 0;
        std::array<std::int64_t, 2> next{};  ///< after the test fails, and after it passes
        Reals members;
        std::vector<Vote> votes;
    };

    std::vector<Node> nodes;
    Integers roots;
    std::int64_t targets = 0;
    Aggregate aggregate = Aggregate::Sum;
};

/// The float64 scores of a matrix of float64 samples. Fails for a cycle, and for an index that is out of range.
Slot evaluate_forest(Builder& b, Forest forest, Slot samples);

}  // namespace opscope::exec::onnx
