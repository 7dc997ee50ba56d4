#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/input_file.h"
#include "base/text.h"
#include "dialects/shapes/infer_types.h"
#include "dialects/theano/ops.h"
#include "dialects/validate.h"
#include "formats/node_order.h"
#include "formats/npz.h"
#include "formats/side_files.h"
#include "formats/theano/held_graphs.h"
#include "formats/theano/op_fields.h"
#include "formats/trace_table.h"
#include "formats/yaml/node_extras.h"
#include "formats/yaml/values.h"
#include "formats/yaml/variables.h"
#include "formats/yaml/yaml_graph.h"

namespace opscope {
namespace {

using yaml::Item;

template <class Map>
[[noreturn]] void fail_unknown(const Item& id, std::string_view what, const Map& known) {
    std::vector<std::string_view> names;
    for (const auto& entry : known) {
        names.push_back(entry.first);
    }
    std::ranges::sort(names);
    id.fail(fmt::format("no {} is called {}{}", what, quoted(id.text()), suggestion(id.text(), names)));
}

std::uint32_t read_index(const Item& item, std::size_t count, std::string_view noun) {
    const std::int64_t index = item.integer();
    if (index < 0 || index >= static_cast<std::int64_t>(count)) {
        item.fail(fmt::format("the node has no {} {}; they count from 0", noun, index));
    }
    return static_cast<std::uint32_t>(index);
}

std::vector<Alias> read_aliases(const Item& map, std::string_view key, const Node& node) {
    std::vector<Alias> aliases;
    for (const auto& [output, inputs] : map.entries_of(key)) {
        for (const Item* input : inputs.items()) {
            aliases.push_back(
                {read_index(output, node.outputs.size(), "output"), read_index(*input, node.inputs.size(), "input")});
        }
    }
    return aliases;
}

int read_small(const Item& item) {
    return static_cast<int>(std::clamp<std::int64_t>(item.integer(), 0, INT32_MAX));
}

yaml::ArrayStore read_store(const Item& root, SideFiles files, UnpackBudget& budget, Model& model) {
    yaml::ArrayStore store;
    const Item* name = root.find("arrays");
    if (name == nullptr) {
        return store;
    }
    if (!files.allows(name->text())) {
        name->fail("the file of arrays must lie in the graph's own folder");
    }
    const std::string path = files.path_of(name->text());
    const std::optional<Bytes> bytes = files.read(name->text(), 16 << 20);
    if (!bytes) {
        model.notes.push_back("its arrays are in " + quoted(path) + ", which is missing");
        return store;
    }
    for (NamedArray& array : parse_arrays(*bytes, path, budget)) {
        store.emplace(std::move(array.name), std::move(array.array));
    }
    return store;
}

void mark_old_cuda(Model& model) {
    for (Graph& graph : model.graphs) {
        for (Value& value : graph.values) {
            if (value.type.on_gpu) {
                value.type.name = kOldCudaArray;
            }
        }
    }
}

class Reader {
public:
    Reader(const Item& root, const SideFiles& files, const Limits& limits, Expansion& expansion)
        : limits_(limits), expansion_(expansion), values_(read_store(root, files, expansion, model_), expansion) {
        const std::string family = root.text_of("family");
        const Dialect* dialect = find_dialect(family.empty() ? "theano" : family);
        if (dialect == nullptr) {
            root.at("family").fail("the family is theano (also for Aesara and PyTensor) or onnx");
        }
        model_.family = dialect->family;
        model_.producer = root.text_of("producer");
        model_.cannot_run = root.text_of("cannot_run");
        for (const auto& [domain, version] : root.entries_of("opsets")) {
            opsets_[domain.text()] = read_small(version);
        }
        for (const auto& [id, graph] : root.entries_of("graphs")) {
            graph.allow_keys({"inputs", "constants", "nodes", "outputs"});
            graphs_.emplace(id.text(), Inner{&graph});
        }
        for (const auto& [id, frames] : root.entries_of("traces")) {
            trace_ids_[id.text()] = traces_.add(read_frames(frames));
        }
        if (const Item* section = root.find("model")) {
            read_statistical(*section);
        }
        model_.graphs.emplace_back();
        Graph top = read_graph(root, 0);
        top.name = root.text_of("name");
        model_.graphs[0] = std::move(top);
        if (root.find("old_cuda") != nullptr && root.at("old_cuda").flag()) {
            mark_old_cuda(model_);
        }
        if (!dialect->records_types) {
            validate(model_, limits);
            infer_types(model_, expansion_);
        }
    }

