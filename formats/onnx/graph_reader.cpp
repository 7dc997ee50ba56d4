#include "formats/onnx/graph_reader.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "formats/node_order.h"
#include "formats/onnx/message.h"
#include "formats/onnx/origins.h"
#include "formats/stack_trace.h"

namespace opscope::onnx {
namespace {

std::string mention(const Node& node) {
    return node.name.empty() ? "a " + printable(node.op) + " node"
                             : "node " + quoted(node.name) + " (" + printable(node.op) + ")";
}

/// An empty list, or a zero, is stored as no field at all; only AttributeProto.type then tells what it is.
Attribute default_for(std::int64_t type) {
    enum AttributeType : std::uint8_t { kFloat = 1, kInt = 2, kString = 3 };
    switch (type) {
        case kFloat: return 0.0;
        case kInt: return 0;
        case kString: return "";
        default: return Attribute::List();
    }
}

}  // namespace

/// Joins the nodes of one graph by the names of their values.
class GraphReader::Assembly {
public:
    Assembly(const GraphProto& proto, TensorReader& tensors, const Views& absent) {
        closure_.graph.name = proto.name;
        ids_.reserve(proto.nodes.size() + proto.initializers.size());
        for (const auto* infos : {&proto.value_info, &proto.outputs}) {
            for (const ValueInfo& info : *infos) {
                declared_[info.name] = info.type.empty() ? declared_[info.name] : info.type;
            }
        }
        std::vector<NamedArray> constants;
        for (const std::string_view bytes : proto.initializers) {
            constants.push_back(tensors.read(bytes));
        }
        for (const std::string_view bytes : proto.sparse_initializers) {
            constants.push_back(tensors.read_sparse(bytes));
        }
        // Of two initializers with one name the last counts, as in ONNX Runtime.
        std::unordered_map<std::string_view, const NamedArray*> latest;
        for (const NamedArray& constant : constants) {
            latest[constant.name] = &constant;
        }
        for (const ValueInfo& input : proto.inputs) {
            if (!latest.contains(input.name)) {
                ids_[std::string(input.name)] =
                    closure_.graph.add_input(std::string(input.name), read_type(input.type));
            }
        }
        for (const NamedArray& constant : constants) {
            if (latest.at(constant.name) == &constant) {
                ids_[constant.name] = closure_.graph.add_constant(constant.array, constant.name);
            }
        }
        for (const std::string_view name : absent) {
            ids_[std::string(name)] = kNone;
        }
    }

    /// Old files had to list every initializer among the inputs, so there it means nothing.
    static void mark_overridable(const GraphProto& proto, std::int64_t ir_version, Graph& graph) {
        std::unordered_set<std::string_view> inputs;
        for (const ValueInfo& input : proto.inputs) {
            inputs.insert(input.name);
        }
        for (Value& value : graph.values) {
            value.is_overridable = ir_version >= 4 && value.kind == ValueKind::Constant && inputs.contains(value.name);
        }
    }

    void add_nodes(std::vector<PendingNode> pending, Expansion& expansion) {
        closure_.graph.nodes.reserve(pending.size());
        for (const std::uint32_t index : order_of(pending)) {
            PendingNode& next = pending[index];
            for (const std::string_view name : next.inputs) {
                next.node.inputs.push_back(name.empty() ? kNone : find(name));
            }
            Node& node = closure_.graph.nodes.emplace_back(std::move(next.node));
            for (const std::string_view name : next.outputs) {
                if (name.empty()) {
                    node.outputs.push_back(kNone);
                    continue;
                }
                const auto declared = declared_.find(name);
                const ValueId id = closure_.graph.add_result(
                    declared != declared_.end() ? read_type(declared->second) : Type(), std::string(name));
                expansion.add(closure_.graph.values[id]);
                // Old PyTorch exporters repeat a Constant; runtimes treat it as a repeated initializer.
                if (!ids_.insert_or_assign(std::string(name), id).second && node.op != "Constant") {
                    throw InputError(mention(node) + " writes " + quoted(name) + ", which is defined already");
                }
            }
        }
    }

