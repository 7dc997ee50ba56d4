#include "exec/core/shared_library.h"

#include "base/dynamic_loader.h"
#include "base/text.h"
#include "exec/core/failure.h"

namespace opscope::exec {

SharedLibrary::SharedLibrary(const std::string& what, const std::vector<std::string>& paths) : what_(what) {
    std::string first_error;
    for (const std::string& path : paths) {
        const LoadedLibrary library = load_library(path);
        if (library.handle != nullptr) {
            handle_ = library.handle;
            return;
        }
        if (first_error.empty()) {
            first_error = library.error;
        }
    }
    fail("{} is not installed ({})", what, printable(first_error));
}

void* SharedLibrary::address(const char* symbol) const {
    void* found = find_symbol(handle_, symbol);
    if (found == nullptr) {
        fail("{} is too old: it has no function {}", what_, symbol);
    }
    return found;
}

std::string SharedLibrary::path(const char* symbol) const {
    return library_file(address(symbol));
}

}  // namespace opscope::exec
