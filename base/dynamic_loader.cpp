#include "base/dynamic_loader.h"

#include <cstdlib>

#include <dlfcn.h>

#include "base/environment.h"

namespace opscope {

LoadedLibrary load_library(const std::string& path) {
    void* handle = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return {handle, handle == nullptr ? ::dlerror() : ""};
}

void* find_symbol(void* library, const char* name) {
    return ::dlsym(library, name);
}

std::string library_file(void* address) {
    Dl_info info{};
    return ::dladdr(address, &info) != 0 ? info.dli_fname : "";
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name), old_(environment_variable(name)) {
    ::setenv(name, value, 1);
}

ScopedVariable::~ScopedVariable() {
    if (old_) {
        ::setenv(name_, old_->c_str(), 1);
    } else {
        ::unsetenv(name_);
    }
}

void set_default_variable(const char* name, const char* value) {
    ::setenv(name, value, 0);
}

}  // namespace opscope
