// What checks, runs and comparisons found at an element, and where in the user's code it was made.
#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/file_status.h"
#include "base/input_file.h"
#include "base/text.h"
#include "reports/details_writer.h"

namespace opscope::details {
namespace {

/// The line as it stands in the user's script; empty if that cannot be read.
std::string line_in_script(const Frame& frame) {
    constexpr std::int64_t kLargestScript = 4 << 20;
    const std::optional<FileStatus> status =
        frame.file.ends_with(".py") ? regular_file_status(frame.file) : std::nullopt;
    if (!status || status->bytes > kLargestScript || frame.line < 1) {
        return "";
    }
    try {
        const Bytes script = map_file(frame.file, kNeverMap);
        const std::vector<std::string_view> lines = split(script.view, '\n');
        return frame.line <= std::ssize(lines) ? std::string(trim(lines[frame.line - 1])) : "";
    } catch (const InputError&) {
        return "";
    }
}

std::string frame_text(const Frame& frame) {
    return to_string(frame) + (frame.function.empty() ? "" : " in " + frame.function);
}

/// The marks name the first, the last and the listed ones, so the nodes of a finding are seldom searched.
std::vector<const Finding*> findings_at(const Subject& subject, ElementId id) {
    const Marks& marks = subject.marks(id);
    const auto is_here = [&](const NodePath& path) { return subject.hierarchy().find(path) == id; };
    std::vector<const Finding*> found;
    for (std::uint32_t index = marks.first_finding; index <= marks.last_finding; ++index) {
        const Finding& finding = subject.overlay().findings[index];
        bool shows = index == marks.first_finding || index == marks.last_finding;
        if (index < marks.listed_findings.size()) {
            shows = marks.listed_findings[index];
        } else if (!shows) {
            shows = is_here(finding.node) || std::ranges::any_of(finding.members, is_here);
        }
        if (shows) {
            found.push_back(&finding);
        }
    }
    return found;
}

void write_run(Writer& out, ElementId id) {
    const Marks& marks = out.subject.marks(id);
    if (marks.bytes > 0) {
        out.fact("results", format_bytes(marks.bytes));
    }
    if (const NodeProfile* profile = marks.profile) {
        out.fact("calls", format_count(profile->calls));
        out.fact("device", profile->device + (profile->fallback ? ", as a fallback: " + profile->fallback_reason : ""));
        out.fact("fused into", profile->fused_op);
        out.list(profile->outputs, [&](const OutputRecord& output) {
            out.row({faint("seen")}, {{.text = to_string(tensor_type(output.dtype, output.shape)), .is_type = true}});
        });
    }
    // A helper's result is as good as the weight that it was made from.
    const bool tells_of_weight = out.contents == Contents::Hidden && out.hierarchy.elements[id].is_fixed;
    if (marks.range != nullptr && !out.hierarchy.elements[id].is_group && !tells_of_weight) {
        out.fact("range", range_text(*marks.range));
    }
    const bool is_recorded = marks.is_timed && out.subject.overlay().profile->origin != ProfileOrigin::Measured;
    out.section(is_recorded ? "Recorded profile" : "Profile");
}

void write_source(Writer& out, ElementId id) {
    const Frame* frame = out.hierarchy.source_of(id);
    if (const std::uint32_t first = out.subject.marks(id).first_finding; frame == nullptr && first != kNone) {
        const std::optional<Frame>& blamed = out.subject.overlay().findings[first].source;
        frame = blamed ? &*blamed : nullptr;  // rewriting often leaves a fused node with no trace
    }
    if (frame == nullptr) {
        return;
    }
    out.row({faint(frame_text(*frame))});
    const bool reads_script = frame->text.empty() && out.contents == Contents::Shown;
    if (const std::string line = reads_script ? line_in_script(*frame) : frame->text; !line.empty()) {
        out.row({{plain(line).text, Tone::Code}});
    }
    out.section("Source");
}

}  // namespace

void write_time(Writer& out, ElementId id) {
    const Marks& marks = out.subject.marks(id);
    if (marks.is_timed) {
        out.fact("time",
                 fmt::format("{} a call, {:.1f}%", format_seconds(marks.seconds), out.subject.percent_of_time(id)));
    }
    if (marks.gradient_seconds > 0) {
        out.fact("of it gradient", format_seconds(marks.gradient_seconds));
    }
}

void write_verdicts(Writer& out, ElementId id) {
    if (const ChangeMark* change = out.subject.marks(id).change) {
        out.row({plain(change_text(*change))});
        out.section("Change");
    }
    out.list(findings_at(out.subject, id), [&](const Finding* finding) {
        out.row({plain(finding->message)});
        if (!finding->hint.empty()) {
            out.row({faint("Fix: " + finding->hint)});
        }
    });
    out.section("Findings");
}

void write_figures(Writer& out, ElementId id) {
    const Marks& marks = out.subject.marks(id);
    write_run(out, id);
    if (marks.error != nullptr) {
        out.fact("relative error", error_text(marks.error->error));
        out.fact("in what it reads", error_text(marks.error->inherited));
        out.section("Against the other run");
    }
    if (marks.parameters > 0) {
        out.fact("parameters", format_count(marks.parameters));
    }
    if (marks.multiply_adds > 0) {
        const std::string& guess = out.subject.costs()->guess();
        out.row({faint("multiply-adds")},
                {plain(short_count(marks.multiply_adds)), faint(guess.empty() ? "" : "if " + guess)});
    }
    out.section("Cost");
}

void write_origin(Writer& out, ElementId id) {
    write_source(out, id);
    TraceId trace = kNone;
    if (const Node* node = out.hierarchy.node_of(id)) {
        trace = node->trace;
    } else if (const Value* value = out.hierarchy.value_of(id)) {
        trace = value->trace;
    }
    if (trace != kNone) {
        out.list(out.subject.model().traces[trace], [&](const Frame& frame) {
            out.row({is_library_frame(frame) ? faint(frame_text(frame)) : plain(frame_text(frame))});
        });
        out.section("Created by");
    }
}

}  // namespace opscope::details
