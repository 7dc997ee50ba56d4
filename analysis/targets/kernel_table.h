#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/check.h"
#include "dialects/signature.h"

namespace opscope::onnx {

/// The kernels of one release of ONNX Runtime, as resources/onnx/make_kernel_table.py writes them.
class KernelTable {
public:
    /// Empty text selects the table that is built in. The text must outlive the table. Throws InputError.
    explicit KernelTable(std::string_view text = {});

    /// Why the node has no CUDA kernel, and the way out; `node` is left empty. Absent if it needs none, or has one.
    std::optional<Fallback> missing_kernel(const Graph& graph, const Node& node) const;

private:
    struct Kernel {
        int first = 0;
        int last = 0;
        std::map<std::string_view, DTypeSet> types;
    };
    using Kernels = std::map<std::pair<std::string_view, std::string_view>, std::vector<Kernel>>;

    static const Kernel* find(const Kernels& kernels, const Node& node, int version);
    Fallback missing_version(const Node& node, int version) const;
    std::optional<Fallback> missing_type(const Graph& graph, const Node& node, const TypeSignature& schema,
                                         const Kernel& kernel) const;

    std::string runtime_;
    Kernels cuda_;
    Kernels cpu_;
};

}  // namespace opscope::onnx
