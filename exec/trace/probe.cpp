#include "exec/trace/probe.h"

#include <cmath>
#include <cstring>

namespace opscope::exec {
namespace {

class Probe {
public:
    Probe(Replay& replay, const Event& event, const Element& result)
        : replay_(replay),
          event_(event),
          step_(*event.step),
          result_(result),
          is_truth_(event.outputs[result.link.value].dtype() == DType::Bool),
          symptom_(event.outputs[result.link.value].real(result.position)) {
        for (std::size_t input = 0; input < step_.inputs.size(); ++input) {
            find_suspects(input);
        }
    }
    Probe(const Probe&) = delete;
    Probe& operator=(const Probe&) = delete;
    ~Probe() { replay_.forget(step_); }

    std::optional<Culprit> run() {
        if (count_ == 0) {
            return std::nullopt;
        }
        try {
            return search();
        } catch (const Failure&) {
            return first_as_guess();
        }
    }

private:
    struct Suspects {
        std::size_t input = 0;
        std::int64_t first = 0;  ///< the number of its first, among those of all inputs
        Integers positions;
    };

    void find_suspects(std::size_t input) {
        const Tensor& tensor = event_.inputs[input];
        const bool is_repeated = std::ranges::any_of(
            all_, [&](const Suspects& other) { return step_.inputs[other.input] == step_.inputs[input]; });
        if (!tensor || is_repeated || step_.kernel.use(input) == Use::Shape ||
            !(is_truth_ ? tensor.dtype() == DType::Bool : is_float(tensor.dtype()))) {
            return;
        }
        const Tensor flat = flattened(tensor);
        Suspects suspects{input, count_};
        for (std::int64_t at = 0, size = flat.size(); at < size; ++at) {
            if (const double number = flat.real(at); is_truth_ ? number == symptom_ : !std::isfinite(number)) {
                suspects.positions.push_back(at);
            }
        }
        if (!suspects.positions.empty()) {
            count_ += std::ssize(suspects.positions);
            all_.push_back(std::move(suspects));
        }
    }

    void set_inputs() {
        for (std::size_t at = 0; at < step_.inputs.size(); ++at) {
            replay_[step_.inputs[at]] = event_.inputs[at];
        }
        for (const Suspects& suspects : all_) {
            const Tensor& original = event_.inputs[suspects.input];
            Tensor& copy = replay_[step_.inputs[suspects.input]];
            copy = Tensor(replay_.host().memory(), original.dtype(), original.shape());
            replay_.host().copy(copy, original);
        }
        present_ = count_;
    }

    /// Leaves the first `count` suspects in their places, and no others.
    void keep_only(std::int64_t count) {
        const double harmless_number = is_truth_ ? 1 - symptom_ : 1;
        for (const Suspects& suspects : all_) {
            const Tensor original = flattened(event_.inputs[suspects.input]);
            const Array harmless = Array::of_reals(original.dtype(), {}, {&harmless_number, 1});
            std::byte* copy = replay_[step_.inputs[suspects.input]].data();
            const std::int64_t item = original.item_size();
            const std::int64_t end =
                std::min(std::max(count, present_) - suspects.first, std::ssize(suspects.positions));
            for (auto at = std::max<std::int64_t>(std::min(count, present_) - suspects.first, 0); at < end; ++at) {
                const std::int64_t position = suspects.positions[at];
                const void* source = harmless.bytes().view.data();
                if (count > present_) {
                    source = original.data() + offset_at(original.shape(), original.strides(), position) * item;
                }
                std::memcpy(copy + position * item, source, static_cast<std::size_t>(item));
            }
        }
        present_ = count;
    }

    bool shows_symptom(std::int64_t count) {
        keep_only(count);
        replay_.run(step_);
        const double number = replay_[step_.outputs[result_.link.value]].real(result_.position);
        return number == symptom_ || (std::isnan(number) && std::isnan(symptom_));
    }

    std::optional<Culprit> search() {
        set_inputs();
        if (shows_symptom(0)) {
            // A kernel with no device form, such as a decomposition, may need more of its input than finite numbers.
            return step_.kernel.affinity == Affinity::Host ? std::optional(first_as_guess()) : std::nullopt;
        }
        // The culprit is often among the first, so the search starts there.
        std::int64_t too_few = 0;
        std::int64_t enough = 1;
        while (!shows_symptom(enough)) {
            if (enough == count_) {
                return first_as_guess();
            }
            too_few = enough;
            enough = std::min(enough * 16, count_);
        }
        while (enough - too_few > 1) {
            const std::int64_t middle = too_few + (enough - too_few) / 2;
            (shows_symptom(middle) ? enough : too_few) = middle;
        }
        const Suspects& suspects = *std::prev(std::ranges::upper_bound(all_, too_few, {}, &Suspects::first));
        return Culprit{suspects.input, suspects.positions[too_few - suspects.first]};
    }

    Culprit first_as_guess() const { return {all_[0].input, all_[0].positions[0], true}; }

    Replay& replay_;
    const Event& event_;
    const Step& step_;
    const Element& result_;
    bool is_truth_;
    double symptom_;
    std::vector<Suspects> all_;
    std::int64_t count_ = 0;
    std::int64_t present_ = 0;
};

}  // namespace

std::optional<Culprit> find_culprit(Replay& replay, const Event& event, const Element& result) {
    return Probe(replay, event, result).run();
}

}  // namespace opscope::exec
