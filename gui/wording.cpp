#include "gui/wording.h"

#include <QObject>
#include <QRegularExpression>
#include <array>

#include "gui/qt_canvas.h"

namespace opscope {
namespace {

struct Rewording {
    const char* pattern;
    const char* words;
};

constexpr auto kRewordings = std::to_array<Rewording>({
    {"it needs --unsafe,", "it needs “Allow unsafe repairs”,"},
    {"with --inputs", "as an .npz under “Inputs”"},
    {R"(--shape '?([^\s=]+)=([\dx,]*)'?)", R"(\1: \2)"},
    {"--check-nan: ", ""},
    {"--device '", "the device '"},
    {"; --max-memory raises (it|the limit)", "; the command line can raise that limit"},
    {"`opscope run --trace-nan` (finds where that began|gives the element and its operands)",
     "a run with “Stop at the first NaN or infinity” finds where that began"},
    {"the file of --expect", "the file of values"},
    {"give -o another (folder|name)", R"(save under another \1)"},
});

QString why_nothing_is_written(const FixReport& report) {
    if (report.proof == Proof::CannotRun) {
        return QObject::tr("the repair could not be proved. Real inputs may let the graph run.");
    }
    if (report.trial_without_pairs && report.trial_without_pairs->agreement.agrees()) {
        return QObject::tr("the outputs change. To accept that, fix again with “Allow unsafe repairs”.");
    }
    return QObject::tr("the proof failed. The Fix button of a finding repairs that one alone.");
}

QString next_step_after(const FixReport& report) {
    if (!allows_writing(report.proof)) {
        return QObject::tr("Nothing was written, since %1").arg(why_nothing_is_written(report));
    }
    if (report.written.empty() && report.proof != Proof::Unchanged) {
        return QObject::tr("Nothing was written. To keep the repaired graph, fix again with “Save as” ticked.");
    }
    return to_qt(fix_conclusion(report));
}

}  // namespace

QString in_window_words(QString message) {
    for (const auto& [pattern, words] : kRewordings) {
        message.replace(QRegularExpression(pattern), QString::fromUtf8(words));
    }
    return message;
}

QString fix_report_text(const FixReport& report) {
    return in_window_words(to_qt(fix_text(report, {.verbose = true}))) + next_step_after(report);
}

}  // namespace opscope
