#include "graph/array_conversion.h"

#include <algorithm>
#include <cmath>

#include "graph/float_limits.h"

namespace opscope {

Array rounded_to(const Array& array, DType dtype) {
    if (!array.is_numeric()) {
        return Array::without_data(dtype, array.shape(), "");
    }
    constexpr std::int64_t kPieceLength = 1 << 14;
    const double largest = float_limits(dtype).largest;
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(array.size()) * dtype_size(dtype));
    std::vector<double> piece;
    for (std::int64_t start = 0; start < array.size(); start += kPieceLength) {
        piece.clear();
        for (std::int64_t index = start; index < std::min(start + kPieceLength, array.size()); ++index) {
            const double number = array.real_at(index);
            piece.push_back(std::isfinite(number) ? std::clamp(number, -largest, largest) : number);
        }
        bytes += Array::of_reals(dtype, {std::ssize(piece)}, piece).bytes().view;
    }
    return {dtype, array.shape(), Bytes::own(std::move(bytes))};
}

}  // namespace opscope
