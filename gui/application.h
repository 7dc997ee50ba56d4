#pragma once

#include <string>

#include "formats/load.h"

namespace opscope {

struct WindowRequest {
    std::string file;  ///< empty for the start page
    std::string profile;
    std::string compare_with;
    std::string version;
    LoadOptions load;
};

/// Opens the window, and returns when it is closed. Throws InputError when there is no display.
int run_window(const WindowRequest& request);

}  // namespace opscope
