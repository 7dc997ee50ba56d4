// The summary of a model.
#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/variables/words.h"
#include "base/text.h"
#include "reports/details_writer.h"

namespace opscope::details {
namespace {

/// "ai.onnx 17, com.microsoft 1"; empty where ops have no versions.
std::string opsets_text(const Model& model) {
    std::map<std::string_view, int> versions;
    for (const Graph& graph : model.graphs) {
        for (const Node& node : graph.nodes) {
            if (node.opset > 0) {
                versions.try_emplace(node.domain.empty() ? "ai.onnx" : std::string_view(node.domain), node.opset);
            }
        }
    }
    return join(versions, ", ",
                [](const auto& entry) { return std::string(entry.first) + " " + std::to_string(entry.second); });
}

void write_size(Writer& out) {
    const Subject& subject = out.subject;
    if (!subject.overlay().changes) {  // which holds the nodes of both versions
        out.fact("nodes", format_count(out.hierarchy.node_count));
    }
    if (const Costs* costs = subject.costs()) {
        const Cost& total = costs->total();
        if (total.weight_bytes > 0 && !subject.model().statistical) {  // whose arrays are data, and not learned
            out.fact("parameters", format_count(total.parameters));
            out.fact("weights", weight_bytes_text(total.weight_bytes));
        }
        if (total.estimate > 0) {
            const std::string assumed = costs->guess().empty() ? "" : "if " + costs->guess();
            out.row({faint("multiply-adds")}, {plain(short_count(total.estimate)), faint(assumed)});
        }
    }
    out.fact("opsets", opsets_text(subject.model()));
    out.fact(subject.overlay().changes ? "new findings" : "findings",
             format_count(std::ssize(subject.overlay().findings)));
    out.section({});
}

void write_variables(Writer& out, std::span<const ElementId> all) {
    std::vector<ElementId> variables;
    std::ranges::copy_if(all, std::back_inserter(variables),
                         [&](ElementId id) { return out.hierarchy.elements[id].group == GroupKind::Variable; });
    out.list(variables, [&](ElementId id) {
        const ModelVariable& variable = *out.hierarchy.variable_of(id);
        const std::string definition = variable.role == VariableRole::Data ? "" : definition_text(variable);
        out.row({out.link(id)}, {plain(definition), faint(role_word(variable.role))});
    });
    out.section("Variables");
}

void write_ends(Writer& out, std::span<const ElementId> all, ElementKind kind, std::string_view heading) {
    std::vector<ElementId> ends;
    std::ranges::copy_if(all, std::back_inserter(ends), [&](ElementId id) {
        const Element& element = out.hierarchy.elements[id];
        const bool is_inner =
            element.scope != 0 || (element.parent != kNone && out.hierarchy.node_of(element.parent) != nullptr);
        return element.kind == kind && !is_inner;
    });
    // Elements are in the picture's order, and callers pass and take values in the file's.
    std::ranges::stable_sort(ends, {}, [&](ElementId id) {
        const Element& element = out.hierarchy.elements[id];
        return kind == ElementKind::Output ? element.output : element.value;
    });
    out.list(ends, [&](ElementId id) { out.row({out.link(id), out.type_of(*out.hierarchy.value_of(id))}); });
    out.section(heading);
}

}  // namespace

void write_summary(Writer& out) {
    const Model& model = out.subject.model();
    out.details.title = plain(model.file.substr(model.file.rfind('/') + 1)).text;
    out.details.subtitle = plain(model.format + (model.producer.empty() ? "" : " · " + model.producer)).text;
    std::vector<ElementId> all(out.hierarchy.elements.size());
    std::iota(all.begin(), all.end(), 0);
    write_size(out);
    const Overlay& overlay = out.subject.overlay();
    out.list(overlay.summary, [&](const std::string& line) { out.row({plain(line)}); });
    out.section("Comparison");
    write_variables(out, all);
    write_ends(out, all, ElementKind::Input, "Inputs");
    write_ends(out, all, ElementKind::Output, "Outputs");
    write_ends(out, all, ElementKind::Shared, "Shared variables");
    if (const Profile* profile = overlay.profile.get()) {
        out.row({plain("Times " + profile_caption(*profile))});
        out.list(profile->notes, [&](const std::string& note) { out.row({faint(note)}); });
        out.section("Profile");
    }
    if (!overlay.changes) {  // which holds the ops of both versions
        write_op_counts(out, all);
    }
    out.list(model.metadata, [&](const auto& entry) { out.fact(entry.first, entry.second); });
    out.section("Metadata");
    out.list(model.notes, [&](const std::string& note) { out.row({plain(note)}); });
    out.section("Notes");
}

}  // namespace opscope::details
