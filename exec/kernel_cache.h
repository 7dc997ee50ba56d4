#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "exec/devices.h"

namespace opscope {

/// What a kernel is, for people.
struct KernelDescription {
    std::string kind;   ///< such as "elementwise" or "reduce"
    std::string ops;    ///< such as "add tanh"
    std::string types;  ///< such as "float32, float32 -> float32"
};

/// Compiled kernels on disk: a folder for each toolchain, and a file for each kernel. Several processes may use it
/// at once. It never touches a file that it did not name.
class KernelCache {
public:
    enum class State : std::uint8_t { Good, Damaged, OldFormat, OldCompiler };

    struct Entry {
        std::string path;
        State state = State::Damaged;
        std::int64_t bytes = 0;
        Toolchain toolchain;
        KernelDescription description;
        double compile_seconds = 0;
    };

    /// OPSCOPE_CACHE_DIR, or else opscope/kernels in the user's cache directory; empty when there is no home.
    static std::string default_folder();
    explicit KernelCache(std::string folder = default_folder()) : folder_(std::move(folder)) {}

    const std::string& folder() const { return folder_; }

    /// `key` is the compiler's options and the whole source. A damaged entry counts as absent.
    std::optional<std::string> find(const Toolchain& toolchain, const std::string& key) const;
    /// False when the cache cannot be written, which a run survives.
    bool store(const Toolchain& toolchain, const std::string& key, const KernelDescription& description,
               double compile_seconds, const std::string& binary) const;

    /// By path. An entry has an old compiler when `installed` holds a later one for its architecture.
    std::vector<Entry> entries(const std::vector<Toolchain>& installed = {}) const;
    /// Also removes the folders that this leaves empty. Throws InputError.
    static void remove(const std::vector<Entry>& entries);

private:
    std::string path_of(const Toolchain& toolchain, const std::string& key) const;

    std::string folder_;
};

}  // namespace opscope
