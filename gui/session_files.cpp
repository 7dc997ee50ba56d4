// The part of Session that reads files and runs graphs.

#include <QFile>
#include <QFileInfo>
#include <unordered_map>

#include "analysis/diff.h"
#include "formats/load_profile.h"
#include "formats/npz.h"
#include "graph/hash.h"
#include "gui/configured_check.h"
#include "gui/session.h"

namespace opscope {
namespace {

constexpr std::size_t kBoxesAtFirst = 400;

std::string native(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

Model load_any(const QString& path, LoadOptions options, const Progress& progress) {
    options.progress = progress;
    if (QFile example(path); path.startsWith(":/") && example.open(QIODevice::ReadOnly)) {
        return load_bytes(Bytes::own(example.readAll().toStdString()), native(QFileInfo(path).fileName()), options);
    }
    return load(native(path), options);
}

Overlay overlay_for(const Model& model, const std::string& target, std::shared_ptr<const Profile> profile) {
    Config config = find_config(model);
    config.target = target.empty() ? config.target : target;
    std::vector<Finding> findings = configured_check(config, model, profile.get()).findings;
    return {std::move(findings), std::move(profile)};
}

/// Names for the elements that survive an edit elsewhere in the file.
std::vector<std::uint64_t> lasting_keys(const Hierarchy& hierarchy) {
    std::vector<std::uint64_t> keys;
    std::unordered_map<std::uint64_t, std::uint64_t> seen;
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const Element& element = hierarchy.elements[id];
        Hash hash;
        hash.add(element.parent == kNone ? 0 : keys[element.parent]).add(static_cast<std::uint64_t>(element.kind));
        const Node* node = hierarchy.node_of(id);
        node != nullptr ? hash.add(node->op).add(node->name) : hash.add(element.title);
        keys.push_back(hash.add(seen[hash.value()]++).value());
    }
    return keys;
}

std::vector<ElementId> match_elements(const Hierarchy& before, const Hierarchy& after) {
    std::unordered_map<std::uint64_t, ElementId> by_key;
    for (const std::uint64_t key : lasting_keys(after)) {
        by_key.emplace(key, by_key.size());
    }
    std::vector<ElementId> renamed;
    for (const std::uint64_t key : lasting_keys(before)) {
        const auto found = by_key.find(key);
        renamed.push_back(found != by_key.end() ? found->second : kNone);
    }
    return renamed;
}

void carry_over(const View& before, const std::vector<ElementId>& renamed, View& after) {
    for (ElementId id = 0; id < renamed.size(); ++id) {
        if (renamed[id] != kNone) {
            after.is_open[renamed[id]] = before.is_open[id];
        }
    }
    if (before.color == ColorBy::DType || before.color == ColorBy::Device) {
        after.color = before.color;
    }
    for (const ElementId id : before.focus.value_or(std::vector<ElementId>())) {
        if (renamed[id] != kNone) {
            (after.focus ? *after.focus : after.focus.emplace()).push_back(renamed[id]);
        }
    }
    after.radius = before.radius;
}

}  // namespace

void Session::open(const QString& path) {
    load(path == "-" || path.startsWith(":/") ? path : QFileInfo(path).absoluteFilePath(), false);
}

void Session::reload() {
    if (diagram_ && path_ != "-") {
        load(path_, !is_comparing());
    }
}

void Session::load(const QString& path, bool keeps_view) {
    const auto work = [this, path, options = load_options_, target = target_, before = keeps_view ? diagram_ : nullptr,
                       theme = view_.theme, stubs = view_.stubs](const Progress& progress) -> Task::Finish {
        const auto model = std::make_shared<const Model>(load_any(path, options, progress));
        progress.report("Checking");
        const auto subject =
            std::make_shared<const Subject>(model, overlay_for(*model, target, model->recorded_profile));
        View view{.is_open = open_to_fit(subject->hierarchy(), kBoxesAtFirst),
                  .color = natural_color(subject->overlay()),
                  .theme = theme,
                  .stubs = stubs};
        Transition transition{before};
        if (before) {
            transition.renamed = match_elements(before->hierarchy(), subject->hierarchy());
            carry_over(before->view, transition.renamed, view);
        }
        const auto diagram = std::make_shared<const Diagram>(make_diagram(subject, std::move(view), progress));
        return [=, this] { take_loaded(path, diagram, transition); };
    };
    work_.start(tr("Reading %1").arg(QFileInfo(path).fileName()), work);
}

void Session::take_loaded(const QString& path, const std::shared_ptr<const Diagram>& diagram,
                          const Transition& transition) {
    layout_.cancel();
    const Theme& wanted = theme();
    const ElementId selected = selection_ < transition.renamed.size() ? transition.renamed[selection_] : kNone;
    path_ = path;
    forget_places();
    adopt(diagram, transition);
    select(selected);
    watch();
    set_theme(wanted);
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
                            bool recolors) {
    if (!diagram_ || is_comparing()) {
        return;
    }
    work_.start(stage,
                [this, subject = subject_, target = target_, make = std::move(make),
                 recolors](const Progress& progress) -> Task::Finish {
                    try {
                        auto marked = std::make_shared<const Subject>(
                            *subject, overlay_for(subject->model(), target, make(progress)));
                        return [this, marked, recolors] {
                            subject_ = marked;
                            view_.color = recolors && view_.color == ColorBy::Op ? ColorBy::Time : view_.color;
                            lay_out_again(selection_);
                        };
                    } catch (const NodeError& error) {
                        return [this, node = subject->hierarchy().find(error.node()),
                                report = QString::fromUtf8(error.what())] {
                            emit failed(report);
                            go_to(node);
                        };
                    }
                });
}

void Session::open_profile(const QString& path) {
    const auto read = [subject = subject_, path](const Progress&) {
        return std::make_shared<const Profile>(load_profile(native(path), subject->model()));
    };
    apply_profile(tr("Reading %1").arg(QFileInfo(path).fileName()), read, true);
}

void Session::run(RunOptions options, const QString& inputs) {
    const auto measure = [subject = subject_, options = std::move(options), inputs,
                          limits = load_options_.limits](const Progress& progress) {
        RunOptions own = options;
        own.progress = progress;
        if (!inputs.isEmpty()) {
            own.inputs = read_arrays(native(inputs), limits);
        }
        return std::make_shared<const Profile>(opscope::run(subject->model(), own).profile);
    };
    apply_profile(tr("Running"), measure, true);
}

void Session::set_target(const std::string& target) {
    target_ = target;
    apply_profile(
        tr("Checking"), [subject = subject_](const Progress&) { return subject->overlay().profile; }, false);
}

void Session::compare_with(const QString& old_path) {
    work_.start(tr("Comparing"),
                [this, old_path, path = path_, options = load_options_,
                 open = is_comparing() ? nullptr : subject_](const Progress& progress) -> Task::Finish {
                    const Model old = load_any(old_path, options, progress);
                    const Model now = open ? open->model() : load_any(path, options, progress);
                    progress.report("Comparing");
                    return [this, result = comparison(old, now, diff(old, now))] { show_comparison(result); };
                });
}

void Session::show_comparison(const Comparison& comparison) {
    work_.start(
        tr("Laying out"),
        [this, comparison, theme = view_.theme, stubs = view_.stubs](const Progress& progress) -> Task::Finish {
            const auto subject =
                std::make_shared<const Subject>(comparison.merged, Overlay{.changes = comparison.marks});
            View view{open_to_depth(subject->hierarchy(), 0), std::nullopt, 1, ColorBy::Change, theme, stubs};
            if (!comparison.marks.empty()) {
                for (const ElementId id : view.focus.emplace(changed_elements(*subject))) {
                    reveal(subject->hierarchy(), id, view.is_open);
                }
            }
            return [this, diagram = std::make_shared<const Diagram>(make_diagram(subject, std::move(view), progress))] {
                layout_.cancel();
                forget_places();
                adopt(diagram, {});
            };
        });
}

}  // namespace opscope
