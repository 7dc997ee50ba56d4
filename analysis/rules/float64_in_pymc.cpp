#include "analysis/rules/float64_in_pymc.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/repairs/parts.h"
#include "base/text.h"
#include "graph/statistical_model.h"

namespace opscope {
namespace {

/// Nodes inside a loop have no scope of their own.
std::string_view variable_scope(const Model& model, NodePath path) {
    for (; !path.empty(); path.pop_back()) {
        if (const std::string& scope = find_node(model, path).value().node().scope; !scope.empty()) {
            return scope;
        }
    }
    return {};
}

/// The exporter gives a constant a line only if it holds the user's numbers, or the observations, which PyMC converts.
bool is_modellers_leaf(const Flow& flow, const Value& leaf) {
    const ModelVariable* variable = flow.model().statistical->find(leaf.name);
    if (variable != nullptr && variable->role == VariableRole::Observed) {
        return false;
    }
    return leaf.kind == ValueKind::Shared || (leaf.kind == ValueKind::Constant && leaf.trace != kNone);
}

/// A note that reaches all that these findings reach.
Finding joined_note(const std::vector<const Finding*>& parts) {
    Finding note{.severity = Severity::Note, .node = parts[0]->node, .source = parts[0]->source};
    std::set<NodePath> affected;
    for (const Finding* part : parts) {
        affected.insert(part->affected.begin(), part->affected.end());
        note.weight = std::max(note.weight, part->weight);
    }
    note.affected.assign(affected.begin(), affected.end());
    return note;
}

Finding note_on_float_type(const std::vector<const Finding*>& parts) {
    Finding note = joined_note(parts);
    note.message = "the model's floatX is float64, which reaches " + plural(std::ssize(note.affected), "node");
    note.hint = "that is PyMC's default, and suits a CPU; for a GPU, set pytensor.config.floatX = 'float32' first";
    note.fingerprint = "all inputs";
    note.repair = parts.size() == 1 ? parts[0]->repair : no_repair("floatX is a setting of the model");
    return note;
}

Finding note_on_variable(const Model& model, const ModelVariable* variable, const std::vector<const Finding*>& parts) {
    Finding note = joined_note(parts);
    std::string what = "part of the model";
    if (variable != nullptr) {
        const std::string density = shorten(printable(variable->distribution), 60) + " density of ";
        what = "part of " + (variable->distribution.empty() ? "" : "the " + density) + quoted(variable->name);
        note.subject = variable->name;
        if (const Frame* line = model.source(variable->trace)) {
            note.source = *line;
        }
    }
    note.fingerprint = "PyMC computes " + what + " in float64";
    note.message = note.fingerprint + ", which reaches " + plural(std::ssize(note.affected), "node");
    note.hint = "this lies in PyMC's own code, and no change to the model's data or expressions is known to stop it";
    note.repair = no_repair("it lies in PyMC's own code");
    return note;
}

}  // namespace

bool is_modellers_node(const Flow& flow, Flow::SiteId site) {
    const Model& model = flow.model();
    const std::string_view scope = variable_scope(model, flow.path(site));
    const ModelVariable* variable = model.statistical->owner_of(scope);
    TraceId trace = flow.node(site).trace;
    if (trace == kNone) {
        trace = flow.node(flow.sites()[site].shown).trace;
    }
    if (variable == nullptr || trace == kNone || is_gradient_scope(scope) || library_code_of(model.traces[trace])) {
        return false;
    }
    return variable->distribution.empty() || trace != variable->trace;
}

bool claim_for_modeller(const Flow& flow, Float64Cause& cause) {
    if (flow.model().statistical->float_type == DType::Float64) {
        return false;
    }
    const auto is_modellers = [&](Flow::SlotId slot) {
        const Flow::SiteId site = flow.slots()[slot].site;
        return site == kNone ? is_modellers_leaf(flow, flow.value(slot)) : is_modellers_node(flow, site);
    };
    const auto found = std::ranges::find_if(cause.slots, is_modellers);
    if (found == cause.slots.end()) {
        return false;
    }
    std::iter_swap(cause.slots.begin(), found);
    return true;
}

std::vector<Finding> notes_on_pymcs_float64(const Model& model, const std::vector<Finding>& findings) {
    const bool is_intended = model.statistical->float_type == DType::Float64;
    // The variables lie in one array, so their addresses keep the model's order.
    std::map<const ModelVariable*, std::vector<const Finding*>> by_variable;
    for (const Finding& finding : findings) {
        const ModelVariable* owner = model.statistical->owner_of(variable_scope(model, finding.node));
        by_variable[is_intended ? nullptr : owner].push_back(&finding);
    }
    std::vector<Finding> notes;
    for (const auto& [variable, parts] : by_variable) {
        notes.push_back(is_intended ? note_on_float_type(parts) : note_on_variable(model, variable, parts));
    }
    return notes;
}

}  // namespace opscope
