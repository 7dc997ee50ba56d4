#include "formats/load.h"

#include "formats/input_file.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opscope {

Model load(const std::string& path, const LoadOptions& options) {
    return load_bytes(map_file(path), path == "-" ? "standard input" : path, options);
}

Model load_bytes(Bytes bytes, const std::string& name, const LoadOptions& options) {
    gunzip(std::move(bytes), options.limits);
    throw InputError(printable(name) + ": not a graph in any format that opscope reads");
}

}  // namespace opscope
