#include "analysis/onnx/schema.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>

#include "base/text.h"

namespace opscope {

std::string_view onnx_schemas_text();

namespace onnx {
namespace {

std::vector<Parameter> parse_parameters(std::string_view text,
                                        const std::map<std::string_view, DTypeSet>& constraints) {
    std::vector<Parameter> parameters;
    for (std::string_view word : text.empty() ? std::vector<std::string_view>() : split(text, ' ')) {
        const char mark = word.back();
        word.remove_suffix(contains("?+~", {&mark, 1}) ? 1 : 0);
        const auto constraint = constraints.find(word);
        parameters.push_back({word, constraint != constraints.end() ? constraint->second : DTypeSet(word), mark == '?',
                              mark == '+' || mark == '~', mark == '~'});
    }
    return parameters;
}

/// The versions of one op. A model uses few ops, so each is parsed when first asked for.
struct Versions {
    std::vector<std::string_view> lines;
    std::once_flag parsed;
    std::vector<Schema> schemas;

    void parse() {
        for (const std::string_view line : lines) {
            const auto fields = split(line, '\t');
            const auto constraints = parse_constraints(fields[6]);
            const auto since = static_cast<int>(parse_integer(fields[2]).value());
            if (!schemas.empty()) {
                schemas.back().until = since - 1;
            }
            schemas.push_back({since, 0, fields[3] != "runtime", fields[3] == "function",
                               parse_parameters(fields[4], constraints), parse_parameters(fields[5], constraints)});
        }
    }
};

/// By domain, a tab, and op.
std::unordered_map<std::string_view, Versions> index_lines() {
    std::unordered_map<std::string_view, Versions> index;
    for (const std::string_view line : split(onnx_schemas_text(), '\n')) {
        if (!line.empty() && !line.starts_with('#')) {
            index[line.substr(0, line.find('\t', line.find('\t') + 1))].lines.push_back(line);
        }
    }
    return index;
}

const Parameter* parameter_at(const std::vector<Parameter>& parameters, std::size_t position) {
    if (position < parameters.size()) {
        return &parameters[position];
    }
    return !parameters.empty() && parameters.back().repeats ? &parameters.back() : nullptr;
}

}  // namespace

DTypeSet::DTypeSet(std::string_view names) {
    for (const std::string_view name : split(names, ',')) {
        const auto dtype = parse_dtype(name);
        bits_ |= name == "*" ? ~std::uint64_t{0} : dtype ? std::uint64_t{1} << static_cast<unsigned>(*dtype) : 0;
    }
}

DType DTypeSet::only() const {
    return std::has_single_bit(bits_) ? dtype_from_onnx(std::countr_zero(bits_)) : DType::Unknown;
}

std::string DTypeSet::names() const {
    std::vector<std::string_view> names;
    for (int code = 1; dtype_from_onnx(code) != DType::Unknown; ++code) {
        if (contains(dtype_from_onnx(code))) {
            names.push_back(dtype_name(dtype_from_onnx(code)));
        }
    }
    return join(names, ", ");
}

std::map<std::string_view, DTypeSet> parse_constraints(std::string_view text) {
    std::map<std::string_view, DTypeSet> constraints;
    for (const std::string_view word : split(text, ' ')) {
        if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
            constraints.emplace(word.substr(0, equals), word.substr(equals + 1));
        }
    }
    return constraints;
}

const Parameter* Schema::input(std::size_t position) const {
    return parameter_at(inputs, position);
}

const Parameter* Schema::output(std::size_t position) const {
    return parameter_at(outputs, position);
}

DType Schema::result_dtype(const Graph& graph, const Node& node, std::size_t position) const {
    const Parameter* result = output(position);
    if (result == nullptr || result->mixed) {
        return DType::Unknown;
    }
    const auto given = node.explicit_inputs();
    for (std::size_t at = 0; at < given.size() && result->allowed.only() == DType::Unknown; ++at) {
        const Parameter* formal = input(at);
        if (formal != nullptr && formal->variable == result->variable && given[at] != kNone &&
            graph.values[given[at]].type.dtype != DType::Unknown) {
            return graph.values[given[at]].type.dtype;
        }
    }
    return result->allowed.only();
}

const Schema* find_schema(std::string_view domain, std::string_view op, int opset) {
    static auto index = index_lines();
    const auto found = index.find(std::string(domain) + "\t" + std::string(op));
    if (found == index.end()) {
        return nullptr;
    }
    Versions& versions = found->second;
    std::call_once(versions.parsed, [&] { versions.parse(); });
    const auto after = std::ranges::upper_bound(versions.schemas, opset, {}, &Schema::since);
    return after == versions.schemas.begin() ? nullptr : &*(after - 1);
}

const Schema* find_schema(const Node& node) {
    return node.opset == 0 || node.body(BodyKind::Call) != nullptr ? nullptr
                                                                   : find_schema(node.domain, node.op, node.opset);
}

}  // namespace onnx
}  // namespace opscope
