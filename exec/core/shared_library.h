#pragma once

#include <string>
#include <vector>

namespace opscope::exec {

/// A library that is loaded on first use, so that commands which never run a graph neither need it nor wait for it.
/// It is never unloaded.
class SharedLibrary {
public:
    /// Tries each name or path in turn. Fails with the loader's reason, naming `what` the library is.
    SharedLibrary(const std::string& what, const std::vector<std::string>& paths);

    /// Fails when the library lacks it.
    void* address(const char* symbol) const;
    /// The file that holds a symbol.
    std::string path(const char* symbol) const;

    template <class Function>
    Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(address(symbol));
    }

private:
    std::string what_;
    void* handle_ = nullptr;
};

}  // namespace opscope::exec
