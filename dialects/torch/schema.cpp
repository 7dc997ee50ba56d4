#include "dialects/torch/schema.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "base/text.h"

namespace opscope {

std::string_view torch_schemas_text();

namespace dialects::torch {
namespace {

enum Column : std::uint8_t { kOp, kTags, kArguments, kResults };

std::vector<std::string_view> items_of(std::string_view text, char separator) {
    return text.empty() ? std::vector<std::string_view>() : split(text, separator);
}

Attribute parse_literal(std::string_view text) {
    if (text.starts_with('\'')) {
        return std::string(text.substr(1));
    }
    if (text.starts_with('[')) {
        Attribute::List items;
        for (const std::string_view item : items_of(text.substr(1, text.size() - 2), ',')) {
            items.push_back(parse_literal(item));
        }
        return items;
    }
    if (text == "True" || text == "False") {
        return text == "True";
    }
    if (const auto whole = parse_integer(text)) {
        return *whole;
    }
    return parse_real(text).value();
}

void add_formal(Schema& schema, std::string_view word) {
    Formal& formal = schema.arguments.emplace_back();
    formal.kind = static_cast<Formal::Kind>(std::string_view("TL-").find(word[0]));
    formal.is_written = word[1] == '!';
    word.remove_prefix(formal.is_written ? 2 : 1);
    const std::size_t equals = word.find('=');
    formal.name = word.substr(0, equals);
    if (equals != std::string_view::npos) {
        schema.defaults.set(std::string(formal.name), parse_literal(word.substr(equals + 1)));
    }
}

std::string common_name(std::string_view op) {
    if (op == "aten.view.dtype") {
        return "view_as_dtype";  // it reads the bits anew, where the other overload reshapes
    }
    if (!op.starts_with("aten.") && !op.starts_with("prims.")) {
        return std::string(op);
    }
    const std::string_view packet = op.substr(0, op.rfind('.'));
    if (packet.starts_with("aten.__i") && packet.ends_with("__")) {
        return "__" + std::string(packet.substr(8));
    }
    return std::string(out_of_place(packet.starts_with("aten.") ? packet.substr(5) : packet));
}

/// A program uses few ops, so each line is parsed when first asked for.
struct SchemaLine {
    std::string_view text;
    std::once_flag parsed;
    Schema schema;

    const Schema& get() {
        std::call_once(parsed, [this] {
            const std::vector<std::string_view> fields = split(text, '\t');
            schema.name = common_name(fields[kOp]);
            schema.tags = fields[kTags];
            schema.results = items_of(fields[kResults], ' ');
            for (const std::string_view word : items_of(fields[kArguments], ' ')) {
                add_formal(schema, word);
            }
        });
        return schema;
    }
};

std::unordered_map<std::string_view, SchemaLine>& schema_lines() {
    static auto lines = [] {
        std::unordered_map<std::string_view, SchemaLine> index;
        for (const std::string_view text : split(torch_schemas_text(), '\n')) {
            if (!text.empty() && !text.starts_with('#')) {
                SchemaLine& line = index[text.substr(0, text.find('\t'))];
                line.text = text;
                line.schema.number = index.size() - 1;
            }
        }
        return index;
    }();
    return lines;
}

std::size_t computed_count(const Attribute& attribute) {
    const auto is_computed = [](const Attribute& item) { return item.is_text() && item.as_text() == kComputed; };
    if (attribute.is_list()) {
        return std::ranges::count_if(attribute.as_list(), is_computed);
    }
    return is_computed(attribute) ? 1 : 0;
}

std::size_t input_count(const Formal& formal, const Node& node) {
    if (formal.kind == Formal::Kind::Tensor) {
        return 1;
    }
    const Attribute* attribute = node.attributes.find(formal.name);
    if (attribute == nullptr) {
        return 0;
    }
    if (formal.kind == Formal::Kind::Other) {
        return computed_count(*attribute);
    }
    return attribute->is_integer() ? std::clamp<std::int64_t>(attribute->as_integer(), 0, std::ssize(node.inputs)) : 0;
}

}  // namespace

const Schema* find_schema(std::string_view op) {
    const auto found = schema_lines().find(op);
    return found != schema_lines().end() ? &found->second.get() : nullptr;
}

std::size_t schema_count() {
    return schema_lines().size();
}

std::string_view out_of_place(std::string_view name) {
    const bool is_in_place = name.ends_with('_') && !name.ends_with("__");
    return name.substr(0, name.size() - (is_in_place ? 1 : 0));
}

std::size_t alias_count(const Node& node) {
    const Attribute* aliases = node.attributes.find(kAliases);
    const std::size_t count = aliases != nullptr && aliases->is_list() ? aliases->as_list().size() : 0;
    return std::min({count, node.inputs.size(), node.outputs.size()});
}

Positions positions_of(const Schema& schema, const Node& node, std::string_view argument) {
    std::size_t next = 0;
    for (const bool takes_tensors : {true, false}) {
        for (const Formal& formal : schema.arguments) {
            if ((formal.kind != Formal::Kind::Other) != takes_tensors) {
                continue;
            }
            const std::size_t count = input_count(formal, node);
            if (formal.name == argument) {
                return {next, count};
            }
            next += count;
        }
    }
    return {next, 0};
}

const Value* tensor_argument(const Graph& graph, const Node& node, std::string_view argument) {
    const Schema* schema = find_schema(node.op);
    const Positions at = schema != nullptr ? positions_of(*schema, node, argument) : Positions();
    const bool is_given = at.count == 1 && at.first < node.inputs.size() && node.inputs[at.first] < graph.values.size();
    return is_given ? &graph.values[node.inputs[at.first]] : nullptr;
}

}  // namespace dialects::torch
}  // namespace opscope
