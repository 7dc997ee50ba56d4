#include "analysis/graph_editor.h"

#include <algorithm>

#include "dialects/retyping.h"
#include "graph/array_conversion.h"
#include "graph/users.h"

namespace opscope {
namespace {

template <class Key>
DType edit_at(const std::map<Key, DType>& edits, const Key& key) {
    const auto found = edits.find(key);
    return found != edits.end() ? found->second : DType::Unknown;
}

/// Whether a reader may take a value as it was made, and leave out the casts to its declared type and back.
/// Those could only round a float, but they may wrap an integer or cut a fraction.
bool may_skip_casts(DType made, DType declared) {
    if (is_float(made) || is_float(declared)) {
        return is_float(made) && is_float(declared);
    }
    return dtype_bits(made) < dtype_bits(declared);
}

class GraphEditor {
public:
    GraphEditor(const Model& model, GraphId id, const Patch& patch, FreshNames& names)
        : model_(model), id_(id), old_(model.graphs[id]), patch_(patch), names_(names) {}

    EditedGraph edit() {
        graph_.name = old_.name;
        for (ValueId id = 0; id < old_.values.size(); ++id) {
            if (old_.values[id].producer == kNone) {
                copy_leaf(id);
            }
        }
        for (NodeIndex index = 0; index < old_.nodes.size(); ++index) {
            copy_node(index);
        }
        for (const ValueId input : old_.inputs) {
            graph_.inputs.push_back(made_[input]);
        }
        for (const ValueId output : old_.outputs) {
            graph_.outputs.push_back(as_declared(output));
        }
        for (const Update& update : old_.updates) {
            graph_.updates.push_back({made_[update.shared], update.output});
        }
        hand_back_names();
        return {std::move(graph_), std::move(origins_)};
    }

private:
    DType retyped(ValueId id) const { return edit_at(patch_.retyped, {id_, id}); }
    DType made_in(ValueId id) const { return edit_at(patch_.made_in, {id_, id}); }
    DType dtype_of(ValueId new_id) const { return graph_.values[new_id].type.dtype; }

    /// Unknown if the patch leaves the value alone.
    DType new_dtype(ValueId id) const { return made_in(id) != DType::Unknown ? made_in(id) : retyped(id); }

    ValueId add_value(Value value) {
        graph_.values.push_back(std::move(value));
        return static_cast<ValueId>(graph_.values.size() - 1);
    }

    Value patched_value(ValueId id) const {
        Value value = old_.values[id];
        if (const DType dtype = new_dtype(id); dtype != DType::Unknown) {
            if (value.data && value.data->dtype() != dtype) {
                value.data = std::make_shared<const Array>(rounded_to(*value.data, dtype));
            }
            value.type.dtype = dtype;
            value.claimed_dtype = DType::Unknown;
        }
        return value;
    }

    void copy_leaf(ValueId id) { made_[id] = add_value(patched_value(id)); }

    /// The new cast takes its place in the outline and the source from `neighbour`.
    ValueId add_cast(ValueId source, DType dtype, std::string name, const Node& neighbour) {
        Type type = graph_.values[source].type;
        Node cast = retyping_.cast(model_, old_, type, dtype);
        cast.name = names_.derived_from(neighbour.name, "_cast");
        cast.scope = neighbour.scope;
        cast.trace = neighbour.trace;
        cast.inputs = {source};
        graph_.nodes.push_back(std::move(cast));
        origins_.push_back(kNone);
        type.dtype = dtype;
        return graph_.add_result(std::move(type), std::move(name));
    }

    /// The value that stands for an old one. A cast back to the declared type is added when it is first needed.
    ValueId as_declared(ValueId id) {
        if (id == kNone || made_in(id) == DType::Unknown) {
            return id == kNone ? kNone : made_[id];
        }
        const auto [cast, is_new] = cast_back_.emplace(id, kNone);
        if (is_new) {
            const Value& value = old_.values[id];
            cast->second = add_cast(made_[id], declared_dtype(value), value.name, *old_.producer(id));
        }
        return cast->second;
    }

    ValueId as_type(ValueId id, DType dtype, const Node& reader) {
        if (made_in(id) == dtype && may_skip_casts(dtype, declared_dtype(old_.values[id]))) {
            return made_[id];
        }
        const ValueId source = as_declared(id);
        if (dtype_of(source) == dtype) {
            return source;
        }
        const auto [cast, is_new] = casts_.emplace(std::pair(source, dtype), kNone);
        if (is_new) {
            cast->second = add_cast(source, dtype, name_in(id, dtype), reader);
        }
        return cast->second;
    }

    std::string name_in(ValueId id, DType dtype) {
        return names_.derived_from(old_.values[id].name, "_" + std::string(dtype_name(dtype)));
    }

