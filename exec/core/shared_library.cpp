#include "exec/core/shared_library.h"

#include <dlfcn.h>

#include "base/text.h"
#include "exec/core/failure.h"

namespace opscope::exec {

SharedLibrary::SharedLibrary(const std::string& what, std::initializer_list<std::string> names,
                             std::initializer_list<std::string> folders)
    : what_(what) {
    std::string reason;
    const auto open = [&](const std::string& path) {
        handle_ = handle_ != nullptr ? handle_ : ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (handle_ == nullptr && reason.empty()) {
            reason = ::dlerror();
        }
    };
    for (const std::string& name : names) {
        open(name);
        for (const std::string& folder : folders) {
            open(folder + "/" + name);
        }
    }
    if (handle_ == nullptr) {
        fail("{} is not installed ({})", what, printable(reason));
    }
}

void* SharedLibrary::address(const char* symbol) const {
    void* found = ::dlsym(handle_, symbol);
    if (found == nullptr) {
        fail("{} is too old: it has no function {}", what_, symbol);
    }
    return found;
}

std::string SharedLibrary::path(const char* symbol) const {
    Dl_info info{};
    return ::dladdr(address(symbol), &info) != 0 ? info.dli_fname : "";
}

}  // namespace opscope::exec
