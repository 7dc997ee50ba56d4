#pragma once

#include "dialects/definition.h"

namespace opscope {

/// What stored arrays add to the size of a model.
struct WeightSize {
    /// Learned numbers. Packed ones count one by one; the scales and zero points of quantised ones do not count.
    std::int64_t parameters = 0;
    std::int64_t bytes = 0;
};

/// For a stored array of this type that the node reads at `input`. Zero for what is no weight: a single number,
/// a shape, indices, a mask, or a setting such as the scales of a Resize.
WeightSize weight_at(const NodeRef& at, std::size_t input, const Type& stored);

/// Of a model whose op holds its weights in attributes, as trees and linear classifiers do.
WeightSize weights_in_attributes(const OpDefinition& definition, const Node& node);

}  // namespace opscope
