#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// One C module that Theano, Aesara or PyTensor compiled. Texts are printable.
struct CompiledModule {
    std::string folder;            ///< below the folder that was read
    std::vector<std::string> ops;  ///< classes
    std::string scalar_ops;        ///< of an elementwise op or a reduction, such as "Add Tanh"
    std::string types;
    std::int64_t keys = 0;
    std::int64_t key_bytes = 0;
    std::int64_t bytes = 0;
    /// From writing the source to writing the library, by the files' times.
    std::optional<double> compile_seconds;
    /// Why the framework will not use it again; empty when it will.
    std::string stale;
};

/// The modules in a compile directory, or in those directly inside `folder`. It changes nothing, and reads each
/// key.pkl as inert data. Throws InputError when `folder` cannot be listed.
std::vector<CompiledModule> read_compile_directory(const std::string& folder);

}  // namespace opscope
