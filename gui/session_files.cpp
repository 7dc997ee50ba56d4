// The part of Session that reads files and runs graphs.

#include <QFile>
#include <QFileInfo>

#include "app/comparing.h"
#include "app/fixing.h"
#include "app/profiling.h"
#include "app/review.h"
#include "base/input_file.h"
#include "diagram/carry_over.h"
#include "diagram/hot_spot.h"
#include "gui/session.h"
#include "gui/wording.h"

namespace opscope {
namespace {

std::string native(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

Model load_any(const QString& path, LoadOptions options, const Progress& progress) {
    options.progress = progress;
    if (QFile example(path); path.startsWith(":/") && example.open(QIODevice::ReadOnly)) {
        return load_bytes(Bytes::own(example.readAll().toStdString()), native(QFileInfo(path).fileName()), options);
    }
    options.copy_files = true;
    return load(native(path), options);
}

std::vector<std::string> input_sources(const QString& inputs) {
    return inputs.isEmpty() ? std::vector<std::string>() : std::vector{native(inputs)};
}

ComparedRuns compare_with_side(const std::shared_ptr<const Model>& model, const OtherSide& other,
                               const CompareOptions& options, const LoadOptions& loading) {
    if (other.precision != DType::Unknown) {
        return compare_with_precision(model, other.precision, options);
    }
    if (!other.values.isEmpty()) {
        return compare_with_values(model, native(other.values), options, loading.limits);
    }
    const auto second = std::make_shared<const Model>(load_any(other.graph, loading, options.run.progress));
    return compare_with_graph(model, second, options);
}

Checker checker_for(const Model& model, const std::string& target) {
    return Checker(config_for(model, {.target = target}));
}

/// The subject keeps its model alive.
Review review_against(Model old_model, const std::shared_ptr<const Subject>& open, const std::string& target) {
    const auto before = std::make_shared<const Model>(std::move(old_model));
    const std::shared_ptr<const Model> after(open, &open->model());
    return review_change({before, before->recorded_profile}, {after, after->recorded_profile},
                         checker_for(*after, target));
}

}  // namespace

void Session::open(const QString& path) {
    load(path == "-" || path.startsWith(":/") ? path : QFileInfo(path).absoluteFilePath(), false);
}

void Session::reload() {
    if (diagram_ && path_ != "-") {
        load(path_, true);
    }
}

void Session::load(const QString& path, bool keeps_view) {
    const std::shared_ptr<const Diagram> alone = uncompared_ ? uncompared_ : diagram_;
    const bool has_own_box = alone == diagram_ && selection_ != kNone && diagram_->box_of[selection_] != kNone &&
                             diagram_->boxes[diagram_->box_of[selection_]].element == selection_;
    const ElementId selected = has_own_box ? selection_ : kNone;
    const auto work = [this, path, selected, options = load_options_, target = target_,
                       before = keeps_view ? alone : nullptr, theme = view_.theme, stubs = view_.stubs,
                       room = room_](const Progress& progress) -> Task::Finish {
        const auto model = std::make_shared<const Model>(load_any(path, options, progress));
        progress.report("Checking");
        const auto subject = std::make_shared<const Subject>(
            model, checker_for(*model, target).overlay(*model, model->recorded_profile));
        const View view{.color = natural_color(subject->overlay()), .theme = theme, .stubs = stubs};
        Diagram page = overview_in(room, subject, view, progress);
        Transition transition{before};
        if (before) {
            transition.renamed = match_elements(before->hierarchy(), subject->hierarchy());
            carry_over(before->view, transition.renamed, page.view);
            // The edit may have put new groups around it.
            if (selected != kNone && transition.renamed[selected] != kNone) {
                reveal(subject->hierarchy(), transition.renamed[selected], page.view);
            }
            page = make_diagram(subject, page.view, progress);
        }
        const auto diagram = std::make_shared<const Diagram>(std::move(page));
        return [=, this, hottest = subject->overlay().profile ? hot_spot(subject) : kNone] {
            take_loaded(path, diagram, transition);
            hot_spot_ = is_comparing() ? kNone : hottest;
        };
    };
    work_.start(tr("Reading %1").arg(QFileInfo(path).fileName()), work);
}

void Session::take_loaded(const QString& path, const std::shared_ptr<const Diagram>& diagram,
                          const Transition& transition) {
    if (transition.before && is_comparing()) {
        uncompared_ = diagram;
        compare_with(older_path_);
        return;
    }
    const ElementId selected = selection_ < transition.renamed.size() ? transition.renamed[selection_] : kNone;
    path_ = path;
    uncompared_ = nullptr;
    start_over(diagram, transition);
    select(selected);
    watch();
    emit opened(path);
}

/// An editor that saves by renaming ends the watch on the file, so the folder is watched until it is back.
void Session::watch() {
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.empty()) {
        watcher_.removePaths(watched);
    }
    if (const QFileInfo file(path_); file.isAbsolute() && !path_.startsWith(":/")) {
        watcher_.addPath(file.exists() ? path_ : file.absolutePath());
    }
}

void Session::apply_profile(const QString& stage, std::function<std::shared_ptr<const Profile>(const Progress&)> make,
                            bool is_new) {
    if (!diagram_ || is_comparing()) {
        emit failed(tr("A profile needs an open graph that is not being compared."));
        return;
    }
    const auto work = [this, subject = subject_, target = target_, make = std::move(make),
                       is_new](const Progress& progress) -> Task::Finish {
        try {
            const Model& model = subject->model();
            const Checker checker = checker_for(model, target);
            const auto marked = std::make_shared<const Subject>(*subject, checker.overlay(model, make(progress)));
            return [this, marked, hottest = hot_spot(marked), is_new] { take_marked(marked, hottest, is_new); };
        } catch (const NodeError& error) {
            return [this, node = subject->hierarchy().find(error.node()), report = QString::fromUtf8(error.what())] {
                emit failed(report);
                go_to(node);
            };
        }
    };
    work_.start(stage, work);
}

void Session::take_marked(const std::shared_ptr<const Subject>& marked, ElementId hottest, bool is_new) {
    subject_ = marked;
    hot_spot_ = hottest;
    if ((is_new && view_.color == ColorBy::Op) || view_.color == ColorBy::Error) {
        view_.color = natural_color(marked->overlay());
    }
    lay_out_again(selection_);
    if (is_new) {
        go_to_hot_spot();
    }
}

void Session::open_profile(const QString& path) {
    const auto read = [subject = subject_, path](const Progress&) {
        return stored_profile(subject->model(), native(path));
    };
    apply_profile(tr("Reading %1").arg(QFileInfo(path).fileName()), read, true);
}

void Session::run(RunOptions options, const QString& inputs) {
    const auto measure = [subject = subject_, options = std::move(options), sources = input_sources(inputs),
                          limits = load_options_.limits](const Progress& progress) {
        RunOptions own = options;
        own.progress = progress;
        own.ranges = true;
        return std::make_shared<const Profile>(measure_profile(subject->model(), own, sources, limits).profile);
    };
    apply_profile(tr("Running"), measure, true);
}

void Session::compare_numbers(const OtherSide& other, RunOptions options, const QString& inputs) {
    const auto work = [this, other, options = std::move(options), inputs, loading = load_options_, target = target_,
                       open = open_subject(), theme = view_.theme, stubs = view_.stubs,
                       room = room_](const Progress& progress) -> Task::Finish {
        const std::shared_ptr<const Model> model(open, &open->model());
        CompareOptions own{options};
        own.run.progress = progress;
        add_inputs(own.run, input_sources(inputs), *model, loading.limits);
        Overlay overlay = error_overlay(compare_with_side(model, other, own, loading));
        overlay.profile = open->overlay().profile;
        std::ranges::move(checker_for(*model, target).overlay(*model, overlay.profile).findings,
                          std::back_inserter(overlay.findings));
        const auto subject = std::make_shared<const Subject>(*open, std::move(overlay));
        const View view{.color = ColorBy::Error, .theme = theme, .stubs = stubs};
        return [this, diagram = std::make_shared<const Diagram>(overview_in(room, subject, view, progress))] {
            uncompared_ = nullptr;
            start_over(diagram);
            if (has_divergence()) {
                go_to(diagram->hierarchy().find(diagram->subject->overlay().findings.front().node));
            }
        };
    };
    work_.start(tr("Comparing numbers"), work);
}

void Session::fix(const FixRequest& request, RunOptions options, const QString& inputs) {
    const auto work = [this, request, options = std::move(options), inputs, loading = load_options_, target = target_,
                       path = path_, open = open_subject()](const Progress& progress) -> Task::Finish {
        // ONNX is repaired by editing its bytes, so those and the model must come from one reading.
        std::shared_ptr<const Model> model(open, &open->model());
        Bytes original;
        LoadOptions copying = loading;
        copying.copy_files = true;
        if (model->format == "onnx" && QFileInfo(path).isAbsolute() && !path.startsWith(":/")) {
            UnpackBudget budget(copying.limits);
            original = gunzip(map_file(native(path), kNeverMap), budget);
            model = std::make_shared<const Model>(load_bytes(original, native(path), copying));
        }
        FixOptions own{
            .choice = {request.is_unsafe}, .proof = {options}, .output = native(request.output), .load = loading};
        if (!request.cause.empty()) {
            own.choice.only = {request.cause};
        }
        own.proof.run.progress = progress;
        add_inputs(own.proof.run, input_sources(inputs), *model, loading.limits);
        const FixReport report = opscope::fix(model, original, checker_for(*model, target), own);
        const FixOutcome outcome{fix_report_text(report), report.written.empty() ? QString() : request.output};
        return [this, outcome] { emit fixed(outcome); };
    };
    work_.start(tr("Repairing"), work);
}

void Session::set_target(const std::string& target) {
    target_ = target;
    is_target_new_ = work_.is_running();
    if (!is_target_new_) {
        check_again();
    }
}

void Session::check_again() {
    if (is_comparing()) {
        compare_with(older_path_);
    } else if (diagram_) {
        const auto same_profile = [subject = subject_](const Progress&) { return subject->overlay().profile; };
        apply_profile(tr("Checking"), same_profile, false);
    }
}

void Session::compare_with(const QString& old_path) {
    const bool is_same_pair = is_comparing() && old_path == older_path_;
    const auto work = [this, old_path, options = load_options_, target = target_, open = open_subject(),
                       before = is_same_pair ? diagram_ : nullptr, theme = view_.theme, stubs = view_.stubs,
                       room = room_](const Progress& progress) -> Task::Finish {
        Model old_model = load_any(old_path, options, progress);
        progress.report("Comparing");
        const auto subject = review_subject(review_against(std::move(old_model), open, target));
        const View view{.color = ColorBy::Change, .theme = theme, .stubs = stubs};
        const auto diagram = std::make_shared<const Diagram>(overview_in(room, subject, view, progress));
        // The folds start anew, or they could hide a new change.
        const auto renamed =
            before ? match_elements(before->hierarchy(), subject->hierarchy()) : std::vector<ElementId>();
        return [this, old_path, diagram, renamed] {
            older_path_ = old_path;
            if (!uncompared_) {
                uncompared_ = diagram_;
            }
            const ElementId selected = selection_ < renamed.size() ? renamed[selection_] : kNone;
            start_over(diagram);
            go_to(selected);
        };
    };
    work_.start(tr("Comparing"), work);
}

void Session::end_comparison() {
    if (uncompared_) {
        work_.cancel();
        start_over(std::exchange(uncompared_, nullptr));
        check_again();  // the target may have changed meanwhile
    }
}

}  // namespace opscope
