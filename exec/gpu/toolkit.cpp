#include "exec/gpu/toolkit.h"

#include <algorithm>
#include <filesystem>

#include "base/environment.h"
#include "exec/core/failure.h"

namespace opscope::exec::cuda {
namespace {

using Folders = std::vector<std::filesystem::path>;

/// Those whose names start with `prefix`, with the last in alphabetical order first.
Folders folders_in(const std::filesystem::path& parent, std::string_view prefix) {
    Folders found;
    std::error_code error;
    for (std::filesystem::directory_iterator next(parent, error), end; !error && next != end; next.increment(error)) {
        if (next->path().filename().string().starts_with(prefix)) {
            found.push_back(next->path());
        }
    }
    std::ranges::sort(found, std::greater());
    return found;
}

/// NVIDIA's installer has lib64, and conda has lib. Each of pip's wheels has a lib of its own under nvidia/.
Folders library_folders(const std::filesystem::path& root) {
    Folders found{root / "lib64", root / "lib"};
    Folders wheel_homes{root, root / "nvidia"};
    for (const std::filesystem::path& python : folders_in(root / "lib", "python3")) {
        wheel_homes.push_back(python / "site-packages" / "nvidia");
    }
    for (const std::filesystem::path& home : wheel_homes) {
        for (const std::filesystem::path& wheel : folders_in(home, "cu")) {
            found.push_back(wheel / "lib");
        }
    }
    return found;
}

Folders roots_named_by(std::initializer_list<const char*> variables) {
    Folders roots;
    for (const char* variable : variables) {
        if (const auto root = environment_variable(variable)) {
            roots.emplace_back(*root);
        }
    }
    return roots;
}

}  // namespace

int newest_toolkit_for(int driver_version, int capability) {
    constexpr int kOldestCardOfNewest = 75;
    const int driver_major = driver_version / 1000;
    if (driver_major < kOldestToolkit) {
        fail("NVIDIA's driver supports CUDA {}.{}, and opscope needs {} or later", driver_major,
             driver_version % 1000 / 10, kOldestToolkit);
    }
    return std::min(driver_major, capability < kOldestCardOfNewest ? kOldestToolkit : kNewestToolkit);
}

std::vector<std::string> toolkit_paths(const std::string& file, int newest) {
    std::vector<std::string> names;
    for (int major = newest; major >= kOldestToolkit; --major) {
        names.push_back(file + "." + std::to_string(major));
    }
    std::vector<std::string> paths;
    const auto add_installed = [&](const Folders& roots) {
        for (const std::filesystem::path& root : roots) {
            const Folders folders = library_folders(root);
            for (const std::string& name : names) {
                for (const std::filesystem::path& folder : folders) {
                    if (std::error_code ignored; std::filesystem::exists(folder / name, ignored)) {
                        paths.push_back(folder / name);
                    }
                }
            }
        }
    };
    add_installed(roots_named_by({"CUDA_PATH", "CUDA_HOME"}));
    paths.insert(paths.end(), names.begin(), names.end());  // for the loader to find
    add_installed(roots_named_by({"VIRTUAL_ENV", "CONDA_PREFIX"}));
    add_installed({"/usr/local/cuda"});
    add_installed(folders_in("/usr/local", "cuda-"));
    return paths;
}

}  // namespace opscope::exec::cuda
