#include "formats/torch/trace_events.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/word_list.h"
#include "formats/torch/document.h"

namespace opscope::torch {
namespace {

class TraceReader {
public:
    void add(const Document& event) {
        const Document* category = member(event, "cat");
        if (category == nullptr || !event.contains("dur")) {
            return;
        }
        const std::string kind = to_lower(text_of(*category));
        const double start = seconds(event.at("ts"));
        const double end = start + std::max(seconds(event.at("dur")), 0.0);
        if (kind == "cpu_op") {
            add_op(event, start, end);
        } else if (among(kind, "cuda_runtime cuda_driver xpu_runtime")) {
            launches_[id_of(event, "correlation")] = {thread_of(event), start};
        } else if (among(kind, "kernel gpu_memcpy gpu_memset")) {
            kernels_.push_back({id_of(event, "correlation"), id_of(event, "External id"), start, end});
        }
    }

    TracedOps finish() {
        TracedOps traced{.has_kernels = !kernels_.empty()};
        std::ranges::for_each(threads_, keep_outermost);
        for (const Kernel& kernel : kernels_) {
            if (TracedOp* op = launcher_of(kernel)) {
                op->device_seconds += kernel.end - kernel.start;
                op->device_end = std::max(op->device_end, kernel.end);
            } else {
                traced.unclaimed_device_seconds += kernel.end - kernel.start;
            }
        }
        for (std::vector<TracedOp>& ops : threads_) {
            std::ranges::move(ops, std::back_inserter(traced.ops));
        }
        std::ranges::stable_sort(traced.ops, {}, &TracedOp::start);
        return traced;
    }

private:
    struct Moment {
        std::size_t thread = 0;
        double time = 0;
    };
    struct Kernel {
        std::int64_t launch = 0;
        std::int64_t op = 0;
        double start = 0;
        double end = 0;
    };

    static double seconds(const Document& microseconds) {
        constexpr double kLatest = 1e18;
        return std::clamp(microseconds.get<double>(), -kLatest, kLatest) * 1e-6;
    }

    static const Document* argument(const Document& event, const std::string& key) {
        const Document* arguments = member(event, "args");
        return arguments != nullptr ? member(*arguments, key) : nullptr;
    }

    /// -1 when there is none.
    static std::int64_t id_of(const Document& event, const std::string& key) {
        const Document* id = argument(event, key);
        return id != nullptr ? whole_number(*id) : -1;
    }

    std::size_t thread_of(const Document& event) {
        const std::string name = event.at("pid").dump() + " " + event.at("tid").dump();
        const std::size_t number = thread_numbers_.emplace(name, threads_.size()).first->second;
        threads_.resize(thread_numbers_.size());
        return number;
    }

    void add_op(const Document& event, double start, double end) {
        TracedOp op{text_of(event.at("name")), start, end};
        // Compiled regions and autograd's Functions are recorded as ops too, with the real ones inside them.
        if (!contains(op.name, "::")) {
            return;
        }
        if (op.name.starts_with("autograd::")) {
            op.name = "the backward pass";
        }
        const Document* shapes = argument(event, "Input Dims");
        if (shapes != nullptr && shapes->is_array() && !shapes->empty() &&
            std::ranges::all_of(shapes->front(), &Document::is_number_integer)) {
            std::ranges::transform(shapes->front(), std::back_inserter(op.first_shape), whole_number);
        }
        const std::size_t thread = thread_of(event);
        op_starts_[id_of(event, "External id")] = {thread, start};
        threads_[thread].push_back(std::move(op));
    }

    static void keep_outermost(std::vector<TracedOp>& ops) {
        std::ranges::stable_sort(ops, {}, [](const TracedOp& op) { return std::pair(op.start, -op.end); });
        std::vector<TracedOp> outermost;
        for (TracedOp& op : ops) {
            // By the middle, since the ends of nested events are rounded apart.
            if (outermost.empty() || (op.start + op.end) / 2 > outermost.back().end) {
                outermost.push_back(std::move(op));
            }
        }
        ops = std::move(outermost);
    }

    TracedOp* op_at(const std::unordered_map<std::int64_t, Moment>& moments, std::int64_t id) {
        const auto moment = moments.find(id);
        if (id < 0 || moment == moments.end()) {
            return nullptr;
        }
        std::vector<TracedOp>& ops = threads_[moment->second.thread];
        const auto after = std::ranges::upper_bound(ops, moment->second.time, {}, &TracedOp::start);
        return after != ops.begin() && moment->second.time <= after[-1].end ? &after[-1] : nullptr;
    }

    /// A kernel runs long after its op has returned, so it is found by the call that launched it.
    TracedOp* launcher_of(const Kernel& kernel) {
        TracedOp* op = op_at(launches_, kernel.launch);
        return op != nullptr ? op : op_at(op_starts_, kernel.op);
    }

    std::map<std::string, std::size_t> thread_numbers_;
    std::vector<std::vector<TracedOp>> threads_;
    std::unordered_map<std::int64_t, Moment> launches_;   ///< by correlation
    std::unordered_map<std::int64_t, Moment> op_starts_;  ///< by external id
    std::vector<Kernel> kernels_;
};

}  // namespace

TracedOps read_traced_ops(std::string_view text) {
    constexpr int kDeepestEvent = 16;
    TraceReader reader;
    // A long run has millions of events, so each is dropped once it is read.
    const auto take = [&](int depth, Document::parse_event_t what, Document& parsed) {
        if (depth > kDeepestEvent) {
            throw InputError("it nests too deeply");
        }
        const bool is_event = depth == 2 && what == Document::parse_event_t::object_end;
        if (is_event) {
            reader.add(parsed);
        }
        return !is_event;
    };
    within([] { return std::string("not a trace of torch.profiler"); },
           [&] { std::ignore = Document::parse(text, take); });
    return reader.finish();
}

}  // namespace opscope::torch
