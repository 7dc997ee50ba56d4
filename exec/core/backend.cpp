#include "exec/core/backend.h"

namespace opscope::exec {

MatrixLayout matrix_layout(const Tensor& matrices) {
    const int first = matrices.rank() - 2;
    const std::int64_t rows = matrices.shape()[first];
    const std::int64_t columns = matrices.shape()[first + 1];
    const std::int64_t down = matrices.strides()[first];
    const std::int64_t across = matrices.strides()[first + 1];
    if (rows == 0 || columns == 0 || ((across == 1 || columns == 1) && (down >= columns || rows == 1))) {
        return {true, false, std::max<std::int64_t>(rows > 1 && columns > 0 ? down : columns, 1)};
    }
    return {(down == 1 || rows == 1) && (across >= rows || columns == 1), true, columns > 1 ? across : rows};
}

}  // namespace opscope::exec