    Model take() { return std::move(model_); }

private:
    struct Inner {
        const Item* item;
        GraphId id = kNone;
        bool open = false;
    };

    /// One graph while it is read.
    struct Building {
        Graph graph;
        std::unordered_map<std::string_view, ValueId> ids;
        std::int64_t depth = 0;

        void define(const Item& id, ValueId value) {
            if (!ids.emplace(id.text(), value).second) {
                id.fail(quoted(id.text()) + " is defined twice; to repeat a name, write it as " +
                        quoted(id.text() + "$2"));
            }
        }

        ValueId find(const Item& id) const {
            const auto found = ids.find(id.text());
            if (found == ids.end()) {
                fail_unknown(id, "value", ids);
            }
            return found->second;
        }
    };

    static Trace read_frames(const Item& frames) {
        Trace trace;
        for (const Item* frame : frames.items()) {
            const auto parts = frame->items();
            if (parts.size() < 2 || parts.size() > 4) {
                frame->fail("a frame is [file, line, function, code], of which the last two may be left out");
            }
            trace.push_back({parts[0]->text(), read_small(*parts[1]), parts.size() > 2 ? parts[2]->text() : "",
                             parts.size() > 3 ? parts[3]->text() : ""});
        }
        return trace;
    }

    TraceId read_trace(const Item& holder) {
        const Item* at = holder.find("at");
        if (at == nullptr) {
            return kNone;
        }
        if (const auto known = trace_ids_.find(at->text()); known != trace_ids_.end()) {
            return known->second;
        }
        const std::size_t colon = at->scalar.rfind(':');
        const auto line = colon == std::string::npos ? std::nullopt : parse_integer(at->scalar.substr(colon + 1));
        if (!line) {
            at->fail("`at` takes \"file:line\" or a key of `traces`");
        }
        return traces_.add({{at->scalar.substr(0, colon), static_cast<int>(*line)}});
    }

    void read_statistical(const Item& section) {
        model_.statistical = std::make_shared<const StatisticalModel>(
            yaml::read_variables(section, values_, [&](const Item& holder) { return read_trace(holder); }));
        for (const std::string& note : model_.statistical->notes) {
            model_.notes.push_back(printable(note));
        }
    }

    void read_leaf(Building& building, const Item::Entry& entry, ValueKind kind) {
        const Item& item = entry.value;
        Value value{kind, std::string(name_in_id(entry.key.text()))};
        value.type = yaml::read_type(item.is_map() ? item.at("type") : item);
        if (item.is_map()) {
            item.allow_keys(
                {"type", "shared", "overridable", "shape", "dtype", "data", "fill", "hex", "digest", "value", "at"});
            if (const Item* shared = item.find("shared"); shared != nullptr && shared->flag()) {
                if (kind == ValueKind::Constant || building.depth > 0) {
                    shared->fail("only an input of the top level can be shared");
                }
                value.kind = ValueKind::Shared;
            }
            value.is_overridable = item.find("overridable") != nullptr && item.at("overridable").flag();
            value.data = values_.read_array(item, value.type);
            value.literal = item.find("value") != nullptr ? values_.read_attribute(item.at("value")) : Attribute();
            value.trace = read_trace(item);
        }
        building.define(entry.key, building.graph.add_leaf(std::move(value)));
    }

