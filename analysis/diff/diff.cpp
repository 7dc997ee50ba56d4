#include "analysis/diff.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/diff/differences.h"
#include "analysis/diff/stored_values.h"
#include "base/error.h"
#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/dialect.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/scope.h"

namespace opscope {
namespace {

using EditId = std::uint32_t;

/// Two dumps of one kind leave out the same things, so all that they have counts.
Detail shared_detail(const Model& first, const Model& second) {
    const auto detail = [](const Model& model) {
        if (!is_text_dump(model)) {
            return Detail::All;
        }
        return model.format == "dot" ? Detail::Ops : Detail::ScalarOps;
    };
    return detail(first) == detail(second) ? Detail::All : std::min(detail(first), detail(second));
}

/// Walks the matched graphs in the order of the flow, and charges each difference to an edit.
class Walker {
public:
    Walker(Signer& old_signer, Signer& new_signer, Diff& diff) : old_(old_signer), new_(new_signer), diff_(diff) {}

    /// `causes` gives for each input the edit that changed its type. Returns the first such edit among the outputs.
    EditId walk(const Scope& before, const Scope& after, const GraphMatch& match,
                const std::vector<EditId>& input_causes) {
        State state{before, after, match, Differences(old_, new_, match),
                    std::vector<EditId>(after.graph().values.size(), kNone)};
        compare_inputs(state, input_causes);
        for (NodeIndex index = 0; index < after.graph().nodes.size(); ++index) {
            if (match.partners[1][index] == kNone) {
                record_added(state, index);
            } else {
                compare_node(state, match.partners[1][index], index);
            }
        }
        for (NodeIndex index = 0; index < before.graph().nodes.size(); ++index) {
            if (match.partners[0][index] == kNone) {
                record_lone(before, index, ChangeKind::Removed);
            }
        }
        for (const Difference& difference : state.differences.of_outputs()) {
            edit_of_edge(state, ChangeKind::Changed, place(after) + difference.text(), nullptr);
        }
        return first_cause(state, after.graph().outputs, true);
    }

private:
    struct State {
        const Scope& before;
        const Scope& after;
        const GraphMatch& match;
        Differences differences;
        /// For each new value, the edit that changed its type, or that added it.
        std::vector<EditId> causes;
        std::map<ValueId, std::vector<Difference>> changed_inputs;
    };

    static std::string place(const Scope& scope) {
        return scope.owner().empty() ? "" : "inside node " + path_text(scope.owner()) + ", ";
    }

    /// Equal words at the same line are one edit, as when a constant has many readers or a body many uses.
    EditId edit_for(ChangeKind kind, std::string summary, const Frame* source, const std::string& identity = {}) {
        const std::string key = fmt::format("{} {} {}", static_cast<int>(kind), identity.empty() ? summary : identity,
                                            source != nullptr && identity.empty() ? to_string(*source) : "");
        const auto [known, is_new] = edits_.emplace(key, static_cast<EditId>(diff_.edits.size()));
        if (is_new) {
            diff_.edits.push_back(
                {kind, std::move(summary), {}, 0, source != nullptr ? std::optional(*source) : std::nullopt});
        }
        return known->second;
    }

    /// For an input or an output.
    EditId edit_of_edge(const State& state, ChangeKind kind, std::string summary, const Frame* source,
                        ValueKind value = ValueKind::Input) {
        const EditId edit = edit_for(kind, std::move(summary), source);
        diff_.edits[edit].is_of_interface = state.after.body() == nullptr && value == ValueKind::Input;
        return edit;
    }

    /// For two arrays that count as equal.
    void compare_values(const Array& before, const Array& after, const std::string& name) {
        if (old_.is_coarse() || before.type() != after.type() || !compared_.insert(&after).second) {
            return;
        }
        const std::optional<bool> is_same = have_same_values(before, after);
        if (!is_same) {
            ++diff_.unknown_values;
        } else if (!*is_same) {
            diff_.other_values.push_back(name.empty() ? printable(to_string(after.type())) : quoted(name));
        }
    }

    void compare_values(const Value& before, const Value& after) {
        if (before.data && after.data && after.type.kind != TypeKind::Random) {
            compare_values(*before.data, *after.data, after.name);
        }
    }

