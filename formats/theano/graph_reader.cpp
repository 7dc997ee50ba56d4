#include "formats/theano/graph_reader.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "formats/pickle/numpy.h"
#include "formats/theano/types.h"

namespace opscope::theano {
namespace {

using pickle::Object;

/// A frame is a tuple, or from Python 3.5 on sometimes a FrameSummary.
Trace to_trace(const Object& frames, Expansion& expansion) {
    Trace trace;
    for (const Object& frame : frames.elements()) {
        const auto part = [&](std::size_t position, const char* name) {
            return frame.at(position).otherwise(frame[name]);
        };
        trace.push_back({std::string(part(0, "filename").text()),
                         static_cast<int>(part(1, "lineno").integer().value_or(0)), std::string(part(2, "name").text()),
                         std::string(part(3, "_line").text())});
        expansion.add(trace.back());
    }
    return trace;
}

/// The number of core axes of each argument in "(m,m),(m)->(m)", inputs first.
std::vector<std::size_t> core_ranks(std::string_view signature) {
    std::vector<std::size_t> ranks;
    for (const std::string_view part : split(signature, ')')) {
        if (const std::size_t open = part.find('('); open != std::string_view::npos) {
            const std::string_view axes = trim(part.substr(open + 1));
            ranks.push_back(axes.empty() ? 0 : split(axes, ',').size());
        }
    }
    return ranks;
}

/// An XBlockwise names its core axes in place of a signature.
std::vector<std::size_t> core_ranks(const Object& op) {
    if (!op["core_dims"]) {
        return core_ranks(op["signature"].text());
    }
    std::vector<std::size_t> ranks;
    for (const std::size_t side : {0, 1}) {
        std::ranges::transform(op["core_dims"].at(side).elements(), std::back_inserter(ranks), &Object::size);
    }
    return ranks;
}

/// Whether it is one of the xtensor ops that match axes by name. The others only change the type of their input.
bool reads_axis_names(const Object& op) {
    const std::string_view module = op.callable().module();
    return module.starts_with("pytensor.xtensor.") && !module.ends_with(".basic") && !module.ends_with(".type");
}

std::shared_ptr<const Array> read_data(const Object& data, const Type& type) {
    std::optional<Array> array = to_array(data);
    if (!array && type.rank() == 0 && !numpy_code(type.dtype).empty() && dtype_bits(type.dtype) <= 64) {
        if (const auto whole = data.integer()) {
            array = Array::of_integers(type.dtype, {}, {&*whole, 1});
        } else if (const auto real = data.real()) {
            array = Array::of_reals(type.dtype, {}, {&*real, 1});
        }
    }
    return array ? std::make_shared<const Array>(std::move(*array)) : nullptr;
}

/// As graph/sparse_matrix.h lays it out. `matrix` is SciPy's, or None.
Attribute read_sparse(const Object& type, const Object& matrix) {
    Attribute::List parts{std::string(type["format"].text())};
    for (const char* name : {"data", "indices", "indptr"}) {
        std::optional<Array> part = to_array(matrix[name]);
        if (!part) {
            return Attribute::List{parts.front()};
        }
        parts.emplace_back(std::move(*part));
    }
    parts.push_back(Attribute::of_integers(to_shape(matrix["_shape"].otherwise(matrix["shape"]))));
    return parts;
}

}  // namespace

TraceId GraphReader::read_trace(const Object& variable) {
    // A rewrite gives a variable the traces of all that it replaces. The best is the one where
    // the user's own code stands nearest to the op. Theano 0.8 sometimes stores one trace bare.
    const Object recorded = variable["tag"]["trace"];
    const bool bare = recorded.at(0).at(0).is_text();
    TraceId best = kNone;
    std::size_t least_depth = SIZE_MAX;
    const std::size_t count = bare ? 1 : recorded.size();
    for (std::size_t at = 0; at < count && least_depth > 0; ++at) {
        expansion_.add(sizeof(Frame));
        const Object frames = bare ? recorded : recorded.at(at);
        auto known = trace_ids_.find(frames.ref());
        if (known == trace_ids_.end()) {
            const Trace trace = to_trace(frames, expansion_);
            known = trace_ids_.emplace(frames.ref(), KnownTrace{traces_.add(trace), library_depth(trace)}).first;
        }
        const auto [id, depth] = known->second;
        if (id != kNone && (best == kNone || depth < least_depth)) {
            best = id;
            least_depth = depth;
        }
    }
    return best;
}

GraphId GraphReader::read_held(const HeldGraph& held, std::int64_t depth) {
    if (const auto [known, is_new] = bodies_.emplace(held.holder.ref(), kNone); !is_new) {
        return known->second;
    }
    check_nesting(depth, limits_);
    const Boundary boundary = boundary_of(held, expansion_);
    GraphWalk walk(*this, depth);
    for (const Object& input : boundary.inputs) {
        walk.add_input(input);
    }
    for (const Object& output : boundary.outputs) {
        walk.graph.outputs.push_back(walk.add(output));
    }
    expansion_.add(sizeof(Object) * boundary.outputs.size());
    walk.graph.name = graph_field(held.holder).empty() ? "" : given_name(held.holder);
    const auto id = static_cast<GraphId>(model_.graphs.size());
    model_.graphs.push_back(std::move(walk.graph));
    bodies_[held.holder.ref()] = id;
    return id;
}

Node GraphReader::describe(const Object& op, std::int64_t depth) {
    if (!ops_.contains(op.ref())) {
        const bool was_noted = fields_.left_something_out();
        ops_.emplace(op.ref(), Op{fields_.describe(op), held_graphs(op, expansion_)});
        if (fields_.left_something_out() && !was_noted) {
            model_.notes.push_back("a field of " + quoted(op.class_name()) +
                                   " nests more than 8 deep; what lies deeper is not shown or compared");
        }
    }
    const Op& known = ops_.at(op.ref());
    Node node = known.node;
    for (const HeldGraph& held : known.held) {
        expansion_.add(sizeof(Body) + held.name.size());
        const GraphId graph = read_held(held, depth + 1);
        // An op may well remember a graph that it is part of, but cannot be defined by one.
        if (graph != kNone) {
            node.bodies.push_back({held.kind, graph, held.name});
        } else if (held.name.empty()) {
            throw InputError("the inner graph of " + quoted(node.op) + " contains itself");
        }
    }
    return node;
}

/// A Blockwise stores only its core op, so the one-node graph is made from the signature.
GraphId GraphReader::read_core(const Object& op, const Graph& outer, const Node& node, std::int64_t depth) {
    check_nesting(depth, limits_);
    const std::vector<std::size_t> ranks = core_ranks(op);
    if (ranks.size() != node.inputs.size() + node.outputs.size()) {
        throw InputError("the signature " + quoted(op["signature"].text()) + " does not fit its " + printable(node.op));
    }
    std::size_t argument = 0;
    const auto core_type = [&](ValueId id) {
        expansion_.add(outer.values[id]);
        Type type = outer.values[id].type;
        const auto rank = static_cast<std::ptrdiff_t>(ranks[argument++]);
        if (type.rank() >= rank) {
            type.shape->erase(type.shape->begin(), type.shape->end() - rank);
        }
        return type;
    };
    Graph core;
    Node core_node = describe(op["core_op"], depth);
    for (const ValueId input : node.inputs) {
        core_node.inputs.push_back(core.add_input("", core_type(input)));
    }
    expansion_.add(core.nodes.emplace_back(std::move(core_node)));
    for (const ValueId output : node.outputs) {
        core.outputs.push_back(core.add_result(core_type(output)));
    }
    model_.graphs.push_back(std::move(core));
    return static_cast<GraphId>(model_.graphs.size() - 1);
}

ValueId GraphWalk::add_leaf(const Object& variable, bool is_input) {
    if (!is_variable(variable)) {
        throw InputError("the graph is damaged: where a variable belongs, it holds " +
                         (variable.class_name().empty() ? "plain data" : quoted(variable.class_name())));
    }
    Value value{ValueKind::Input, std::string(variable["name"].text()), read_type(type_of(variable))};
    value.trace = reader_.read_trace(variable);
    const bool is_sparse = value.type.kind == TypeKind::Sparse;
    if (!is_input && (variable["data"] || variable.class_name().ends_with("Constant"))) {
        value.kind = ValueKind::Constant;
        value.data = read_data(variable["data"], value.type);
        if (is_sparse) {
            value.literal = read_sparse(type_of(variable), variable["data"]);
        } else if (!value.data) {
            value.literal = reader_.fields_.to_attribute(variable["data"]).value_or(Attribute());
        }
    } else if (depth_ == 0) {
        const Object container = variable["container"];
        value.kind = container ? ValueKind::Shared : ValueKind::Input;
        const Object stored = container ? container["storage"].at(0) : variable["tag"]["test_value"];
        value.data = read_data(stored, value.type);
        value.literal = is_sparse ? read_sparse(type_of(variable), stored) : Attribute();
    }
    reader_.expansion_.add(value);
    reader_.expansion_.add(value.data ? value.data->bytes().view.size() : 0);
    const ValueId id = graph.add_leaf(std::move(value));
    leaves_[variable.ref()] = id;
    return id;
}

ValueId GraphWalk::add_input(const Object& variable) {
    return add_leaf(variable, true);
}

ValueId GraphWalk::value_of(const Object& variable) {
    if (const auto leaf = leaves_.find(variable.ref()); leaf != leaves_.end()) {
        return leaf->second;
    }
    const Object owner = owner_of(variable);
    if (!owner) {
        return add_leaf(variable, false);
    }
    const Node& node = graph.nodes[nodes.at(owner.ref())];
    const std::int64_t index = index_of(variable);
    if (index < 0 || index >= std::ssize(node.outputs)) {
        throw InputError("the graph is damaged: a variable is no output of its " + printable(node.op));
    }
    return node.outputs[static_cast<std::size_t>(index)];
}

void GraphWalk::add_result(Type type, std::string_view name) {
    reader_.expansion_.add(graph.values[graph.add_result(std::move(type), std::string(name))]);
}

void GraphWalk::note_axis_names(const Object& apply, Node& node) {
    const auto names_of = [&](const Object& type) {
        const Attribute names = reader_.fields_.to_attribute(type["dims"]).value_or(Attribute());
        return names.is_list() ? names : Attribute(Attribute::List());
    };
    Attribute::List inputs;
    for (const Object& input : inputs_of(apply).elements()) {
        inputs.push_back(names_of(type_of(input)));
    }
    Attribute::List outputs;
    for (const Object& output : apply["outputs"].elements()) {
        outputs.push_back(names_of(type_of(output)));
    }
    std::ranges::transform(apply.arguments().at(2).elements(), std::back_inserter(outputs), names_of);
    node.attributes.set("input_dims", std::move(inputs));
    node.attributes.set("output_dims", std::move(outputs));
}

void GraphWalk::add_node(const Object& apply) {
    const Object op = op_of(apply);
    Node node = reader_.describe(op, depth_);
    for (const Object& input : inputs_of(apply).elements()) {
        node.inputs.push_back(value_of(input));
    }
    if (reads_axis_names(op)) {
        note_axis_names(apply, node);
    }
    nodes[apply.ref()] = static_cast<NodeIndex>(graph.nodes.size());
    reader_.expansion_.add(node);
    Node& added = graph.nodes.emplace_back(std::move(node));
    for (const Object& output : apply["outputs"].elements()) {
        add_result(read_type(type_of(output)), output["name"].text());
        if (added.trace == kNone) {
            added.trace = reader_.read_trace(output);
        }
    }
    for (const Object& type : apply.arguments().at(2).elements()) {  // a FrozenApply has only the types
        add_result(read_type(type));
    }
    if (is_blockwise(op)) {
        added.bodies.insert(added.bodies.begin(), {BodyKind::Core, reader_.read_core(op, graph, added, depth_ + 1)});
    }
}

ValueId GraphWalk::add(const Object& variable) {
    struct Visit {
        Object apply;
        std::size_t next_input = 0;
    };
    std::vector<Visit> stack;
    const auto visit = [&](const Object& read) {
        const Object owner = owner_of(read);
        if (!owner || leaves_.contains(read.ref())) {
            return;
        }
        const auto [known, is_new] = nodes.emplace(owner.ref(), kNone);
        if (is_new) {
            stack.push_back({owner});
        } else if (known->second == kNone) {
            throw InputError("the graph has a cycle through " + quoted(op_of(owner).class_name()));
        }
    };
    visit(variable);
    while (!stack.empty()) {
        Visit& top = stack.back();
        if (const Object inputs = inputs_of(top.apply); top.next_input < inputs.size()) {
            visit(inputs.at(top.next_input++));
        } else {
            add_node(top.apply);
            stack.pop_back();
        }
    }
    return value_of(variable);
}

}  // namespace opscope::theano
