#include "base/unpack_budget.h"

#include "base/error.h"
#include "base/text.h"

namespace opscope {

void UnpackBudget::add(std::size_t bytes) {
    if (bytes > left_) {
        throw InputError("its compressed, filled and repeated parts expand to more than " + format_bytes(limit_) +
                         "; --max-unpacked raises the limit");
    }
    left_ -= bytes;
}

}  // namespace opscope