    /// A cast is also a copy, which an op that works in place may count on. And an output must keep its name.
    bool is_needed_as_copy(ValueId result) const {
        const auto shares_memory = [&](const Users::Use& use) {
            const Node& reader = old_.nodes[use.node];
            return !reader.destroys.empty() || (has_in_place_ops_ && !reader.views.empty());
        };
        const bool names_output = users_.is_output(result) && made_in(result) == DType::Unknown;
        return names_output || std::ranges::any_of(users_.of(result), shares_memory);
    }

    /// Whether the patch leaves this cast with nothing to do. `node` has its new inputs.
    bool became_idle(const Node& node, const Node& old_node) const {
        if (!definition_of(model_, old_, old_node).has(Trait::Casts) || node.inputs.empty() ||
            node.inputs[0] == kNone || node.outputs.size() != 1 || node.outputs[0] == kNone) {
            return false;
        }
        const ValueId result = node.outputs[0];
        const DType old_source = old_.values[old_node.inputs[0]].type.dtype;
        const DType old_target = old_.values[result].type.dtype;
        const DType source = dtype_of(node.inputs[0]);
        const DType target = new_dtype(result) != DType::Unknown ? new_dtype(result) : old_target;
        const bool is_changed = source != old_source || target != old_target;
        return is_changed && source == target && !is_needed_as_copy(result);
    }

    void change_attributes(Node& node, NodeIndex index) const {
        for (const ValueId output : node.bodies.empty() ? node.outputs : std::vector<ValueId>()) {
            const DType dtype = output != kNone ? new_dtype(output) : DType::Unknown;
            if (dtype != DType::Unknown && dtype != old_.values[output].type.dtype) {
                retyping_.rename_type(node, old_.values[output].type.dtype, dtype);
            }
        }
        if (const DType dtype = edit_at(patch_.accumulators, {id_, index}); dtype != DType::Unknown) {
            retyping_.set_accumulator(node, dtype);
        }
    }

    void copy_node(NodeIndex index) {
        const Node& old_node = old_.nodes[index];
        Node node = old_node;
        for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
            const DType dtype = edit_at(patch_.read_in, {{id_, index}, position});
            ValueId& input = node.inputs[position];
            input = dtype != DType::Unknown ? as_type(input, dtype, old_node) : as_declared(input);
        }
        if (became_idle(node, old_node)) {
            made_[node.outputs[0]] = node.inputs[0];
            return;
        }
        change_attributes(node, index);
        for (ValueId& output : node.outputs) {
            output = output != kNone ? add_result(output) : kNone;
        }
        graph_.nodes.push_back(std::move(node));
        origins_.push_back(index);
    }

    ValueId add_result(ValueId id) {
        Value value = patched_value(id);
        value.producer = static_cast<NodeIndex>(graph_.nodes.size());
        if (made_in(id) != DType::Unknown) {
            value.name = name_in(id, made_in(id));
            renamed_.push_back(id);
        }
        made_[id] = add_value(std::move(value));
        return made_[id];
    }

    /// A result keeps its name if no cast back took it.
    void hand_back_names() {
        for (const ValueId id : renamed_) {
            if (!cast_back_.contains(id)) {
                graph_.values[made_[id]].name = old_.values[id].name;
            }
        }
    }

    const Model& model_;
    GraphId id_;
    const Graph& old_;
    const Patch& patch_;
    FreshNames& names_;
    const Retyping& retyping_ = retyping_of(model_);
    Users users_{old_};
    bool has_in_place_ops_ = std::ranges::any_of(old_.nodes, [](const Node& node) { return !node.destroys.empty(); });

    Graph graph_;
    std::vector<NodeIndex> origins_;
    /// By old value: what its node or its leaf gives now.
    std::vector<ValueId> made_ = std::vector<ValueId>(old_.values.size(), kNone);
    std::map<ValueId, ValueId> cast_back_;                ///< by old value
    std::map<std::pair<ValueId, DType>, ValueId> casts_;  ///< by new value
    std::vector<ValueId> renamed_;
};

}  // namespace

FreshNames::FreshNames(const Model& model) {
    for (const Graph& graph : model.graphs) {
        for (const Value& value : graph.values) {
            taken_.insert(value.name);
        }
        for (const Node& node : graph.nodes) {
            taken_.insert(node.name);
        }
    }
}

std::string FreshNames::derived_from(const std::string& name, std::string_view ending) {
    if (name.empty()) {
        return "";
    }
    const std::string stem = name + std::string(ending);
    std::string fresh = stem;
    for (int number = 2; !taken_.insert(fresh).second; ++number) {
        fresh = stem + "_" + std::to_string(number);
    }
    return fresh;
}

EditedGraph edit_graph(const Model& model, GraphId id, const Patch& patch, FreshNames& names) {
    return GraphEditor(model, id, patch, names).edit();
}

DType declared_dtype(const Value& value) {
    return value.claimed_dtype != DType::Unknown ? value.claimed_dtype : value.type.dtype;
}

}  // namespace opscope
