#include "exec/lower/lowering.h"

#include <utility>

#include "base/text.h"
#include "dialects/dialect.h"
#include "exec/lower/recorded.h"
#include "exec/onnx/converters.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/random.h"
#include "exec/ops/shape.h"
#include "exec/ops/sparse.h"
#include "exec/theano/converters.h"
#include "exec/torch/converters.h"

namespace opscope::exec {
namespace {

DType slot_type(const Type& type) {
    if (type.kind == TypeKind::Random) {
        return kRandomStateType;
    }
    return type.kind == TypeKind::Tensor || type.kind == TypeKind::Scalar ? type.dtype : DType::Unknown;
}

const Type& type_at(const Graph& graph, const std::vector<ValueId>& values, std::size_t position, const char* what) {
    if (position >= values.size() || values[position] == kNone) {
        fail("{} {} is missing", what, position);
    }
    return graph.values[values[position]].type;
}

}  // namespace

std::size_t bytes_of(const Attribute& attribute) {
    if (attribute.is_array()) {
        return attribute.as_array().bytes().view.size();
    }
    std::size_t bytes = sizeof(double) + (attribute.is_text() ? attribute.as_text().size() : 0);
    for (const Attribute& item : attribute.is_list() ? std::span(attribute.as_list()) : std::span<const Attribute>()) {
        bytes += bytes_of(item);
    }
    return bytes;
}

/// A kernel may keep its own copy of what the attributes say.
std::size_t bytes_for_each_use(const Node& node) {
    std::size_t bytes = sizeof(Site) + (node.inputs.size() + node.outputs.size()) * sizeof(Slot);
    for (const auto& [name, attribute] : node.attributes) {
        bytes += bytes_of(attribute);
    }
    return bytes;
}

class GraphLowering {
public:
    GraphLowering(const Model& model, Lowered& result, std::int64_t memory_limit, const Progress& progress)
        : model_(model), result_(result), b_(result.program, memory_limit, progress) {}

    /// `replayed` are the nodes whose recordings take the place of their kernels.
    void lower_top(const std::set<NodeIndex>& replayed) {
        for (const NodeIndex index : replayed) {
            replayed_.insert(&model_.top().nodes[index]);
        }
        Block& top = result_.program.top;
        for (const ValueId input : model_.top().inputs) {
            const Value& value = model_.top().values[input];
            const SlotInfo plain{.dtype = slot_type(value.type), .leaf = &value};
            top.inputs.push_back(sparse_format_of(value) ? sparse_leaf(value) : b_.program().add_slot(plain));
        }
        top.outputs = lower_graph(model_.top(), top.inputs, 0);
        for (std::size_t at = 0; at < top.outputs.size(); ++at) {
            top.outputs[at] = as_array(top.outputs[at], model_.top().outputs[at]);
        }
    }

    /// Its nodes become sites inside the current one, numbered from `first_number`.
    Slots lower_graph(const Graph& graph, const Slots& arguments, std::uint32_t first_number) {
        if (arguments.size() != graph.inputs.size()) {
            fail("its inner graph takes {} inputs, not {}", graph.inputs.size(), arguments.size());
        }
        Slots slots(graph.values.size());
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            slots[graph.inputs[at]] = arguments[at];
        }
        const auto slots_of = [&](const std::vector<ValueId>& values) {
            Slots found;
            for (const ValueId id : values) {
                if (id == kNone) {
                    found.emplace_back();
                    continue;
                }
                const Value& value = graph.values[id];
                found.push_back(value.kind == ValueKind::Constant ? constant_slot(value) : slots[id]);
            }
            return found;
        };
        const SiteId parent = b_.site;
        for (const Node& node : graph.nodes) {
            std::vector<Site>& sites = result_.program.sites;
            const auto site = static_cast<SiteId>(sites.size());
            sites.push_back({parent,
                             first_number++,
                             &graph,
                             &node,
                             slots_of(node.inputs),
                             {},
                             &definition_of(model_, graph, node)});
            b_.site = site;
            b_.spend(bytes_for_each_use(node));
            Slots outputs = lower_node(Lowering(*this, b_, model_, graph, node, sites[site].inputs));
            for (std::size_t at = 0; at < outputs.size(); ++at) {
                if (node.outputs[at] != kNone) {
                    slots[node.outputs[at]] = outputs[at];
                }
            }
            sites[site].outputs = std::move(outputs);
        }
        b_.site = parent;
        return slots_of(graph.outputs);
    }

private:
    Slot sparse_leaf(const Value& value) {
        const auto add_part = [&](DType dtype) {
            return b_.program().add_slot({.dtype = dtype, .leaf = &value, .is_part_of_leaf = true});
        };
        const Slot whole =
            as_one_value(b_, {sparse_format_of(value).value_or(SparseFormat::ByRows), add_part(value.type.dtype),
                              add_part(DType::Int32), add_part(DType::Int32), add_part(DType::Int64)});
        b_.program()[whole].leaf = &value;
        return whole;
    }

