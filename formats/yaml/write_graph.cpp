#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"
#include "formats/yaml/node_extras.h"
#include "formats/yaml/values.h"
#include "formats/yaml/variables.h"
#include "formats/yaml/yaml_graph.h"

namespace opscope {
namespace {

/// A wrong claim is written out too, so that `check` finds it again.
Type as_declared(const Value& value) {
    Type type = value.type;
    if (value.claimed_dtype != DType::Unknown) {
        type.dtype = value.claimed_dtype;
    }
    return type;
}

using yaml::scalar;
using yaml::text_key;

/// Hands out ids. Each op counts on its own, so that one new node renames few others.
class Ids {
public:
    std::string make(const std::string& name, std::string_view hint) {
        if (!name.empty() && name_in_id(name) == name && taken_.insert(name).second) {
            return name;
        }
        std::string stem = name + "$";
        if (name.empty()) {
            const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
            std::ranges::copy_if(to_lower(hint), std::back_inserter(stem), is_plain);
        }
        stem += std::isdigit(static_cast<unsigned char>(stem.back())) != 0 ? "_" : "";
        int& count = counts_[stem];
        while (!taken_.insert(stem + std::to_string(count)).second) {
            ++count;
        }
        return stem + std::to_string(count++);
    }

private:
    std::unordered_set<std::string> taken_;
    std::unordered_map<std::string, int> counts_;
};

/// A library's frame keeps its place in the library, but not the machine's paths or the code.
Trace portable(Trace trace) {
    for (Frame& frame : trace) {
        if (is_library_frame(frame)) {
            for (const char* root : {"site-packages/", "dist-packages/", "lib/python"}) {
                if (const std::size_t at = frame.file.rfind(std::string("/") + root); at != std::string::npos) {
                    frame.file.erase(0, at + 1);
                }
            }
            frame.text.clear();
        }
    }
    return trace;
}

std::string one_or_list(const std::vector<std::string>& items) {
    return items.size() == 1 && items[0] != "null" ? items[0] : "[" + join(items, ", ") + "]";
}

std::string alias_key(std::string_view key, const std::vector<Alias>& aliases) {
    std::map<std::uint32_t, std::vector<std::string>> inputs;
    for (const Alias& alias : aliases) {
        inputs[alias.output].push_back(std::to_string(alias.input));
    }
    const auto entry = [](const auto& pair) { return fmt::format("{}: {}", pair.first, one_or_list(pair.second)); };
    return aliases.empty() ? "" : fmt::format(", {}: {{{}}}", key, join(inputs, ", ", entry));
}

int lowest_version(const Model& model) {
    const auto is_new = [](const Node& node) { return !node.shares.empty() || node.recording; };
    const auto has_new = [&](const Graph& graph) { return std::ranges::any_of(graph.nodes, is_new); };
    return model.statistical || std::ranges::any_of(model.graphs, has_new) ? kYamlVersion : kPlainYamlVersion;
}

/// One graph's parts, each a finished piece of flow YAML.
struct Sections {
    std::vector<std::string> inputs;
    std::vector<std::string> constants;
    std::vector<std::string> nodes;
    std::vector<std::string> comments;  ///< for each node
    std::vector<std::string> outputs;
    std::vector<std::string> updates;

    std::string as_block(const std::string& indent) const {
        std::string text;
        const auto add = [&](std::string_view key, const std::vector<std::string>& lines) {
            text += lines.empty() ? "" : fmt::format("{}{}:\n", indent, key);
            for (std::size_t at = 0; at < lines.size(); ++at) {
                const bool is_node = &lines == &nodes;
                text +=
                    fmt::format("{}  {}{}{}\n", indent, is_node ? "- " : "", lines[at], is_node ? comments[at] : "");
            }
        };
        add("inputs", inputs);
        add("constants", constants);
        add("nodes", nodes);
        text += fmt::format("{}outputs: [{}]\n", indent, join(outputs, ", "));
        add("updates", updates);
        return text;
    }

    std::string as_line() const {
        return fmt::format("{{inputs: {{{}}}{}, nodes: [{}], outputs: [{}]}}", join(inputs, ", "),
                           constants.empty() ? "" : ", constants: {" + join(constants, ", ") + "}", join(nodes, ", "),
                           join(outputs, ", "));
    }
};

class Writer {
public:
    explicit Writer(const Model& model)
        : model_(model), graph_ids_(model.graphs.size()), trace_ids_(model.traces.size()) {}