    GraphId use_graph(const Item& id, std::int64_t depth) {
        const auto found = graphs_.find(id.text());
        if (found == graphs_.end()) {
            fail_unknown(id, "graph", graphs_);
        }
        Inner& inner = found->second;
        if (inner.id == kNone) {
            if (std::exchange(inner.open, true)) {
                id.fail("the graph " + quoted(id.text()) + " contains itself");
            }
            check_nesting(depth, limits_);
            Graph graph = read_graph(*inner.item, depth);
            graph.name = name_in_id(id.text());
            inner.id = static_cast<GraphId>(model_.graphs.size());
            model_.graphs.push_back(std::move(graph));
        }
        return inner.id;
    }

    void read_bodies(const Item& item, std::int64_t depth, Node& node) {
        std::vector<const Item*> holders = item.items_of("bodies");
        for (const Item* holder : holders) {
            holder->allow_keys({"call", "loop", "branch", "scalar", "core", "name", "captures"});
        }
        holders.push_back(&item);
        for (const Item* holder : holders) {
            for (std::size_t kind = 0; kind < kBodyKeys.size(); ++kind) {
                if (const Item* id = holder->find(kBodyKeys[kind])) {
                    const Item* captures = holder->find("captures");
                    node.bodies.push_back(
                        {static_cast<BodyKind>(kind), use_graph(*id, depth + 1),
                         holder == &item ? "" : holder->text_of("name"),
                         static_cast<std::uint32_t>(captures != nullptr ? read_small(*captures) : 0)});
                }
            }
        }
    }

    /// The format lets a user's op leave out its type where the framework's op of that name may.
    static Node without_domain(Node node) {
        node.domain.clear();
        return node;
    }

    std::vector<Type> read_types(const Item& item, const Graph& graph, const Node& node, std::size_t count) {
        std::vector<Type> types;
        if (const Item* given = item.find("type")) {
            for (const Item* type : given->items()) {
                types.push_back(type->is_null() ? Type() : yaml::read_type(*type));
            }
        } else if (!dialect_of(model_).records_types) {
            types.resize(count);
        } else if (auto implied = implied_types(model_, graph, without_domain(node), count, expansion_)) {
            types = std::move(*implied);
        } else {
            item.fail("the result of this " + printable(node.op) + " needs a `type`");
        }
        if (types.size() != count) {
            item.fail(
                fmt::format("the node has {} but {}", plural(count, "output"), plural(std::ssize(types), "type")));
        }
        return types;
    }

    void read_node(Building& building, const Item& item) {
        const auto absent = [&](const Item* id) { return id->is_null() && dialect_of(model_).has_optional_values; };
        Node node{item.at("op").text(), item.text_of("domain"), item.text_of("name")};
        node.opset = item.find("opset") != nullptr ? read_small(item.at("opset")) : opsets_[node.domain];
        for (const auto& [name, value] : item.entries_of("attrs")) {
            node.attributes.set(name.text(), values_.read_attribute(value));
        }
        for (const Item* input : item.items_of("in")) {
            node.inputs.push_back(absent(input) ? kNone : building.find(*input));
        }
        read_bodies(item, building.depth, node);
        node.trace = read_trace(item);

        const std::vector<const Item*> results = item.at("out").items();
        std::vector<Type> types = read_types(item, building.graph, node, results.size());
        Node& added = building.graph.nodes.emplace_back(std::move(node));
        for (std::size_t position = 0; position < results.size(); ++position) {
            if (const Item& id = *results[position]; absent(&id)) {
                added.outputs.push_back(kNone);
            } else {
                building.define(
                    id, building.graph.add_result(std::move(types[position]), std::string(name_in_id(id.text()))));
            }
        }
        yaml::read_node_extras(item, building.graph, values_, added);
        added.views = read_aliases(item, "views", added);
        added.destroys = read_aliases(item, "destroys", added);
        const bool has_both_ends = !added.inputs.empty() && !added.outputs.empty();
        if (has_both_ends && definition_of(model_, building.graph, added).has(Trait::Views)) {
            dialects::theano::add_implied_view(added);
        }
        if (model_.family == Family::Theano) {
            theano::name_objective(added);
        }
    }

