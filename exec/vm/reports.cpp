#include "exec/vm/reports.h"

#include <map>
#include <set>

#include "base/text.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/scope.h"
#include "graph/users.h"

namespace opscope::exec {
namespace {

constexpr std::size_t kMostListed = 12;

std::string line(std::string_view heading, const std::string& text) {
    return fmt::format("\n  {:<10}{}", heading, text);
}

std::string source_text(const Model& model, const NodePath& path) {
    const Frame* frame = source_of(model, path);
    return frame == nullptr ? "" : printable(to_string(*frame));
}

class FailureReport {
public:
    FailureReport(const StepFailure& failure, const FailureContext& context)
        : failure_(failure),
          context_(context),
          site_(context.program.sites[failure.step->site]),
          path_(context.program.path(failure.step->site)),
          where_(find_node(context.model, path_).value()) {}

    std::string text() const {
        std::string text =
            fmt::format("node {} ({}) failed: {}", path_text(path_), printable(site_.node->op), failure_.what());
        text += line("node", name_of(where_.index) + ", " + place_in_order());
        for (std::size_t at = 0; at < site_.inputs.size(); ++at) {
            text += line(fmt::format("input {}", at), input_text(at));
        }
        text += readers() + origin();
        return context_.verbose ? text + feeders() + live_values()
                                : text + "\n-v adds what feeds the node, and the live values";
    }

private:
    std::string name_of(NodeIndex index) const {
        return path_text(where_.scope.path(index)) + " " +
               op_label(context_.model, *site_.graph, site_.graph->nodes[index]);
    }

    /// Counts the nodes of its own graph, in the order that they run.
    std::string place_in_order() const {
        std::map<SiteId, std::size_t> ranks;
        for_each_step(context_.program.top, [&](const Step& step) {
            SiteId site = step.site;
            while (site != kNone && context_.program.sites[site].parent != site_.parent) {
                site = context_.program.sites[site].parent;
            }
            if (site != kNone) {
                ranks.try_emplace(site, ranks.size() + 1);
            }
        });
        std::string text = fmt::format("number {} of {} in the order", ranks[failure_.step->site], ranks.size());
        if (site_.parent != kNone) {
            text += fmt::format(" inside node {} ({})", path_text(where_.scope.owner()),
                                printable(context_.program.sites[site_.parent].node->op));
        }
        return context_.call > 1 ? text + fmt::format(", in call {}", context_.call) : text;
    }

    std::string input_text(std::size_t at) const {
        const ValueId id = site_.node->inputs[at];
        if (id == kNone) {
            return "(left out)";
        }
        const Value& value = site_.graph->values[id];
        std::string text = value_label(*site_.graph, id);
        text += value.producer != kNone ? " (node " + path_text(where_.scope.path(value.producer)) + ")" : "";
        text += ": " + printable(to_string(value.type));
        const auto& [record, elements] = context_.recorder.seen(site_.inputs[at]);
        if (record.dtype == DType::Unknown) {
            return value.data && value.data->size() <= Recorder::kFew ? text + ", value " + value.data->preview()
                                                                      : text;
        }
        text += ", shape " + to_string(Dims(record.shape)) + ", strides " + to_string(Dims(record.strides));
        if (elements) {
            const std::string bytes(reinterpret_cast<const char*>(elements->data()),
                                    static_cast<std::size_t>(record.bytes));
            text += ", value " + Array(record.dtype, record.shape, Bytes::own(bytes)).preview();
        }
        return text;
    }

    std::string readers() const {
        const Graph& graph = *site_.graph;
        const Users users(graph);
        std::string text;
        for (std::size_t at = 0; at < site_.node->outputs.size(); ++at) {
            const ValueId id = site_.node->outputs[at];
            if (id == kNone) {
                continue;
            }
            std::vector<std::string> names;
            for (const Users::Use& use : users.of(id).first(std::min(users.of(id).size(), kMostListed))) {
                names.push_back("node " + name_of(use.node));
            }
            if (users.is_output(id)) {
                names.emplace_back("the graph's outputs");
            }
            text += line(fmt::format("output {}", at), printable(to_string(graph.values[id].type)) + ", read by " +
                                                           (names.empty() ? "nothing" : join(names, "; ")));
        }
        return text;
    }

    /// A rewrite often leaves a node without a trace; a node that reads it may have kept one.
    std::string origin() const {
        const Graph& graph = *site_.graph;
        const Users users(graph);
        NodeIndex index = where_.index;
        const Frame* frame = source_of(context_.model, path_);
        for (std::size_t hops = 0; frame == nullptr && hops < 4; ++hops) {
            const std::vector<ValueId>& outputs = graph.nodes[index].outputs;
            if (outputs.empty() || outputs[0] == kNone || users.of(outputs[0]).empty()) {
                break;
            }
            index = users.of(outputs[0])[0].node;
            frame = context_.model.source(graph.nodes[index].trace);
        }
        if (frame == nullptr) {
            return line("created", "the file does not say where");
        }
        const std::string near = index == where_.index ? "at " : "near ";
        const std::string code = frame->text.empty() ? "" : line("", shorten(printable(trim(frame->text)), 160));
        return line("created", near + printable(to_string(*frame)) +
                                   (frame->function.empty() ? "" : ", in " + printable(frame->function))) +
               code;
    }