    void compare_weights(const State& state, const Node& before, const Node& after) {
        const std::size_t known = diff_.other_values.size();
        for (const auto& [old_value, new_value] : state.differences.constant_pairs(before, after)) {
            compare_values(*old_value, *new_value);
        }
        for (const auto& [name, value] : after.attributes) {
            const Attribute* old_value = value.is_array() ? before.attributes.find(name) : nullptr;
            if (old_value != nullptr && old_value->is_array() && old_.attribute(*old_value) == new_.attribute(value)) {
                compare_values(old_value->as_array(), value.as_array(), after.name);
            }
        }
        if (diff_.other_values.size() > known) {
            const auto index = static_cast<NodeIndex>(&after - state.after.graph().nodes.data());
            diff_.other_value_readers.push_back(state.after.path(index));
        }
    }

    void record(EditId edit, NodeChange change) {
        change.is_consequence = change.is_consequence || change.kind == ChangeKind::Followed;
        if (change.is_consequence) {
            ++diff_.edits[edit].followers;
        } else {
            diff_.edits[edit].changes.push_back(diff_.changes.size());
        }
        diff_.changes.push_back(std::move(change));
    }

    /// The nodes that one line adds are one edit. Where there are no lines, so are nodes that follow each other.
    EditId record_lone(const Scope& scope, NodeIndex index, ChangeKind kind) {
        const Node& node = scope.node(index);
        const Frame* source = source_of(scope.model(), scope.path(index));
        EditId edit = kNone;
        for (const ValueId input : node.inputs) {
            const auto before = scope.graph().producer(input) != nullptr
                                    ? lone_.find({kind, scope.path(scope.value(input).producer)})
                                    : lone_.end();
            if (source == nullptr && edit == kNone && before != lone_.end() &&
                !definition_of(scope, *scope.graph().producer(input)).has(Trait::HoldsConstant)) {
                edit = before->second;
            }
        }
        if (edit == kNone) {
            const bool is_constant = definition_of(scope, node).has(Trait::HoldsConstant);
            const std::string place = is_constant ? node.op : path_text(scope.path(index));
            edit = edit_for(kind, "", source, source != nullptr ? to_string(*source) : place);
        }
        lone_[{kind, scope.path(index)}] = edit;
        constexpr std::size_t kMostNamed = 4;
        std::string& summary = diff_.edits[edit].summary;
        if (const std::size_t count = diff_.edits[edit].changes.size(); count <= kMostNamed) {
            summary += (count == 0 ? "" : ", ") +
                       (count < kMostNamed ? op_label(scope.model(), scope.graph(), node, 40) : "…");
        }
        record(edit, {kind, kind == ChangeKind::Removed ? scope.path(index) : NodePath(),
                      kind == ChangeKind::Added ? scope.path(index) : NodePath()});
        return edit;
    }

    void record_added(State& state, NodeIndex index) {
        const Node& node = state.after.node(index);
        const EditId cause = first_cause(state, node.inputs, false);
        // A gradient casts back to the type of its variable, on no line of the user's.
        const OpDefinition& definition = definition_of(state.after, node);
        if (cause != kNone && definition.has(Trait::MapsScalarOp) && definition.has(Trait::Casts) &&
            new_.model().source(node.trace) == nullptr) {
            record(cause, {.kind = ChangeKind::Added, .new_node = state.after.path(index), .is_consequence = true});
            return;
        }
        const EditId edit = record_lone(state.after, index, ChangeKind::Added);
        set_causes(state, node, cause != kNone ? cause : edit);
    }

