#include "app/version.h"

namespace opscope {

std::string_view version() {
    return OPSCOPE_VERSION;
}

}  // namespace opscope
