#include "exec/gpu/open_device.h"

#include "graph/text.h"

namespace opscope::exec {

std::unique_ptr<Accelerator> open_device(const RunOptions& options) {
    if (options.device != "cpu") {
        fail("this build has no driver for the device {}", quoted(options.device));
    }
    return nullptr;
}

}  // namespace opscope::exec