    static std::vector<std::uint32_t> order_of(const std::vector<const Item*>& nodes) {
        static const std::vector<std::string_view> kKeys{
            "out",    "op",   "in",     "type",  "attrs",    "domain", "opset", "call", "loop",   "branch",
            "scalar", "core", "bodies", "views", "destroys", "name",   "scope", "at",   "shares", "recorded"};
        std::unordered_map<std::string_view, std::uint32_t> producers;
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            nodes[index]->allow_keys(kKeys);
            for (const Item* id : nodes[index]->at("out").items()) {
                producers.emplace(id->scalar, index);
            }
        }
        std::vector<std::vector<std::uint32_t>> needs(nodes.size());
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            for (const Item* id : nodes[index]->items_of("in")) {
                if (const auto producer = producers.find(id->scalar); id->is_scalar() && producer != producers.end()) {
                    needs[index].push_back(producer->second);
                }
            }
        }
        NodeOrder sorted = order_nodes(needs);
        if (sorted.cycle) {
            nodes[*sorted.cycle]->fail("this node is part of a cycle: it needs its own result");
        }
        return std::move(sorted.order);
    }

    Graph read_graph(const Item& item, std::int64_t depth) {
        Building building{.depth = depth};
        Graph& graph = building.graph;
        for (const Item::Entry& entry : item.entries_of("inputs")) {
            read_leaf(building, entry, ValueKind::Input);
        }
        for (const Item::Entry& entry : item.entries_of("constants")) {
            read_leaf(building, entry, ValueKind::Constant);
        }
        const std::vector<const Item*> nodes = item.items_of("nodes");
        for (const std::uint32_t index : order_of(nodes)) {
            read_node(building, *nodes[index]);
        }
        for (const Item* id : item.at("outputs").items()) {
            graph.outputs.push_back(building.find(*id));
        }
        for (const auto& [shared, result] : item.entries_of("updates")) {
            if (graph.values[building.find(shared)].kind != ValueKind::Shared) {
                shared.fail(quoted(shared.text()) + " cannot be updated, since it lacks `shared: true`");
            }
            graph.updates.push_back({building.find(shared), static_cast<std::uint32_t>(graph.outputs.size())});
            graph.outputs.push_back(building.find(result));
        }
        return std::move(graph);
    }

    const Limits& limits_;
    Expansion& expansion_;
    Model model_{.format = "yaml"};
    yaml::ValueReader values_;
    TraceTable traces_{model_};
    std::unordered_map<std::string, int> opsets_;
    std::unordered_map<std::string_view, Inner> graphs_;
    std::unordered_map<std::string_view, TraceId> trace_ids_;
};

}  // namespace

Model read_yaml(std::string_view text, const std::string& path, const LoadOptions& options, Expansion& expansion) {
    const yaml::Document document(text, expansion);
    const Item& root = document.root();
    const Item* version = root.find("opscope");
    if (version == nullptr) {
        root.fail(fmt::format("a YAML graph needs the line `opscope: {}`, which gives its version", kPlainYamlVersion));
    }
    if (version->integer() < 1 || version->integer() > kYamlVersion) {
        version->fail(
            fmt::format("this opscope reads graphs up to version {}; a newer one may read this", kYamlVersion));
    }
    root.allow_keys({"opscope", "family", "producer", "name", "cannot_run", "old_cuda", "arrays", "opsets", "inputs",
                     "constants", "nodes", "outputs", "updates", "graphs", "traces", "model"});
    return Reader(root, SideFiles(path, options), options.limits, expansion).take();
}

}  // namespace opscope
