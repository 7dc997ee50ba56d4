#include "analysis/targets/kernel_table.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/word_list.h"
#include "dialects/onnx/ops.h"

namespace opscope {

std::string_view ort_1_32_kernels_text();
std::string_view ort_1_24_kernels_text();

namespace onnx {
namespace {

constexpr std::array<std::string_view, 3> kProviderKeys{"cpu", "cuda", "webgpu"};
constexpr std::array<std::string_view, 3> kProviderTitles{"CPU", "CUDA", "WebGPU"};
constexpr std::array<std::string_view, 2> kReleases{"1.32", "1.24"};

std::vector<DType> dtypes_of(const Graph& graph, std::span<const ValueId> values) {
    while (!values.empty() && values.back() == kNone) {
        values = values.first(values.size() - 1);
    }
    std::vector<DType> dtypes;
    for (const ValueId value : values) {
        dtypes.push_back(value == kNone ? DType::Unknown : graph.values[value].type.dtype);
    }
    return dtypes;
}

std::string_view container_of(const Graph& graph, const Node& node) {
    if (!among(node.op, "Identity If Loop")) {
        return {};
    }
    const auto has = [&](TypeKind kind) {
        const auto is_of_kind = [&](ValueId value) { return value != kNone && graph.values[value].type.kind == kind; };
        return std::ranges::any_of(node.explicit_inputs(), is_of_kind) || std::ranges::any_of(node.outputs, is_of_kind);
    };
    if (has(TypeKind::Optional)) {
        return "optional";
    }
    return has(TypeKind::Sequence) ? "seq" : "";
}

std::vector<std::int64_t> release_numbers(std::string_view release) {
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : split(release, '.')) {
        numbers.push_back(parse_integer(part).value_or(0));
    }
    return numbers;
}

}  // namespace

std::string_view provider_key(Provider provider) {
    return kProviderKeys[static_cast<std::size_t>(provider)];
}

std::string_view provider_title(Provider provider) {
    return kProviderTitles[static_cast<std::size_t>(provider)];
}

std::optional<Provider> parse_provider(std::string_view key) {
    const auto* found = std::ranges::find(kProviderKeys, key);
    if (found == kProviderKeys.end()) {
        return std::nullopt;
    }
    return static_cast<Provider>(found - kProviderKeys.begin());
}

const TypeSignature* OpUse::signature() const {
    const OpDefinition* definition = dialects::onnx::find_op(domain, op, opset);
    return definition != nullptr ? definition->signature : nullptr;
}

bool OpUse::is_valid() const {
    const TypeSignature* schema = signature();
    for (std::size_t position = 0; schema != nullptr && position < inputs.size(); ++position) {
        // What is an input in one version may be an attribute in another.
        const Parameter* parameter = schema->input(position);
        if (parameter != nullptr && inputs[position] != DType::Unknown &&
            !parameter->allowed.contains(inputs[position])) {
            return false;
        }
    }
    return schema != nullptr;
}

std::map<std::string_view, DType> OpUse::variables() const {
    std::map<std::string_view, DType> found;
    const TypeSignature* schema = signature();
    // The runtime looks only at the first value of each variable.
    const auto add = [&](const Parameter* parameter, DType dtype) {
        if (parameter != nullptr && dtype != DType::Unknown) {
            found.emplace(parameter->variable, dtype);
        }
    };
    for (std::size_t position = 0; schema != nullptr && position < inputs.size(); ++position) {
        add(schema->input(position), inputs[position]);
    }
    for (std::size_t position = 0; schema != nullptr && position < outputs.size(); ++position) {
        add(schema->output(position), outputs[position]);
    }
    return found;
}

OpUse OpUse::with_type(DType from, DType to) const {
    OpUse changed = *this;
    const TypeSignature* schema = signature();
    const auto change = [&](const Parameter* parameter, DType& dtype) {
        if (dtype == from && parameter != nullptr && parameter->allowed.contains(to)) {
            dtype = to;
        }
    };
    for (std::size_t position = 0; schema != nullptr && position < inputs.size(); ++position) {
        change(schema->input(position), changed.inputs[position]);
    }
    for (std::size_t position = 0; schema != nullptr && position < outputs.size(); ++position) {
        change(schema->output(position), changed.outputs[position]);
    }
    return changed;
}

OpUse use_of(const Graph& graph, const Node& node) {
    return {node.domain,
            node.op,
            node.opset,
            dtypes_of(graph, node.explicit_inputs()),
            dtypes_of(graph, node.outputs),
            container_of(graph, node)};
}

KernelTable::KernelTable(std::string_view text) {
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        if (const std::string_view row = trim(line); !row.empty() && !row.starts_with('#')) {
            read_row(split(row, '\t'), number);
        }
    }
    if (release_.empty() || kernels_.empty()) {
        throw InputError("the kernel table names no release or no kernel; make it with `opscope kernel-table`");
    }
}