    YamlGraph write(const std::string& data_file) {
        for (const Node& node : model_.top().nodes) {
            if (node.opset > 0) {
                opsets_.emplace(node.domain, node.opset);
            }
        }
        std::string body;
        if (model_.statistical) {
            body = yaml::write_variables(*model_.statistical, values_, [&](TraceId id) { return trace_key(id); });
        }
        body += sections(model_.top()).as_block("");
        // The list grows as it is written, in the order of first use.
        for (std::size_t at = 0; at < bodies_.size(); ++at) {
            const Body inner = bodies_[at];
            const Sections parts = sections(model_.graph_of(inner));
            const bool brief = !inner.is_cluster() && parts.nodes.size() <= 4 && parts.updates.empty();
            body += fmt::format("{}  {}:{}", at == 0 ? "graphs:\n" : "", graph_ids_[inner.graph],
                                brief ? " " + parts.as_line() + "\n" : "\n" + parts.as_block("    "));
        }
        YamlGraph written{header(data_file) + body + (traces_.empty() ? "" : "traces:\n" + traces_)};
        for (const auto& [name, array] : values_.store()) {
            written.arrays.push_back({name, array});
        }
        return written;
    }

private:
    std::string header(const std::string& data_file) const {
        std::string text = fmt::format("opscope: {}\nfamily: {}\n", lowest_version(model_), dialect_of(model_).name);
        const auto add = [&](std::string_view key, const std::string& value) {
            text += value.empty() ? "" : fmt::format("{}: {}\n", key, scalar(value));
        };
        add("producer", model_.producer);
        add("name", model_.top().name);
        add("cannot_run", model_.cannot_run);
        const auto is_old_cuda = [](const Value& value) {
            return value.type.on_gpu && value.type.name == kOldCudaArray;
        };
        const auto has_old_cuda = [&](const Graph& graph) { return std::ranges::any_of(graph.values, is_old_cuda); };
        text += std::ranges::any_of(model_.graphs, has_old_cuda) ? "old_cuda: true\n" : "";
        add("arrays", values_.store().empty() ? "" : data_file);
        const auto entry = [](const auto& opset) { return fmt::format("{}: {}", scalar(opset.first), opset.second); };
        return text + (opsets_.empty() ? "" : "opsets: {" + join(opsets_, ", ", entry) + "}\n");
    }

    std::string trace_key(TraceId id) {
        if (id == kNone) {
            return "";
        }
        if (trace_ids_[id].empty()) {
            const Trace trace = portable(model_.traces[id]);
            std::string& known = ids_by_trace_[trace];
            if (known.empty()) {
                const Frame* shown = user_frame(trace);
                known = scalar(trace_names_.make(to_string(shown != nullptr ? *shown : trace.back()), ""));
                traces_ += fmt::format("  {}: [{}]\n", known, join(trace, ", ", [](const Frame& frame) {
                                           return fmt::format("[{}, {}, {}{}]", scalar(frame.file), frame.line,
                                                              scalar(frame.function),
                                                              frame.text.empty() ? "" : ", " + scalar(frame.text));
                                       }));
            }
            trace_ids_[id] = known;
        }
        return ", at: " + trace_ids_[id];
    }

    std::string body_keys(const Node& node) {
        std::vector<std::string> uses;
        for (const Body& body : node.bodies) {
            const std::string_view kind = kBodyKeys[static_cast<std::size_t>(body.kind)];
            if (graph_ids_[body.graph].empty()) {
                graph_ids_[body.graph] = scalar(graph_names_.make(model_.graph_of(body).name, kind));
                bodies_.push_back(body);
            }
            uses.push_back(fmt::format("{}: {}{}{}", kind, graph_ids_[body.graph], text_key("name", body.name),
                                       body.captures > 0 ? fmt::format(", captures: {}", body.captures) : ""));
        }
        if (uses.size() == 1 && node.bodies[0].name.empty() && node.bodies[0].captures == 0) {
            return ", " + uses[0];
        }
        return uses.empty() ? "" : ", bodies: [{" + join(uses, "}, {") + "}]";
    }

