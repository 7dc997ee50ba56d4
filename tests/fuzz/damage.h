#pragma once

#include <algorithm>
#include <limits>
#include <random>

#include "base/error.h"
#include "graph/model.h"

namespace opscope::testing {

/// Changes a model as no framework would, but so that it still loads. Changing bytes rarely gets that far.
class Damage {
public:
    /// The words are ops, names of attributes and their values. Those in one group tend to go together.
    using Vocabulary = std::vector<std::vector<std::string>>;

    Damage(std::uint64_t seed, const Vocabulary& vocabulary) : random_(seed), vocabulary_(vocabulary) {}

    /// Makes one change, to a node or to a value that it touches.
    void apply(Model& model) {
        Graph& graph = one_in(2) ? model.graphs[0] : pick(model.graphs);
        if (graph.nodes.empty()) {
            return;
        }
        const auto index = static_cast<NodeIndex>(below(graph.nodes.size()));
        Node& node = graph.nodes[index];
        const auto has_op = [&](const auto& group) { return std::ranges::count(group, node.op) > 0; };
        const auto related = std::ranges::find_if(vocabulary_, has_op);
        words_ = related != vocabulary_.end() && !one_in(8) ? &*related : &pick(vocabulary_);
        switch (below(12)) {
            case 0: node.op = pick(*words_); break;
            case 1: node.attributes.set(pick(*words_), any_attribute()); break;
            case 2:
            case 3:
            case 4: change_attribute(node); break;
            case 5: change_inputs(graph, index, model.family); break;
            case 6: change_outputs(graph, index); break;
            default: change_input_value(graph, node);
        }
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }
    bool one_in(std::size_t count) { return below(count) == 0; }

    template <class Items>
    auto pick(Items& items) -> decltype(items[0]) {
        return items[below(std::size(items))];
    }

    /// Small, or at the edge of some type.
    std::int64_t integer() {
        constexpr unsigned kBits[] = {4, 8, 12, 16, 20, 30, 31, 32, 40, 55, 56, 62, 63};
        const std::uint64_t edge = (std::uint64_t{1} << pick(kBits)) - below(2);
        if (!one_in(4)) {
            return static_cast<std::int64_t>(below(8) - 2);
        }
        return static_cast<std::int64_t>(one_in(4) ? 0 - edge : edge);
    }

    double real() {
        constexpr double kInfinity = std::numeric_limits<double>::infinity();
        constexpr double kOdd[] = {kInfinity, std::numeric_limits<double>::quiet_NaN(), 1e-300, 1e-9, 0.5, 1e30, 1e300};
        if (one_in(2)) {
            return static_cast<double>(integer());
        }
        return pick(kOdd) * (one_in(3) ? -1 : 1);
    }

    DType dtype() { return dtype_from_onnx(static_cast<std::int64_t>(below(one_in(8) ? 27 : 14))); }

    template <class Item, class Make>
    void change_list(std::vector<Item>& items, const Make& make) {
        if (items.empty() || one_in(5)) {
            items.insert(items.begin() + static_cast<std::ptrdiff_t>(below(items.size() + 1)), make());
        } else if (one_in(5)) {
            items.erase(items.begin() + static_cast<std::ptrdiff_t>(below(items.size())));
        } else if (one_in(5)) {
            std::ranges::fill(items, make());
        } else {
            pick(items) = make();
        }
    }

    Attribute any_attribute() {
        switch (below(5)) {
            case 0: return real();
            case 1: return pick(*words_);
            case 2: return Attribute::List(below(5), integer());
            default: return integer();
        }
    }

    Attribute changed(const Attribute& old) {
        if (one_in(10)) {
            return one_in(2) ? Attribute() : any_attribute();
        }
        if (old.is_list()) {
            Attribute::List items = old.as_list();
            change_list(items, [&] { return items.empty() ? Attribute(integer()) : changed(pick(items)); });
            return items;
        }
        if (old.is_array()) {
            return changed(old.as_array());
        }
        if (old.is_text()) {
            return pick(*words_);
        }
        return old.is_real() ? Attribute(real()) : Attribute(integer());
    }