void KernelTable::read_row(std::vector<std::string_view> fields, int line) {
    fields.resize(6);
    const auto number_at = [&](std::size_t column) {
        constexpr std::int64_t kHighestVersion = 1000;
        return static_cast<int>(std::clamp<std::int64_t>(parse_integer(fields[column]).value(), 0, kHighestVersion));
    };
    const auto provider = parse_provider(fields[0]);
    if (fields[0] == "release") {
        release_ = printable(fields[1]);
    } else if (fields[0] == "registry" && parse_integer(fields[1])) {
        newest_opset_ = number_at(1);
    } else if (provider && parse_integer(fields[3]) && parse_integer(fields[4])) {
        kernels_[{fields[1], fields[2], *provider}].push_back({number_at(3), number_at(4), fields[5]});
    } else {
        throw InputError(fmt::format("the kernel table, line {}: not a row that `opscope kernel-table` writes", line));
    }
}

std::span<const std::string_view> KernelTable::releases() {
    return kReleases;
}

const KernelTable& KernelTable::built_in(std::string_view release) {
    if (release == "1.24") {
        static const KernelTable kOlder(ort_1_24_kernels_text());
        return kOlder;
    }
    static const KernelTable kNewest(ort_1_32_kernels_text());
    return kNewest;
}

bool KernelTable::is_older_than(std::string_view release) const {
    return release_numbers(release_) < release_numbers(release);
}

bool KernelTable::has_provider(Provider provider) const {
    return std::ranges::any_of(kernels_,
                               [&](const auto& entry) { return std::get<Provider>(entry.first) == provider; });
}

bool KernelTable::has_domain(std::string_view domain) const {
    const auto found = kernels_.lower_bound({domain, "", Provider::Cpu});
    return found != kernels_.end() && std::get<0>(found->first) == domain;
}

std::span<const KernelTable::Kernel> KernelTable::kernels_of(Provider provider, const OpUse& use) const {
    const auto found = kernels_.find({use.domain, use.op, provider});
    return found != kernels_.end() ? std::span(found->second) : std::span<const Kernel>();
}

std::optional<std::vector<DType>> KernelTable::misfits(Provider provider, const OpUse& use) const {
    const TypeSignature* schema = use.signature();
    const int version = schema != nullptr ? schema->since : use.opset;
    const std::map<std::string_view, DType> variables = use.variables();
    std::optional<std::vector<DType>> fewest;
    for (const Kernel& kernel : kernels_of(provider, use)) {
        // Without a schema, the version that the opset selects is not known.
        if (version < kernel.first || (schema != nullptr && version > kernel.last)) {
            continue;
        }
        if (is_complete() && !contains(kernel.types, use.container)) {
            continue;
        }
        std::vector<DType> refused;
        for (const auto& [variable, allowed] : parse_type_variables(kernel.types)) {
            if (const auto given = variables.find(variable);
                given != variables.end() && !allowed.contains(given->second)) {
                refused.push_back(given->second);
            }
        }
        if (!fewest || refused.size() < fewest->size()) {
            fewest = std::move(refused);
        }
    }
    return fewest;
}

bool KernelTable::has_version(Provider provider, const OpUse& use) const {
    return misfits(provider, use).has_value();
}

bool KernelTable::has_kernel(Provider provider, const OpUse& use) const {
    const auto refused = misfits(provider, use);
    return refused && refused->empty();
}

DType KernelTable::refused_type(Provider provider, const OpUse& use) const {
    const auto refused = misfits(provider, use);
    return refused && !refused->empty() ? refused->front() : DType::Unknown;
}

}  // namespace onnx
}  // namespace opscope