    std::string leaf(const Value& value) {
        std::string keys = value.kind == ValueKind::Shared ? ", shared: true" : "";
        keys += value.is_overridable ? ", overridable: true" : "";
        keys += value.data ? values_.array_keys(*value.data, value.type) : "";
        keys += value.literal.is_none() ? "" : ", value: " + values_.attribute(value.literal);
        keys += trace_key(value.trace);
        const std::string type = scalar(to_string(value.type));
        return keys.empty() ? type : "{type: " + type + keys + "}";
    }

    std::string node_line(const Graph& graph, const Node& node, const std::vector<std::string>& ids) {
        const auto id = [&](ValueId value) { return value == kNone ? "null" : ids[value]; };
        std::vector<std::string> results;
        std::vector<std::string> types;
        for (const ValueId output : node.outputs) {
            results.push_back(id(output));
            types.push_back(output == kNone ? "null" : scalar(to_string(as_declared(graph.values[output]))));
        }
        std::string line =
            fmt::format("{{out: {}, op: {}{}, in: [{}], type: {}", one_or_list(results), scalar(node.op),
                        text_key("domain", node.domain), join(node.inputs, ", ", id), one_or_list(types));
        if (!node.attributes.empty()) {
            line += ", attrs: {" +
                    join(node.attributes, ", ",
                         [&](const Attributes::Entry& entry) {
                             return scalar(entry.first) + ": " + values_.attribute(entry.second);
                         }) +
                    "}";
        }
        if (const auto usual = opsets_.find(node.domain); node.opset != (usual == opsets_.end() ? 0 : usual->second)) {
            line += fmt::format(", opset: {}", node.opset);
        }
        line += body_keys(node) + alias_key("views", node.views) + alias_key("destroys", node.destroys);
        line += text_key("name", node.name) + yaml::write_node_extras(node, values_);
        return line + trace_key(node.trace) + "}";
    }

    Sections sections(const Graph& graph) {
        Sections parts;
        Ids names;
        std::vector<std::string> ids(graph.values.size());
        const auto name = [&](ValueId value, std::string_view hint) -> const std::string& {
            ids[value] = scalar(names.make(graph.values[value].name, hint));
            return ids[value];
        };
        for (const ValueId input : graph.inputs) {
            parts.inputs.push_back(name(input, "i") + ": " + leaf(graph.values[input]));
        }
        for (ValueId value = 0; value < graph.values.size(); ++value) {
            if (graph.values[value].kind == ValueKind::Constant) {
                parts.constants.push_back(name(value, "c") + ": " + leaf(graph.values[value]));
            }
        }
        for (const Node& node : graph.nodes) {
            const std::string_view scalar_op = definition_of(model_, graph, node).has(Trait::MapsScalarOp)
                                                   ? node.attributes.peek_text("scalar_op")
                                                   : "";
            for (const ValueId output : node.outputs) {
                if (output != kNone) {
                    name(output, scalar_op.empty() ? node.op : scalar_op);
                }
            }
            parts.nodes.push_back(node_line(graph, node, ids));
            const std::string computes =
                node.body(BodyKind::Scalar) != nullptr ? formula(model_, graph, node, 100) : "";
            parts.comments.push_back(computes.empty() ? "" : "  # " + computes);
        }
        for (std::size_t position = 0; position < graph.outputs.size() - graph.updates.size(); ++position) {
            parts.outputs.push_back(ids[graph.outputs[position]]);
        }
        for (const Update& update : graph.updates) {
            parts.updates.push_back(ids[update.shared] + ": " + ids[graph.outputs[update.output]]);
        }
        return parts;
    }

    const Model& model_;
    yaml::ValueWriter values_;
    std::map<std::string, int> opsets_;
    Ids graph_names_;
    std::vector<std::string> graph_ids_;
    std::vector<Body> bodies_;
    Ids trace_names_;
    std::vector<std::string> trace_ids_;
    std::map<Trace, std::string> ids_by_trace_;
    std::string traces_;
};

}  // namespace

std::string_view name_in_id(std::string_view id) {
    const std::size_t mark = id.rfind('$');
    const auto in_suffix = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return mark != std::string_view::npos && std::ranges::all_of(id.substr(mark + 1), in_suffix) ? id.substr(0, mark)
                                                                                                 : id;
}

YamlGraph write_yaml(const Model& model, const std::string& data_file) {
    return Writer(model).write(data_file);
}

}  // namespace opscope
