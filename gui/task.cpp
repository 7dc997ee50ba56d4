#include "gui/task.h"

#include <QElapsedTimer>

#include "gui/qt_canvas.h"

namespace opscope {

Task::~Task() {
    for (Worker& worker : workers_) {
        worker.stop = true;
    }
    workers_.clear();
}

void Task::start(const QString& first_stage, Work work) {
    if (!workers_.empty()) {
        workers_.back().stop = true;
    }
    is_running_ = true;
    const auto worker = workers_.emplace(workers_.end());
    worker->thread = std::jthread([this, worker, work = std::move(work)] {
        QMetaObject::invokeMethod(this, [this, worker, finish = attempt(work, *worker)] {
            const bool is_stale = worker->stop;
            workers_.erase(worker);
            if (!is_stale) {
                is_running_ = false;
                finish();
                emit ended();
            }
        });
    });
    emit progressed(first_stage, -1);
}

Task::Finish Task::attempt(const Work& work, Worker& worker) {
    constexpr int kMillisecondsBetweenReports = 50;
    QElapsedTimer since_report;
    const auto listener = [&](std::string_view stage, double fraction) {
        if (!since_report.isValid() || since_report.hasExpired(kMillisecondsBetweenReports)) {
            since_report.start();
            QMetaObject::invokeMethod(this, [this, &worker, text = to_qt(stage), fraction] {
                if (!worker.stop) {
                    emit progressed(text, fraction);
                }
            });
        }
    };
    try {
        return work({&worker.stop, listener});
    } catch (const std::bad_alloc&) {
        return [this] { emit failed(tr("Out of memory.")); };
    } catch (const std::exception& error) {
        return [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
    }
}

void Task::cancel() {
    if (is_running_) {
        workers_.back().stop = true;
        is_running_ = false;
        emit ended();
    }
}

}  // namespace opscope
