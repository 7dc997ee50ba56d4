#pragma once

#include <QObject>
#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "base/progress.h"

namespace opscope {

/// Runs one piece of work at a time off the UI thread. A new start cancels the last, whose result is dropped.
class Task : public QObject {
    Q_OBJECT

public:
    /// Runs on the UI thread when the work is done.
    using Finish = std::function<void()>;
    using Work = std::function<Finish(const Progress&)>;

    explicit Task(QObject* parent = nullptr) : QObject(parent) {}
    ~Task() override;

    void start(const QString& first_stage, Work work);
    void cancel();
    bool is_running() const { return is_running_; }

signals:
    /// `fraction` is negative when the end is not known.
    void progressed(const QString& stage, double fraction);
    /// After the result was taken, or the work failed or was cancelled.
    void ended();
    void failed(const QString& message);

private:
    struct Worker {
        std::atomic<bool> stop = false;
        std::jthread thread;
    };

    Finish attempt(const Work& work, Worker& worker);

    std::list<Worker> workers_;
    bool is_running_ = false;
};

}  // namespace opscope