    Closure finish(const GraphProto& proto) {
        for (const ValueInfo& output : proto.outputs) {
            closure_.graph.outputs.push_back(find(output.name));
        }
        return std::move(closure_);
    }

private:
    static std::vector<std::uint32_t> order_of(const std::vector<PendingNode>& pending) {
        std::unordered_map<std::string_view, std::uint32_t> producers(pending.size());
        std::vector<std::vector<std::uint32_t>> needs(pending.size());
        for (std::uint32_t index = 0; index < pending.size(); ++index) {
            for (const std::string_view name : pending[index].outputs) {
                // Of two nodes that write one name the last counts, for every reader.
                std::uint32_t& producer = producers.emplace(name, index).first->second;
                if (!name.empty() && producer != index) {
                    needs[index].push_back(std::exchange(producer, index));
                }
            }
        }
        for (std::size_t index = 0; index < pending.size(); ++index) {
            for (const std::string_view name : pending[index].inputs) {
                if (const auto producer = producers.find(name); !name.empty() && producer != producers.end()) {
                    needs[index].push_back(producer->second);
                }
            }
        }
        NodeOrder sorted = order_nodes(needs);
        if (sorted.cycle) {
            throw InputError(mention(pending[*sorted.cycle].node) + " is part of a cycle: it needs its own result");
        }
        return std::move(sorted.order);
    }

    /// A name that this graph does not define is captured from the graphs around it.
    ValueId find(std::string_view name) {
        const auto [found, is_new] = ids_.emplace(name, kNone);
        if (is_new) {
            closure_.captures.push_back(name);
            found->second = closure_.graph.add_input(std::string(name), {});
        }
        return found->second;
    }

    Closure closure_;
    std::unordered_map<std::string, ValueId> ids_;
    std::unordered_map<std::string_view, std::string_view> declared_;
};

GraphReader::GraphReader(const ModelProto& proto, TensorReader& tensors, Model& model, const Limits& limits,
                         Expansion& expansion)
    : proto_(proto), tensors_(tensors), model_(model), limits_(limits), expansion_(expansion), traces_(model) {
    for (const FunctionProto& function : proto.functions) {
        functions_[{function.domain, function.graph.name, function.overload}] = &function;
    }
}

void GraphReader::read_top() {
    model_.graphs.emplace_back();
    const GraphProto proto = parse_graph(*proto_.graph, tensors_);
    Closure top = read_graph(proto, {&proto_.opsets});
    Assembly::mark_overridable(proto, proto_.ir_version, top.graph);
    if (!top.captures.empty()) {
        const ValueId missing = top.graph.inputs[top.graph.inputs.size() - top.captures.size()];
        const auto reads = [&](const Node& node) { return std::ranges::count(node.inputs, missing) > 0; };
        const auto reader = std::ranges::find_if(top.graph.nodes, reads);
        throw InputError(
            (reader != top.graph.nodes.end() ? mention(*reader) + " reads " : "the graph has the output ") +
            quoted(top.captures[0]) + ", which no node, input or initializer gives");
    }
    model_.graphs[0] = std::move(top.graph);
}

GraphId GraphReader::store(Graph graph) {
    model_.graphs.push_back(std::move(graph));
    return static_cast<GraphId>(model_.graphs.size() - 1);
}

GraphReader::Closure GraphReader::read_graph(const GraphProto& proto, const Context& context) {
    check_nesting(context.depth, limits_);
    nodes_read_ += std::ssize(proto.nodes) + 1;
    check_node_count(nodes_read_, limits_);
    Assembly assembly(proto, tensors_, context.absent_inputs);
    std::vector<PendingNode> pending;
    pending.reserve(proto.nodes.size());
    for (const std::string_view bytes : proto.nodes) {
        expansion_.add(bytes.size());  // a function's nodes are read again for each kind of call
        pending.push_back(read_node(bytes, context));
    }
    assembly.add_nodes(std::move(pending), expansion_);
    return assembly.finish(proto);
}

Attribute GraphReader::read_attribute(std::string_view bytes) {
    Attribute::List items;
    std::vector<std::int64_t> integers;
    std::int64_t type = 0;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 2: return static_cast<double>(message.real());
            case 3: return message.integer();
            case 4: return std::string(message.bytes());
            case 5: return tensors_.read(message.bytes()).array;
            case 14: return to_string(read_type(message.bytes()));
            case 22: return tensors_.read_sparse(message.bytes()).array;
            case 7:
                for (std::string_view rest = message.fixed_bytes(); rest.size() >= 4; rest.remove_prefix(4)) {
                    float value = 0;
                    std::memcpy(&value, rest.data(), sizeof value);
                    items.emplace_back(static_cast<double>(value));
                }
                break;
            case 8: message.append_integers(integers); break;
            case 9: items.emplace_back(std::string(message.bytes())); break;
            case 10: items.emplace_back(tensors_.read(message.bytes()).array); break;
            case 20: type = message.integer(); break;
            default: break;
        }
    }
    items.insert(items.end(), integers.begin(), integers.end());
    return items.empty() ? default_for(type) : Attribute(std::move(items));
}

