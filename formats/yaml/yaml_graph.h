#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "formats/load.h"
#include "graph/expansion.h"

// The native format, which docs/yaml-format.md describes.
namespace opscope {

/// A file has the lowest version that holds it, so that earlier releases read what they can.
inline constexpr int kPlainYamlVersion = 1;
/// It adds `model`, `shares` and `recorded`.
inline constexpr int kYamlVersion = 2;

/// The key that names a node's body, by BodyKind.
inline constexpr std::array<std::string_view, 5> kBodyKeys{"call", "loop", "branch", "scalar", "core"};

/// The name that an id stands for: "x$2" is a second 'x', and "$tanh1" has no name.
std::string_view name_in_id(std::string_view id);

/// `path` tells where the file of arrays lies.
Model read_yaml(std::string_view text, const std::string& path, const LoadOptions& options, Expansion& expansion);

struct YamlGraph {
    std::string text;
    std::vector<NamedArray> arrays;  ///< the large ones, named by the digests in the text
};

/// The same model always gives the same bytes. `data_file`, if not empty, is recorded as the home of `arrays`.
YamlGraph write_yaml(const Model& model, const std::string& data_file = {});

}  // namespace opscope