    /// A run gives arrays, so the node that makes a sparse output also writes it out in full.
    Slot as_array(Slot output, ValueId id) {
        const NodeIndex producer = model_.top().values[id].producer;
        if (!is_sparse(b_, output) || producer == kNone) {
            return output;
        }
        const std::vector<Site>& sites = b_.program().sites;
        const auto site = std::ranges::find(sites, &model_.top().nodes[producer], &Site::node);
        b_.site = static_cast<SiteId>(site - sites.begin());
        const Sparse matrix = sparse_of(b_, output);
        const Slot dense = is_supported(b_.program()[matrix.values].dtype) ? to_dense(b_, matrix) : output;
        b_.site = kNone;
        return dense;
    }

    Slot constant_slot(const Value& value) {
        const auto [found, added] = constants_.try_emplace(&value);
        if (added && sparse_format_of(value)) {
            found->second = sparse_leaf(value);
        } else if (added && value.type.kind == TypeKind::Slice && value.literal.is_list()) {
            Slots bounds;
            for (const Attribute& bound : value.literal.as_list()) {
                bounds.push_back(bound.is_integer() ? b_.integer(bound.as_integer()) : Slot());
            }
            found->second = b_.bundle(bounds);
        } else if (added && value.data && value.data->has_data() && value.data->dtype() == DType::String) {
            found->second = b_.text(*value.data);
        } else if (added && value.type.kind != TypeKind::None) {
            const Array* data = value.data && value.data->has_data() ? value.data.get() : nullptr;
            const DType dtype = value.data ? value.data->dtype() : slot_type(value.type);
            found->second = b_.program().add_slot({dtype, data, &value});
        }
        return found->second;
    }

    Slots lower_node(const Lowering& n) {
        if (replayed_.contains(&n.node)) {
            return replay_recording(n);
        }
        const SiteId site = b_.site;
        const std::size_t refused_before = result_.refusals.size();
        const Converter* convert = converters_of(model_.family).find(n.definition.name);
        std::string reason;
        try {
            if (convert != nullptr || n.definition.has(Trait::Call)) {
                refuse_text(n);
                const std::size_t emitted = b_.steps_emitted();
                Slots outputs = convert != nullptr ? (*convert)(n) : call(n);
                return conform(n, std::move(outputs), emitted);
            }
        } catch (const Failure& failure) {
            reason = failure.what();
        } catch (const InputError& error) {
            reason = error.what();
        }
        b_.site = site;
        const bool follows_refusal =
            std::ranges::any_of(inputs_of_site(), [&](Slot slot) { return is_untyped_result(slot); });
        if (reason.empty() || (!follows_refusal && result_.refusals.size() == refused_before)) {
            result_.refusals.push_back({site, reason});
        }
        return stand_in(n);
    }

    bool is_text(Slot slot) const { return b_.program()[slot].is_text; }

    /// Kernels would take the numbers that stand for strings at face value.
    void refuse_text(const Lowering& n) const {
        const bool passes =
            n.definition.has(Trait::Call) || converters_of(model_.family).passes_text(n.definition.name);
        if (!passes && std::ranges::any_of(inputs_of_site(), [&](Slot slot) { return is_text(slot); })) {
            fail("there are no kernels for string");
        }
    }

    Slots call(const Lowering& n) const {
        Slots arguments = n.inputs;
        if (dialect_of(model_).has_optional_values) {
            arguments.resize(std::max(arguments.size(), n.body_graph().inputs.size()));
        }
        return n.inline_body(0, arguments);
    }

    /// A step that never runs. It keeps the graph connected, so that the other nodes can be lowered and placed.
    Slots stand_in(const Lowering& n) {
        std::vector<DType> types;
        for (const ValueId id : n.node.outputs) {
            types.push_back(id != kNone ? slot_type(n.graph.values[id].type) : DType::Unknown);
        }
        return b_.emit_unchecked({"refused", Affinity::Refused}, inputs_of_site(), types);
    }

    /// With the captures.
    const Slots& inputs_of_site() const { return b_.program().sites[b_.site].inputs; }

    bool is_untyped_result(Slot slot) const {
        return b_.program()[slot].site != kNone && !is_supported(b_.program()[slot].dtype);
    }

