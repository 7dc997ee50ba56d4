#include "diagram/weights_in.h"

#include <numeric>
#include <unordered_set>

#include "graph/statistical_model.h"

namespace opscope {
namespace {

class WeightFinder {
public:
    explicit WeightFinder(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

    std::vector<StoredWeight> find_from(std::vector<ElementId> elements) {
        std::unordered_set<ElementId> seen(elements.begin(), elements.end());
        for (std::size_t at = 0; at < elements.size(); ++at) {
            add_own(elements[at]);
            for (const std::uint32_t index : hierarchy_.incoming[elements[at]]) {
                const ElementId source = hierarchy_.connections[index].from;
                if (leads_to_weight(source) && seen.insert(source).second) {
                    elements.push_back(source);
                }
            }
        }
        return std::move(found_);
    }

private:
    bool leads_to_weight(ElementId id) const {
        const Element& element = hierarchy_.elements[id];
        return element.is_fixed || element.kind == ElementKind::Constant || element.kind == ElementKind::Shared;
    }

    void add_own(ElementId id) {
        const Element& element = hierarchy_.elements[id];
        if (element.group == GroupKind::Variable) {
            const ModelVariable& variable = *hierarchy_.variable_of(id);
            add(variable.name, variable.observations.get(), id);
        } else if (element.value != kNone) {
            add(hierarchy_.value_of(id)->name, hierarchy_.value_of(id)->data.get(), id);
        } else if (const Node* node = hierarchy_.node_of(id)) {
            add_of_node(id, *node);
        }
    }

    /// Small constants are no elements, but a short bias is a weight too.
    void add_of_node(ElementId id, const Node& node) {
        const Graph& graph = hierarchy_.graph_of(id);
        if (const Value* result = hierarchy_.value_of(id)) {
            add(result->name, constant_data(hierarchy_.model(), graph, node.outputs[0]), id);
        }
        for (const ValueId input : node.inputs) {
            const bool is_small = input != kNone && is_small_constant(hierarchy_.model(), graph, input);
            if (is_small && is_float(graph.values[input].type.dtype)) {
                add(graph.values[input].name, constant_data(hierarchy_.model(), graph, input), id);
            }
        }
    }

    void add(const std::string& name, const Array* array, ElementId id) {
        if (array != nullptr && array->has_data() && array->size() > 1 && arrays_.insert(array).second) {
            found_.push_back({name, array, id});
        }
    }

    const Hierarchy& hierarchy_;
    std::unordered_set<const Array*> arrays_;
    std::vector<StoredWeight> found_;
};

}  // namespace

std::vector<StoredWeight> weights_in(const Hierarchy& hierarchy, ElementId id) {
    if (id != kNone) {
        return WeightFinder(hierarchy).find_from(hierarchy.subtree(id));
    }
    std::vector<ElementId> all(hierarchy.elements.size());
    std::iota(all.begin(), all.end(), 0);
    return WeightFinder(hierarchy).find_from(std::move(all));
}

}  // namespace opscope