    void compare_inputs(State& state, const std::vector<EditId>& input_causes) {
        const Graph& old_graph = state.before.graph();
        const Graph& new_graph = state.after.graph();
        const bool is_top = state.after.body() == nullptr;
        const bool all_listed = is_top && !old_.is_coarse();  // a dump leaves out the inputs that nothing reads
        const auto describe = [](const Graph& graph, ValueId id) {
            return fmt::format("input {}: {}", quoted(value_label(graph, id)),
                               printable(to_string(graph.values[id].type)));
        };
        for (std::size_t position = 0; position < new_graph.inputs.size(); ++position) {
            const ValueId id = new_graph.inputs[position];
            const Value& value = new_graph.values[id];
            const Frame* source = new_.model().source(value.trace);
            const Skeleton::Vertex partner = state.match.partners[1][new_graph.nodes.size() + position];
            if (partner == kNone) {
                if (all_listed) {
                    state.causes[id] =
                        edit_of_edge(state, ChangeKind::Added, describe(new_graph, id), source, value.kind);
                }
                continue;
            }
            const Value& old_value = old_graph.values[old_graph.inputs[partner - old_graph.nodes.size()]];
            if (all_listed && old_value.name != value.name) {
                edit_of_edge(state, ChangeKind::Changed,
                             fmt::format("input {} is now called {}", quoted(old_value.name), quoted(value.name)),
                             source, value.kind);
            }
            std::vector<Difference> found = state.differences.of_input(old_value, value);
            if (found.empty()) {
                compare_values(old_value, value);
            } else if (position < input_causes.size() && input_causes[position] != kNone) {
                state.causes[id] = input_causes[position];
            } else {
                state.causes[id] =
                    edit_of_edge(state, ChangeKind::Changed, place(state.after) + found[0].text(), source, value.kind);
                state.changed_inputs[id] = std::move(found);
            }
        }
        for (std::size_t position = 0; all_listed && position < old_graph.inputs.size(); ++position) {
            if (state.match.partners[0][old_graph.nodes.size() + position] == kNone) {
                const ValueId id = old_graph.inputs[position];
                const Value& value = old_graph.values[id];
                edit_of_edge(state, ChangeKind::Removed, describe(old_graph, id), old_.model().source(value.trace),
                             value.kind);
            }
        }
    }

    static void set_causes(State& state, const Node& node, EditId edit) {
        for (const ValueId output : node.outputs) {
            if (output != kNone) {
                state.causes[output] = edit;
            }
        }
    }

    EditId first_cause(const State& state, const std::vector<ValueId>& values, bool with_added) const {
        for (const ValueId value : values) {
            const EditId cause = value == kNone ? kNone : state.causes[value];
            if (cause != kNone && (with_added || diff_.edits[cause].kind != ChangeKind::Added)) {
                return cause;
            }
        }
        return kNone;
    }

    EditId compare_bodies(State& state, NodeIndex old_index, NodeIndex new_index) {
        const Node& node = state.after.node(new_index);
        EditId cause = kNone;
        for (std::size_t body = 0; body < node.bodies.size(); ++body) {
            if (const auto inner = state.match.bodies.find({new_index, body}); inner != state.match.bodies.end()) {
                std::vector<EditId> causes;
                for (const std::uint32_t from : bind(new_.model(), state.after.graph(), node, body).input_from) {
                    causes.push_back(from == kNone ? kNone : state.causes[node.inputs[from]]);
                }
                cause = std::min(cause, walk(state.before.enter(old_index, body), state.after.enter(new_index, body),
                                             inner->second, causes));
            }
        }
        return cause;
    }

    void compare_node(State& state, NodeIndex old_index, NodeIndex new_index) {
        const Node& before = state.before.node(old_index);
        const Node& after = state.after.node(new_index);
        std::vector<Difference> found = state.differences.of_node(before, after);
        const std::vector<Difference> results = state.differences.of_results(before, after);
        compare_weights(state, before, after);
        const EditId inner_cause = compare_bodies(state, old_index, new_index);
        const EditId outer_cause = first_cause(state, after.inputs, false);
        // Frameworks give a node's scalars and its dtype field the type of its operands, so those follow too.
        if (outer_cause != kNone && !results.empty() && std::ranges::all_of(found, &Difference::is_retyping)) {
            found.clear();
        }

        EditId edit = found.empty() ? kNone : own_edit(state, new_index, found);
        for (const ValueId input : after.inputs) {
            if (const auto changed = state.changed_inputs.find(input); changed != state.changed_inputs.end()) {
                edit = edit == kNone ? state.causes[input] : edit;
                found.insert(found.end(), changed->second.begin(), changed->second.end());
            }
        }
        const bool follows = edit == kNone && (outer_cause != kNone || inner_cause != kNone);
        if (found.empty() && results.empty()) {
            return;
        }
        found.insert(found.end(), results.begin(), results.end());
        if (follows) {
            edit = std::min(outer_cause, inner_cause);
        } else if (edit == kNone) {
            edit = own_edit(state, new_index, found);
        }
        set_causes(state, after, results.empty() ? kNone : edit);
        record(edit, {follows ? ChangeKind::Followed : ChangeKind::Changed, state.before.path(old_index),
                      state.after.path(new_index), std::move(found)});
    }