void GraphReader::add_subgraph(PendingNode& pending, std::string_view name, std::string_view bytes, Context context) {
    ++context.depth;
    Closure closure = read_graph(parse_graph(bytes, tensors_), context);
    const std::string& op = pending.node.op;
    const bool loops = op == "Loop" || op == "Scan" || op == "SequenceMap" || name == "body";
    pending.node.bodies.push_back({loops ? BodyKind::Loop : BodyKind::Branch, store(std::move(closure.graph)),
                                   std::string(name), static_cast<std::uint32_t>(closure.captures.size())});
    pending.inputs.insert(pending.inputs.end(), closure.captures.begin(), closure.captures.end());
}

/// Calls with the same attributes and the same inputs left out share one graph.
GraphId GraphReader::call(const FunctionProto& function, const NodeProto& caller, const Context& context) {
    Context inner{function.opsets.empty() ? &proto_.opsets : &function.opsets, {}, {}, context.depth + 1};
    std::string signature;
    for (const auto* attributes : {&function.defaults, &caller.attributes}) {
        for (const AttributeProto& attribute : *attributes) {
            inner.attributes[attribute.name] = attribute;
            signature.append(attribute.name).append(attribute.whole);
        }
    }
    for (std::size_t position = 0; position < function.graph.inputs.size(); ++position) {
        if (position >= caller.inputs.size() || caller.inputs[position].empty()) {
            inner.absent_inputs.push_back(function.graph.inputs[position].name);
            signature += " " + std::to_string(position);
        }
    }
    expansion_.add(signature.size());
    const auto [known, is_new] = calls_.emplace(std::pair(&function, std::move(signature)), kNone);
    if (is_new) {
        Closure closure = read_graph(function.graph, inner);
        if (!closure.captures.empty()) {
            throw InputError("function " + quoted(caller.op) + " reads " + quoted(closure.captures[0]) +
                             ", which it does not define");
        }
        known->second = store(std::move(closure.graph));
    } else if (known->second == kNone) {
        throw InputError("function " + quoted(caller.op) + " calls itself");
    }
    return known->second;
}

GraphReader::PendingNode GraphReader::read_node(std::string_view bytes, const Context& context) {
    NodeProto proto = parse_node(bytes);
    PendingNode pending{
        {std::string(proto.op), std::string(proto.domain), std::string(proto.name)}, proto.inputs, proto.outputs};
    Node& node = pending.node;
    if (node.op.empty()) {
        throw InputError("a node has no op_type");
    }
    node.scope = proto.modules.empty() ? scope_from_name(proto.name) : scope_from_modules(proto.modules);
    node.trace = proto.stack_trace.empty() ? kNone : traces_.add(parse_stack_trace(proto.stack_trace));
    const auto opset = context.opsets->find(proto.domain);
    node.opset = opset != context.opsets->end() ? opset->second : 1;

    std::erase_if(proto.attributes, [&](const AttributeProto& attribute) {
        return !attribute.reference.empty() && !context.attributes.contains(attribute.reference);
    });
    // `then_branch` comes first whatever the file's order, so that ids do not depend on the exporter.
    std::ranges::stable_partition(proto.attributes,
                                  [](const AttributeProto& each) { return each.name != "else_branch"; });
    const auto function = functions_.find({proto.domain, proto.op, proto.overload});
    for (AttributeProto& attribute : proto.attributes) {
        if (!attribute.reference.empty()) {
            const AttributeProto& given = context.attributes.at(attribute.reference);
            attribute = {given.whole, attribute.name, {}, given.graphs};
            expansion_.add(given.whole.size());
        }
        if (attribute.graphs.empty()) {
            node.attributes.set(std::string(attribute.name), read_attribute(attribute.whole));
        }
        for (const std::string_view graph : function == functions_.end() ? attribute.graphs : Views()) {
            add_subgraph(pending, attribute.name, graph, context);
        }
    }
    if (function != functions_.end()) {
        node.bodies.push_back({BodyKind::Call, call(*function->second, proto, context)});
    }
    expansion_.add(node);
    return pending;
}

}  // namespace opscope::onnx
