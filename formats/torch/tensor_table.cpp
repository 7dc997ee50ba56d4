#include "formats/torch/tensor_table.h"

#include "dialects/torch/schema.h"

namespace opscope::torch {

TensorTable::Id TensorTable::add(ValueId value) {
    const auto id = static_cast<Id>(tensors_.size());
    tensors_.push_back({value, id});
    return id;
}

TensorTable::Id TensorTable::add_view(ValueId value, Id of, bool is_replayable) {
    const Id whole = whole_of(of);
    tensors_.push_back({value, whole, is_replayable && tensors_[of].is_replayable, tensors_[whole].writes.size()});
    return static_cast<Id>(tensors_.size() - 1);
}

void TensorTable::write(Id tensor, std::uint32_t position, ValueId result) {
    const auto index = static_cast<NodeIndex>(graph_.nodes.size() - 1);
    graph_.nodes[index].destroys.push_back({graph_.values[result].output_index, position});
    std::vector<Write>& writes = tensors_[whole_of(tensor)].writes;
    if (!writes.empty() && writes.back().node == index) {
        graph_.nodes[index].attributes.set(dialects::torch::kUntrackedAliases, true);
    } else {
        writes.push_back({index, position, tensors_[tensor].is_replayable});
    }
    tensors_[tensor].value = result;
    tensors_[tensor].writes_seen = writes.size();
}

ValueId TensorTable::current(Id tensor) {
    Entry& entry = tensors_[tensor];
    Entry& whole = tensors_[entry.whole];
    if (entry.writes_seen == whole.writes.size()) {
        return entry.value;
    }
    for (; whole.writes_seen < whole.writes.size(); ++whole.writes_seen) {
        whole.value = pass_through(whole.writes[whole.writes_seen], whole.value, true);
    }
    if (&entry != &whole) {
        Write& last = whole.writes.back();
        if (!last.gives_whole) {
            pass_through(last, graph_.nodes[last.node].inputs[last.position], true);
        }
        entry.value = pass_through(last, entry.value, entry.is_replayable);
        entry.writes_seen = whole.writes.size();
    }
    return entry.value;
}

ValueId TensorTable::pass_through(Write& write, ValueId before, bool is_replayable) {
    Node& node = graph_.nodes[write.node];
    const auto after = static_cast<ValueId>(graph_.values.size());
    const auto output = static_cast<std::uint32_t>(node.outputs.size());
    graph_.values.push_back({.type = graph_.values[before].type, .producer = write.node, .output_index = output});
    expansion_.add(graph_.values.back());
    node.destroys.push_back({output, static_cast<std::uint32_t>(node.inputs.size())});
    node.inputs.push_back(before);
    node.outputs.push_back(after);

    const Attribute* listed = node.attributes.find(dialects::torch::kAliases);
    Attribute::List positions = listed != nullptr ? listed->as_list() : Attribute::List();
    positions.emplace_back(write.position);
    expansion_.add(positions.size() * sizeof(Attribute));  // the copy, which bounds the time too
    node.attributes.set(dialects::torch::kAliases, std::move(positions));
    if (!is_replayable || !write.is_replayable) {
        node.attributes.set(dialects::torch::kUntrackedAliases, true);
    }
    write.gives_whole = true;
    return after;
}

}  // namespace opscope::torch