    std::string feeders() const {
        constexpr std::size_t kMostLines = 60;
        const Graph& graph = *site_.graph;
        std::string text = "\n\nWhat feeds it:";
        std::vector<std::pair<ValueId, std::size_t>> stack;
        const auto push_inputs = [&](const Node& node, std::size_t depth) {
            std::for_each(node.inputs.rbegin(), node.inputs.rend(), [&](ValueId id) { stack.emplace_back(id, depth); });
        };
        push_inputs(*site_.node, 1);
        std::set<NodeIndex> shown;
        for (std::size_t lines = 0; !stack.empty() && lines < kMostLines; ++lines) {
            const auto [id, depth] = stack.back();
            stack.pop_back();
            if (id == kNone) {
                continue;
            }
            const Value& value = graph.values[id];
            const bool again = value.producer != kNone && !shown.insert(value.producer).second;
            text += "\n" + std::string(2 * depth, ' ') +
                    (value.producer != kNone ? name_of(value.producer) : value_label(graph, id)) + "  " +
                    printable(to_string(value.type)) + (again ? "  (see above)" : "");
            if (value.producer != kNone && !again) {
                push_inputs(graph.nodes[value.producer], depth + 1);
            }
        }
        return stack.empty() ? text : text + "\n  … `opscope print --node " + path_text(path_) + "` shows the rest";
    }

    /// Views and in-place results share a storage, which is listed and counted once.
    std::string live_values() const {
        std::map<const Storage*, Slots> holders;
        for (Slot slot{1}; slot.id < context_.program.slots.size(); ++slot.id) {
            if (context_.machine[slot]) {
                holders[context_.machine[slot].storage()].push_back(slot);
            }
        }
        std::vector<std::pair<const Storage*, Slots>> live(holders.begin(), holders.end());
        std::ranges::sort(live, {},
                          [](const auto& entry) { return std::pair(-entry.first->bytes, entry.second[0].id); });
        std::map<std::string, std::int64_t> totals;
        std::int64_t total = 0;
        std::string text = "\n\nLive values, largest first:";
        for (std::size_t at = 0; at < live.size(); ++at) {
            const auto& [storage, slots] = live[at];
            // An input goes by its own name even when only a view of it is left.
            const Slot first_owner{storage->owner};
            const Slot owner = first_owner && context_.program[first_owner].site == kNone ? first_owner : slots[0];
            const std::string kind = slot_kind(context_.program, owner);
            totals[kind] += storage->bytes;
            total += storage->bytes;
            if (at < 2 * kMostListed) {
                const Tensor& value = context_.machine[slots[0]];
                text += fmt::format("\n  {:>10}  {:<8}  {}, {} {}{}{}", format_bytes(storage->bytes), kind,
                                    slot_label(context_.model, context_.program, owner), dtype_name(value.dtype()),
                                    to_string(value.shape()), value.on_device() ? ", on the device" : "",
                                    slots.size() > 1 ? ", with " + plural(std::ssize(slots) - 1, "view") : "");
            }
        }
        text +=
            live.size() > 2 * kMostListed ? fmt::format("\n  and {} smaller ones", live.size() - 2 * kMostListed) : "";
        return text + fmt::format("\n  {:>10}  in all: ", format_bytes(total)) +
               join(totals, ", ", [](const auto& entry) { return format_bytes(entry.second) + " " + entry.first; });
    }

    const StepFailure& failure_;
    const FailureContext& context_;
    const Site& site_;
    NodePath path_;
    NodeRef where_;
};

}  // namespace

NodeError refusal_report(const Model& model, const Lowered& lowered) {
    std::map<std::pair<std::string, std::string>, std::vector<SiteId>> groups;
    std::set<std::string> advice;
    for (const Refusal& refusal : lowered.refusals) {
        const Node& node = *lowered.program.sites[refusal.site].node;
        groups[{node.domain.empty() ? node.op : node.domain + "." + node.op, refusal.reason}].push_back(refusal.site);
        advice.insert(converters_of(model.family).advice_for(node.domain));
    }
    std::string text = printable(model.file) + " cannot be run, because opscope has no kernel for:";
    for (const auto& [key, sites] : groups) {
        const NodePath first = lowered.program.path(sites[0]);
        const std::string source = source_text(model, first);
        const auto& [op, reason] = key;
        const std::string where = source.empty() ? "" : " at " + source;
        const std::string others = sites.size() > 1 ? fmt::format(", and {} more", sites.size() - 1) : "";
        const std::string why = reason.empty() ? "" : ": " + printable(reason);
        text +=
            fmt::format("\n  {} (node {}{}{}){}", shorten(printable(op), 100), path_text(first), where, others, why);
    }
    for (const std::string& line : advice) {
        text += line.empty() ? "" : "\n" + line;
    }
    if (model.statistical) {
        text += "\nopscope.dump(model, path, data=True) records such ops in Python, and keeps that in the .npz file";
    }
    return {text, lowered.program.path(lowered.refusals[0].site)};
}

NodeError failure_report(const StepFailure& failure, const FailureContext& context) {
    if (failure.step->site == kNone) {
        return {fmt::format("copying output {} failed: {}", failure.step->position, failure.what()), {}};
    }
    return {FailureReport(failure, context).text(), context.program.path(failure.step->site)};
}

std::string slot_label(const Model& model, const Program& program, Slot slot) {
    const SlotInfo& info = program[program[slot].copy_of ? program[slot].copy_of : slot];
    if (info.site != kNone) {
        const Site& site = program.sites[info.site];
        return op_label(model, *site.graph, *site.node, 40) + " (node " + path_text(program.path(info.site)) + ")";
    }
    if (info.leaf != nullptr && !info.leaf->name.empty()) {
        return shorten(printable(info.leaf->name), 60);
    }
    return info.constant != nullptr ? info.constant->preview(3) : "(no name)";
}

std::string slot_kind(const Program& program, Slot slot) {
    const SlotInfo& info = program[slot];
    if (info.is_constant()) {
        return "constant";
    }
    if (info.leaf == nullptr) {
        return "result";
    }
    return info.leaf->kind == ValueKind::Shared ? "shared" : "input";
}

}  // namespace opscope::exec