    EditId own_edit(const State& state, NodeIndex index, const std::vector<Difference>& found) {
        const Node& node = state.after.node(index);
        const std::string text = differences_text(found, &Difference::text);
        const Frame* source = source_of(new_.model(), state.after.path(index));
        if (found.size() == 1 && (found[0].what == "constant" || found[0].what == "weight")) {
            return edit_for(ChangeKind::Changed, text, source, text);
        }
        const std::string label =
            found[0].what == "formula" ? printable(node.op) : op_label(new_.model(), state.after.graph(), node, 40);
        return edit_for(ChangeKind::Changed, label + (node.name.empty() ? "" : " " + quoted(node.name)) + ": " + text,
                        source);
    }

    Signer& old_;
    Signer& new_;
    Diff& diff_;
    std::map<std::string, EditId> edits_;
    std::map<std::pair<ChangeKind, NodePath>, EditId> lone_;
    std::set<const Array*> compared_;
};

}  // namespace

std::string differences_text(std::vector<Difference> differences, std::string (Difference::*words)() const) {
    constexpr std::size_t kMostTold = 4;
    std::ranges::stable_sort(differences, std::greater(), &Difference::danger);
    std::vector<std::string> texts;
    for (const Difference& difference : differences) {
        std::string text = (difference.*words)();
        if (texts.size() <= kMostTold && std::ranges::count(texts, text) == 0) {
            texts.push_back(std::move(text));
        }
    }
    if (texts.size() > kMostTold) {
        texts.back() = "and more";
    }
    return join(texts, "; ");
}

std::int64_t Diff::count(ChangeKind kind) const {
    return std::ranges::count(changes, kind, &NodeChange::kind);
}

Diff diff(const Model& old_model, const Model& new_model, const DiffOptions& options) {
    if (old_model.family != new_model.family) {
        throw InputError(fmt::format(
            "{} and {} cannot be compared: one is of the {} family and the other of the {}; `compare` runs both",
            printable(old_model.file), printable(new_model.file), dialect_of(old_model).name,
            dialect_of(new_model).name));
    }
    const Detail detail = shared_detail(old_model, new_model);
    Signer old_signer(old_model, options.weights, detail);
    Signer new_signer(new_model, options.weights, detail);
    Diff result{.match = std::make_shared<const GraphMatch>(match_models(old_signer, new_signer))};
    Walker(old_signer, new_signer, result).walk(Scope(old_model), Scope(new_model), *result.match, {});

    const int old_opset = standard_opset(old_model);
    const int new_opset = standard_opset(new_model);
    if (old_opset != new_opset && old_opset > 0 && new_opset > 0) {
        result.edits.push_back({ChangeKind::Changed, fmt::format("opset {} → {}", old_opset, new_opset)});
    }
    std::ranges::stable_sort(result.edits, std::greater(), &Edit::followers);
    return result;
}

std::optional<NodePath> counterpart(const Model& old_model, const Model& new_model, const Diff& diff,
                                    const NodePath& old_node) {
    const GraphMatch* match = diff.match.get();
    std::optional<NodeRef> outer;
    std::optional<NodeRef> partner;
    for (NodePath path; const std::uint32_t number : old_node) {
        path.push_back(number);
        const std::optional<NodeRef> node = find_node(old_model, path);
        if (!node) {
            return std::nullopt;
        }
        Scope scope(new_model);
        if (outer) {
            const auto body = static_cast<std::size_t>(node->scope.body() - outer->node().bodies.data());
            const auto inner = match->bodies.find({partner->index, body});
            if (inner == match->bodies.end()) {
                return std::nullopt;
            }
            match = &inner->second;
            scope = partner->scope.enter(partner->index, body);
        }
        if (match->partners[0][node->index] == kNone) {
            return std::nullopt;
        }
        outer = node;
        partner = NodeRef{scope, match->partners[0][node->index]};
    }
    return partner ? std::optional(partner->path()) : std::nullopt;
}

}  // namespace opscope
