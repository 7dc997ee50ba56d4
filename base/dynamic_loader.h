#pragma once

#include <optional>
#include <string>

namespace opscope {

struct LoadedLibrary {
    void* handle = nullptr;
    std::string error;  ///< why the handle is null
};

/// A name without a slash is looked for on the loader's path. The library is never unloaded.
LoadedLibrary load_library(const std::string& path);

/// Null when the library lacks it.
void* find_symbol(void* library, const char* name);

/// The file of the library that holds an address, or nothing.
std::string library_file(void* address);

/// Sets a variable of the environment while it lives, for a library that reads its settings as it loads.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    const char* name_;
    std::optional<std::string> old_;
};

/// Sets such a variable for good, unless the user has.
void set_default_variable(const char* name, const char* value);

}  // namespace opscope