    /// Gives the outputs their declared types, and the node at least one step, so that a profile counts its calls.
    Slots conform(const Lowering& n, Slots outputs, std::size_t emitted) {
        outputs.resize(n.node.outputs.size());
        for (std::size_t at = 0; at < outputs.size(); ++at) {
            if (n.node.outputs[at] == kNone || n.output_type(at).kind == TypeKind::None) {
                continue;
            }
            if (!outputs[at]) {
                fail("there is no kernel for its output {}", at);
            }
            const DType declared = slot_type(n.output_type(at));
            if (declared == DType::String && is_text(n.optional(0)) && !n.definition.has(Trait::Call)) {
                b_.program()[outputs[at]].is_text = true;
            }
            if (declared != DType::Unknown && !is_text(outputs[at])) {
                outputs[at] = cast(b_, outputs[at], declared);
            }
        }
        const SlotInfo& first = b_.program()[outputs.empty() ? Slot() : outputs[0]];
        if (b_.steps_emitted() == emitted && is_supported(first.dtype) && first.constant == nullptr) {
            const bool holds_text = first.is_text;
            outputs[0] = identity(b_, outputs[0]);
            b_.program()[outputs[0]].is_text = holds_text;
        }
        return outputs;
    }

    const Model& model_;
    Lowered& result_;
    Builder b_;
    std::unordered_map<const Value*, Slot> constants_;
    std::set<const Node*> replayed_;
};

Slot Lowering::in(std::size_t position) const {
    if (!optional(position)) {
        fail("input {} is missing", position);
    }
    return inputs[position];
}

const Type& Lowering::input_type(std::size_t position) const {
    return type_at(graph, node.inputs, position, "input");
}

const Type& Lowering::output_type(std::size_t position) const {
    return type_at(graph, node.outputs, position, "output");
}

int Lowering::rank(std::size_t position) const {
    const Array* constant = b.constant_of(in(position));
    const int rank = constant != nullptr ? static_cast<int>(constant->shape().size()) : input_type(position).rank();
    if (rank < 0 || rank > kMaxRank) {
        fail("the number of axes of input {} must be known, and at most {}", position, kMaxRank);
    }
    return rank;
}

const Graph& Lowering::body_graph(std::size_t body) const {
    if (body >= node.bodies.size()) {
        fail("its inner graph is missing");
    }
    return model.graph_of(node.bodies[body]);
}

Slots Lowering::inline_body(std::size_t body, Slots arguments) const {
    const Graph& inner = body_graph(body);
    std::size_t first_capture = 0;
    std::size_t first_number = 0;
    for (std::size_t earlier = 0; earlier < body; ++earlier) {
        first_capture += node.bodies[earlier].captures;
        first_number += body_graph(earlier).nodes.size();
    }
    return owner_.lower_graph(inner, std::move(arguments) + part(captures_, first_capture, node.bodies[body].captures),
                              static_cast<std::uint32_t>(first_number));
}

const Converter* Converters::find(std::string_view name) const {
    const auto found = by_name_.find(std::string(name));
    return found != by_name_.end() ? &found->second : nullptr;
}

void Converters::add_converter(std::string_view names, const Converter& convert) {
    for (const std::string_view name : opscope::split(names, ' ')) {
        by_name_.emplace(name, convert);
    }
}

void Converters::let_pass_text(std::string_view names) {
    for (const std::string_view name : opscope::split(names, ' ')) {
        text_passers_.emplace(name);
    }
}

std::string Converters::advice_for(const std::string& domain) const {
    const auto found = advice_.find(domain);
    return found != advice_.end() ? found->second : "";
}

std::vector<std::string> Converters::names() const {
    std::vector<std::string> all;
    for (const auto& [name, converter] : by_name_) {
        all.push_back(name);
    }
    return all;
}

const Converters& converters_of(Family family) {
    switch (family) {
        case Family::Onnx: return onnx_converters();
        case Family::Torch: return torch_converters();
        case Family::Theano: break;
    }
    return theano_converters();
}

Lowered lower(const Model& model, std::int64_t memory_limit, const Progress& progress, Place target) {
    Lowered plain;
    plain.program.target = target;
    GraphLowering(model, plain, memory_limit, progress).lower_top({});
    std::set<NodeIndex> replayed = unrunnable_nodes(plain);
    std::erase_if(replayed, [&](NodeIndex index) { return !can_replay(model.top().nodes[index]); });
    if (replayed.empty()) {
        return plain;
    }
    Lowered with_recordings;
    with_recordings.program.target = target;
    GraphLowering(model, with_recordings, memory_limit, progress).lower_top(replayed);
    // A node that only fails to read another's result is not listed, so nothing would stop this program from running.
    if (with_recordings.refusals.empty() && !unrunnable_nodes(with_recordings).empty()) {
        return plain;
    }
    return with_recordings;
}

}  // namespace opscope::exec
