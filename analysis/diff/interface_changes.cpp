// What a caller of the model would notice.
#include <algorithm>

#include <fmt/core.h>

#include "analysis/diff/summary_parts.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

struct Port {
    std::string name;  ///< printable
    const Type* type = nullptr;
};

std::vector<Port> ports_of(const Model& model, bool are_inputs) {
    const Graph& graph = model.top();
    const std::span outputs = std::span(graph.outputs).first(graph.outputs.size() - graph.updates.size());
    // Where results have names of their own, a caller takes them by position.
    const bool by_name = are_inputs || !dialect_of(model).names_results;
    std::vector<Port> ports;
    for (const ValueId id : are_inputs ? std::span(graph.inputs) : outputs) {
        const Value& value = graph.values[id];
        if (!are_inputs || value.kind == ValueKind::Input) {
            const bool has_name = by_name && !value.name.empty();
            ports.push_back({has_name ? quoted(value.name) : fmt::format("number {}", ports.size()), &value.type});
        }
    }
    return ports;
}

/// Empty if a caller would notice nothing. Exporters make up the names of axes.
std::string type_change(const Type& before, const Type& after) {
    if (before.dtype == DType::Unknown || after.dtype == DType::Unknown) {
        return "";
    }
    if (before.shape && after.shape && !std::ranges::equal(*before.shape, *after.shape, {}, &Dim::size, &Dim::size)) {
        return printable(to_string(before) + " → " + to_string(after));
    }
    return before.dtype == after.dtype ? "" : fmt::format("{} → {}", dtype_name(before.dtype), dtype_name(after.dtype));
}

void compare_ports(std::string_view noun, const std::vector<Port>& before, const std::vector<Port>& after,
                   std::vector<std::string>& lines) {
    std::multimap<std::string_view, const Type*> old_types;
    for (const Port& port : before) {
        old_types.emplace(port.name, port.type);
    }
    std::map<std::string, std::vector<std::string>> names_by_change;
    for (const Port& port : after) {
        const auto old = old_types.lower_bound(port.name);
        if (old == old_types.end() || old->first != port.name) {
            names_by_change["added"].push_back(port.name);
            continue;
        }
        names_by_change[type_change(*old->second, *port.type)].push_back(port.name);
        old_types.erase(old);
    }
    for (const auto& [name, type] : old_types) {
        names_by_change["removed"].emplace_back(name);
    }
    names_by_change.erase("");
    constexpr std::size_t kMostKinds = 3;
    std::vector<std::string> parts;
    for (const auto& [change, names] : names_by_change) {
        parts.push_back(first_few(names) + " " + change);
    }
    if (parts.size() > kMostKinds) {
        parts.resize(kMostKinds);
        parts.emplace_back("and more");
    }
    if (!parts.empty()) {
        lines.push_back(fmt::format("{}: {}", noun, join(parts, "; ")));
    }
}

}  // namespace

std::vector<std::string> interface_changes(const Model& old_model, const Model& new_model) {
    std::vector<std::string> lines;
    compare_ports("inputs", ports_of(old_model, true), ports_of(new_model, true), lines);
    compare_ports("outputs", ports_of(old_model, false), ports_of(new_model, false), lines);
    return lines;
}

}  // namespace opscope