    Array changed(const Array& old) {
        const DType type = one_in(6) ? dtype() : old.dtype();
        std::vector<std::int64_t> shape = old.shape();
        const bool reshapes = one_in(2);
        if (reshapes) {
            change_list(shape, [&] { return std::max<std::int64_t>(integer(), 0); });
        }
        const std::int64_t size = tensor_type(type, shape).elements().value_or(-1);
        const bool has_numbers = type == DType::Bool || (dtype_bits(type) >= 8 && type <= DType::UInt64);
        try {
            if (!has_numbers || size < 0 || size > 256) {
                return Array::without_data(type, shape, {});
            }
            std::vector<double> reals(static_cast<std::size_t>(size));
            std::vector<std::int64_t> integers(reals.size());
            for (std::int64_t at = 0; at < size; ++at) {
                const bool keeps = old.is_numeric() && old.size() > 0 && (reshapes || below(size + 1) > 1);
                reals[at] = keeps ? old.real_at(at % old.size()) : real();
                integers[at] = keeps ? old.integer_at(at % old.size()) : integer();
            }
            return is_float(type) ? Array::of_reals(type, shape, reals) : Array::of_integers(type, shape, integers);
        } catch (const InputError&) {
            return old;  // no file can hold an array of that shape
        }
    }

    void change_attribute(Node& node) {
        if (node.attributes.empty() || one_in(12)) {
            node.opset = node.opset > 0 ? static_cast<int>(1 + below(25)) : 0;
            return;
        }
        const auto [name, old] = node.attributes.begin()[below(node.attributes.end() - node.attributes.begin())];
        node.attributes.set(name, changed(old));
    }

    void change_inputs(Graph& graph, NodeIndex index, Family family) {
        Node& node = graph.nodes[index];
        change_list(node.inputs, [&]() -> ValueId {
            const auto id = static_cast<ValueId>(below(graph.values.size() + 1));
            if (id < graph.values.size() && (graph.values[id].producer == kNone || graph.values[id].producer < index)) {
                return id;
            }
            if (family == Family::Onnx && one_in(3)) {
                return kNone;
            }
            return graph.add_constant(changed(Array::of_integers(DType::Int64, {}, std::array{integer()})));
        });
        node.views.clear();
        node.destroys.clear();
        std::size_t left = node.inputs.size();
        for (Body& body : node.bodies) {
            body.captures = static_cast<std::uint32_t>(std::min<std::size_t>(body.captures, left));
            left -= body.captures;
        }
    }

    void change_outputs(Graph& graph, NodeIndex index) {
        Node& node = graph.nodes[index];
        if (!node.outputs.empty() && !one_in(3)) {
            if (const ValueId id = pick(node.outputs); id != kNone) {
                change_type(graph.values[id].type);
            }
            return;
        }
        const auto position = static_cast<std::uint32_t>(node.outputs.size());
        node.outputs.push_back(static_cast<ValueId>(graph.values.size()));
        graph.outputs.push_back(node.outputs.back());
        graph.values.push_back({.type = tensor_type(dtype(), {-1}), .producer = index, .output_index = position});
    }

    void change_type(Type& type) {
        if (one_in(8)) {
            type.kind = static_cast<TypeKind>(below(static_cast<std::size_t>(TypeKind::Opaque)));
        } else if (one_in(2)) {
            type.dtype = dtype();
        } else if (!type.shape || one_in(8)) {
            type.shape = type.shape ? std::nullopt : std::optional(std::vector<Dim>());
        } else {
            change_list(*type.shape, [&] { return Dim{std::max<std::int64_t>(integer(), -1)}; });
        }
    }

    void change_input_value(Graph& graph, const Node& node) {
        const ValueId id = node.inputs.empty() ? kNone : pick(node.inputs);
        if (id == kNone) {
            return;
        }
        Value& value = graph.values[id];
        if (!value.data || one_in(8)) {
            return change_type(value.type);
        }
        value.data = std::make_shared<const Array>(changed(*value.data));
        if (!one_in(8)) {
            value.type.dtype = value.data->dtype();
            value.type.shape = value.data->type().shape;
        }
        if (value.kind == ValueKind::Input && one_in(4)) {
            value.kind = ValueKind::Constant;
            std::erase(graph.inputs, id);
        }
    }

    std::mt19937_64 random_;
    const Vocabulary& vocabulary_;
    const std::vector<std::string>* words_ = nullptr;
};

}  // namespace opscope::testing
