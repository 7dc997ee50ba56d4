#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dialects/signature.h"
#include "graph/model.h"

namespace opscope::onnx {

/// An execution provider of ONNX Runtime.
enum class Provider : std::uint8_t { Cpu, Cuda, WebGpu };

/// "cuda", as tables, targets and profiles write it.
std::string_view provider_key(Provider provider);
/// "CUDA".
std::string_view provider_title(Provider provider);
std::optional<Provider> parse_provider(std::string_view key);

/// All that decides which kernel a node gets. It borrows its names.
struct OpUse {
    std::string_view domain;
    std::string_view op;
    int opset = 0;
    std::vector<DType> inputs;  ///< Unknown suits every kernel
    std::vector<DType> outputs;
    /// Of an op that hands on values of any kind: the one that is no tensor, as tables write it. Otherwise empty.
    std::string_view container;

    /// Null for an op that no schema describes at this opset.
    const TypeSignature* signature() const;
    /// Whether the op exists at this opset, and takes inputs of these types.
    bool is_valid() const;
    /// The type that each of the signature's variables has here.
    std::map<std::string_view, DType> variables() const;
    /// The same use with another type for every variable that has the type `from`, if the op allows that.
    OpUse with_type(DType from, DType to) const;
    auto operator<=>(const OpUse&) const = default;
};

OpUse use_of(const Graph& graph, const Node& node);

/// The kernels of one release of ONNX Runtime, as resources/onnx/make_kernel_table.py writes them.
class KernelTable {
public:
    /// The text must outlive the table. Throws InputError.
    explicit KernelTable(std::string_view text);

    /// Those of the built-in tables, the newest first.
    static std::span<const std::string_view> releases();
    /// One of `releases`, or the newest for an empty name.
    static const KernelTable& built_in(std::string_view release = {});

    /// "ONNX Runtime 1.32".
    std::string title() const { return "ONNX Runtime " + release_; }
    bool is_older_than(std::string_view release) const;
    /// Whether it lists every kernel, so that a node with none is known to stop the session.
    bool is_complete() const { return newest_opset_ > 0; }
    /// Of the standard domain; 0 unless the table is complete.
    int newest_opset() const { return newest_opset_; }

    bool has_provider(Provider provider) const;
    bool has_domain(std::string_view domain) const;
    /// In any version, for any types.
    bool has_op(Provider provider, const OpUse& use) const { return !kernels_of(provider, use).empty(); }
    /// For any types.
    bool has_version(Provider provider, const OpUse& use) const;
    bool has_kernel(Provider provider, const OpUse& use) const;
    /// The type that the nearest kernel of this version does not take. Unknown if no type is at fault.
    DType refused_type(Provider provider, const OpUse& use) const;

private:
    struct Kernel {
        int first = 0;
        int last = 0;
        std::string_view types;
    };
    using Key = std::tuple<std::string_view, std::string_view, Provider>;  ///< domain and op first

    void read_row(std::vector<std::string_view> fields, int line);
    std::span<const Kernel> kernels_of(Provider provider, const OpUse& use) const;
    /// The fewest types that a kernel of this version refuses. Absent if there is no such kernel.
    std::optional<std::vector<DType>> misfits(Provider provider, const OpUse& use) const;

    std::string release_;
    int newest_opset_ = 0;
    std::map<Key, std::vector<Kernel>> kernels_;
};

}  // namespace opscope::onnx
