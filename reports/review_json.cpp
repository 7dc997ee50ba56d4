#include <array>

#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/scope.h"
#include "reports/findings_json.h"
#include "reports/review.h"

namespace opscope {
namespace {

/// By ChangeKind.
constexpr std::array kKinds{"added", "removed", "changed", "followed"};

Json id_json(const NodePath& path) {
    return path.empty() ? Json() : Json(path_text(path));
}

Json change_json(const Review& review, const NodeChange& change) {
    const bool removed = change.kind == ChangeKind::Removed;
    const Model& model = removed ? *review.old_model : *review.new_model;
    const NodeRef at = find_node(model, removed ? change.old_node : change.new_node).value();
    Json node = node_json(model, at.path());
    node["name"] = at.node().name.empty() ? Json() : Json(at.node().name);
    node["label"] = op_label(model, at.scope.graph(), at.node());
    node["source"] = source_json(source_of(model, at.path()));
    if (!change.differences.empty()) {
        node["old_id"] = id_json(change.old_node);
        for (const Difference& each : change.differences) {
            node["changes"].push_back(
                {{"what", each.what}, {"name", each.name}, {"old", each.before}, {"new", each.after}});
        }
    }
    return node;
}

Json edit_json(const Diff& diff, const Edit& edit) {
    Json ids = Json::array();
    for (const std::size_t index : edit.changes) {
        ids.push_back(
            id_json(edit.kind == ChangeKind::Removed ? diff.changes[index].old_node : diff.changes[index].new_node));
    }
    return {{"kind", kKinds[static_cast<std::size_t>(edit.kind)]},
            {"summary", edit.summary},
            {"nodes", std::move(ids)},
            {"followers", edit.followers},
            {"source", source_json(edit.source ? &*edit.source : nullptr)}};
}

Json group_json(const Diff& diff, const EditGroup& group) {
    constexpr std::array kDangers{"plumbing", "precision", "behaviour", "interface", "hidden"};
    Json nodes = Json::array();
    Json old_nodes = Json::array();
    for (const std::size_t index : group.merged().changes) {
        const NodeChange& change = diff.changes[index];
        if (change.kind == ChangeKind::Removed) {
            old_nodes.push_back(id_json(change.old_node));
        } else {
            nodes.push_back(id_json(change.new_node));
        }
    }
    return {{"kind", kKinds[static_cast<std::size_t>(group.kind)]},
            {"danger", kDangers[static_cast<std::size_t>(group.danger)]},
            {"summary", group.headline},
            {"detail", group.detail},
            {"places", group.places},
            {"repeats", group.edits.size()},
            {"nodes", std::move(nodes)},
            {"removed_nodes", std::move(old_nodes)}};
}

Json time_json(const TimeChange& change) {
    return {{"old_seconds", change.before},
            {"new_seconds", change.after},
            {"spread", change.spread},
            {"significant", change.is_significant()}};
}

Json times_json(const ProfileDiff& times) {
    Json document = time_json(times.total);
    document.update(
        {{"old_peak_bytes", times.peak_before}, {"new_peak_bytes", times.peak_after}, {"nodes", Json::array()}});
    for (const TimeChange& change : times.nodes) {
        Json& node = document["nodes"].emplace_back(
            Json{{"id", id_json(change.new_node)}, {"old_id", id_json(change.old_node)}});
        node.update(time_json(change));
    }
    return document;
}

}  // namespace

std::string review_json(const Review& review) {
    Json document{{"schema", 1}, {"old", review.old_model->file}, {"new", review.new_model->file}};
    document["summary"] = review.summary.lines();
    for (const char* key : {"variables", "groups", "added", "removed", "changed", "followed", "edits", "new_findings",
                            "fixed_findings"}) {
        document[key] = Json::array();
    }
    for (const VariableChange& change : review.summary.variables) {
        document["variables"].push_back({{"name", change.name},
                                         {"change", kKinds[static_cast<std::size_t>(change.kind)]},
                                         {"old", change.kind != ChangeKind::Added ? Json(change.before) : Json()},
                                         {"new", change.kind != ChangeKind::Removed ? Json(change.after) : Json()},
                                         {"summary", change.summary},
                                         {"source", source_json(change.source ? &*change.source : nullptr)}});
    }
    for (const NodeChange& change : review.diff.changes) {
        document[kKinds[static_cast<std::size_t>(change.kind)]].push_back(change_json(review, change));
    }
    for (const Edit& edit : review.diff.edits) {
        document["edits"].push_back(edit_json(review.diff, edit));
    }
    for (const EditGroup& group : review.summary.groups) {
        document["groups"].push_back(group_json(review.diff, group));
    }
    for (const Finding& finding : review.findings.appeared) {
        document["new_findings"].push_back(finding_json(*review.new_model, finding));
    }
    for (const Finding& finding : review.findings.fixed) {
        document["fixed_findings"].push_back(finding_json(*review.old_model, finding));
    }
    document["unchanged_findings"] = review.findings.unchanged;
    document["profile"] = review.times ? times_json(*review.times) : Json();
    document["run"] = review.agreement ? agreement_document(review.sides()) : Json();
    return json_text(document);
}

}  // namespace opscope
