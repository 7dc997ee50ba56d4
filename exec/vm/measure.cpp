#include "exec/vm/measure.h"

#include <cmath>

#include "exec/vm/interruptions.h"
#include "exec/vm/typical.h"

namespace opscope::exec {
namespace {

constexpr double kRoundSeconds = 5e-4;
constexpr double kLeastSeconds = 0.02;
constexpr std::int64_t kLeastCalls = 5;
constexpr std::size_t kLeastRounds = 10;
/// The relative error of the time for a call at which it counts as steady.
constexpr double kSteady = 0.01;

class Measurement {
public:
    Measurement(Session& session, Timer& timer, ProfileBuilder& builder, const RunOptions& options)
        : session_(session), timer_(timer), builder_(builder), options_(options) {}

    void run(Profile& profile) {
        for (bool restarted = false; !is_done();) {
            try {
                run_round();
                restarted = false;
            } catch (const NodeError&) {
                // Updates can walk off the end of the data, as a batch counter does. That is no fault of the graph.
                if (options_.check_nan || options_.calls > 0 || (restarted && batch_ == 1 && !alternates_)) {
                    throw;
                }
                alternates_ = alternates_ && !(restarted && batch_ == 1);
                batch_ = 1;
                largest_batch_ = 1;
                restarted = true;
                timer_.end_call();
                session_.restart();
            }
        }
        if (largest_batch_ == 1) {
            profile.notes.emplace_back(
                "a call failed after repeated updates, so the shared variables were reset while measuring");
        }
        profile.seconds_per_call = typical_mean(rounds_);
        builder_.fit_to_call(profile.seconds_per_call);
        profile.seconds_per_call += builder_.take_recorded_times();
        profile.spread = robust_deviation(rounds_);
    }

private:
    bool is_done() const {
        if (options_.calls > 0 || builder_.calls() == 0) {
            return builder_.calls() >= std::max<std::int64_t>(options_.calls, 1);
        }
        const double elapsed = now() - start_;
        const double rounds = std::sqrt(static_cast<double>(rounds_.size()));
        const bool may_stop = elapsed >= kLeastSeconds && rounds_.size() % kLeastRounds == 0;
        const double allowed = builder_.calls() < kLeastCalls ? 10 * options_.seconds : options_.seconds;
        return elapsed >= allowed || (may_stop && robust_deviation(rounds_) < kSteady * usual_ * rounds);
    }

    /// Gives the seconds that the call took.
    double timed_call() {
        timer_.start_call();
        const double started_running = interruptions_.running_time();
        const double start = now();
        session_.call({&timer_});
        const double elapsed = now() - start;
        const double seconds = std::min(elapsed, interruptions_.running_time() - started_running);
        samples_ = timer_.end_call();
        interruptions_.correct(samples_, elapsed - seconds);
        builder_.add_call(samples_);
        std::int64_t readings = 0;
        std::ranges::for_each(samples_, [&](const Timer::Sample& sample) { readings += 2 * sample.calls; });
        const double overhead = static_cast<double>(readings) * timer_.overhead();
        if (rounds_.empty() && largest_batch_ > 1) {
            alternates_ =
                options_.calls == 0 && (overhead > seconds / 100 || (session_.device() != nullptr && seconds < 1));
        }
        return std::max(seconds - overhead, seconds / 2);
    }

    void run_round() {
        options_.progress.report("measuring", options_.calls > 0 ? static_cast<double>(builder_.calls()) /
                                                                       static_cast<double>(options_.calls)
                                                                 : std::min((now() - start_) / options_.seconds, 1.0));
        const std::int64_t batch = options_.calls > 0 ? std::min(batch_, options_.calls - builder_.calls()) : batch_;
        double seconds = 0;
        for (std::int64_t call = 0; call < batch; ++call) {
            seconds += timed_call();
        }
        builder_.end_round(seconds / static_cast<double>(batch));
        if (alternates_) {
            const double start = interruptions_.running_time();
            for (std::int64_t call = 0; call < batch; ++call) {
                session_.call();
            }
            seconds = interruptions_.running_time() - start;
        }
        rounds_.push_back(seconds / static_cast<double>(batch));
        usual_ = rounds_.size() < kLeastRounds || rounds_.size() % kLeastRounds == 0 ? median(rounds_) : usual_;
        batch_ =
            static_cast<std::int64_t>(std::clamp(kRoundSeconds / usual_, 1.0, static_cast<double>(largest_batch_)));
    }

    Session& session_;
    Timer& timer_;
    ProfileBuilder& builder_;
    const RunOptions& options_;
    Interruptions interruptions_{session_.device() != nullptr};
    std::vector<Timer::Sample> samples_;
    double start_ = now();
    std::vector<double> rounds_;  ///< the seconds for a call in each
    double usual_ = 0;
    std::int64_t batch_ = 1;
    std::int64_t largest_batch_ = 1000;
    bool alternates_ = false;
};

}  // namespace

void measure(Session& session, Timer& timer, ProfileBuilder& builder, const RunOptions& options, Profile& profile) {
    Measurement(session, timer, builder, options).run(profile);
}

}  // namespace opscope::exec
