#include "formats/onnx/ort_events.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "formats/json.h"
#include "graph/type.h"

namespace opscope::ort {
namespace {

constexpr std::string_view kSuffix = "_kernel_time";

/// The runtime writes one event a line. Up to release 1.30 it does not escape names.
std::string escape_names(std::string_view text) {
    constexpr std::string_view kOpen = R"("name" :")";
    std::string repaired;
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t open = line.find(kOpen);
        const std::size_t close = line.find(R"(","args" : {)");
        if (open == std::string_view::npos || close == std::string_view::npos || close < open + kOpen.size() ||
            Json::accept(line.substr(open + kOpen.size() - 1, close - open - kOpen.size() + 2))) {
            repaired.append(line).append("\n");
            continue;
        }
        const std::size_t start = open + kOpen.size();
        const std::string name = json_text(line.substr(start, close - start));
        repaired.append(line.substr(0, start - 1)).append(trim(name)).append(line.substr(close + 1)).append("\n");
    }
    return repaired;
}

std::string text_at(const Json& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end()) {
        return "";
    }
    if (found->is_string()) {
        return found->get<std::string>();
    }
    return found->is_number() ? found->dump() : "";
}

DType dtype_of(const std::string& name) {
    if (name == "float") {
        return DType::Float32;
    }
    return name == "double" ? DType::Float64 : parse_dtype(name).value_or(DType::Unknown);
}

std::vector<OutputRecord> read_types(const Json& arguments, const char* key) {
    std::vector<OutputRecord> records;
    for (const Json& output : arguments.value(key, Json::array())) {
        for (const auto& [type, shape] : output.items()) {
            OutputRecord& record = records.emplace_back(OutputRecord{dtype_of(type), shape});
            record.bytes = tensor_type(record.dtype, record.shape).bytes().value_or(0);
        }
    }
    return records;
}

/// "cuda" for CUDAExecutionProvider.
std::string device_of(const std::string& provider) {
    return provider.empty() ? "cpu" : to_lower(replace_all(provider, "ExecutionProvider", ""));
}

std::int64_t bytes_at(const Json& arguments, const char* key) {
    constexpr std::int64_t kMost = std::int64_t{1} << 60;
    return std::clamp(parse_integer(text_at(arguments, key)).value_or(0), -kMost, kMost);
}

/// One memory arena, as the events of its nodes show it.
struct Arena {
    std::int64_t resting = 0;
    std::int64_t first_peak = 0;  ///< which loading the weights may have set
    std::int64_t peak = 0;
};

/// The runtime writes an event when it ends, so those of a run come before the run's own.
class EventReader {
public:
    void add(const Json& event) {
        const std::string name = text_at(event, "name");
        const double seconds = std::max(event.value("dur", 0.0), 0.0) * 1e-6;
        const auto arguments = event.find("args");
        const Json none = Json::object();
        if (text_at(event, "cat") == "Kernel") {
            add_kernel(name, arguments != event.end() ? *arguments : none, seconds);
        } else if (name == "model_run") {
            count(events_.runs, seconds);
            end_run();
        } else if (name.ends_with(kSuffix)) {
            add_node(name, arguments != event.end() ? *arguments : none, event.value("ts", 0.0) * 1e-6, seconds);
        }
    }

    Events finish() {
        if (runs_ == 0) {
            end_run();
        }
        events_.nodes.assign(std::make_move_iterator(nodes_.begin()), std::make_move_iterator(nodes_.end()));
        events_.resting_bytes = arenas_[events_.device].resting;
        events_.peak_bytes = arenas_[events_.device].peak;
        return std::move(events_);
    }

private:
    void count(Timing& timing, double seconds) {
        RunSeries& sum = this_run_[&timing];
        sum.seconds += seconds;
        ++sum.calls;
    }

    void end_run() {
        for (const auto& [timing, sum] : this_run_) {
            (runs_ == 0 ? timing->first : timing->later).add(sum.seconds, sum.calls);
        }
        this_run_.clear();
        ++runs_;
    }

    void add_node(const std::string& name, const Json& arguments, double start, double seconds) {
        const std::string op = text_at(arguments, "op_name");
        const std::string index = text_at(arguments, "node_index");
        RuntimeNode*& node = by_key_[name + "\n" + op + "\n" + index];
        if (node == nullptr) {
            node = &nodes_.emplace_back(RuntimeNode{.name = name.substr(0, name.size() - kSuffix.size()),
                                                    .op = op,
                                                    .index = parse_integer(index).value_or(-1),
                                                    .device = device_of(text_at(arguments, "provider")),
                                                    .inputs = read_types(arguments, "input_type_shape"),
                                                    .first_start = start});
        }
        const std::int64_t bytes = std::max<std::int64_t>(bytes_at(arguments, "output_size"), 0);
        const bool is_new_in_run = !this_run_.contains(&node->on_host);
        if (is_new_in_run) {
            events_.sizes_vary |= node->on_host.later.calls > 0 && bytes != node->output_bytes;
            node->output_bytes = bytes;
            node->outputs = read_types(arguments, "output_type_shape");
        }
        count(node->on_host, seconds);
        events_.device = node->device == "cpu" ? events_.device : node->device;
        note_memory(node->device, arguments);
        latest_ = node;
    }

    void note_memory(const std::string& device, const Json& arguments) {
        const std::int64_t in_use = bytes_at(arguments, "mem_bytes_in_use");
        const std::int64_t peak = bytes_at(arguments, "mem_in_use_peak");
        const std::int64_t before = std::max<std::int64_t>(in_use - bytes_at(arguments, "mem_in_use_delta"), 0);
        Arena& arena = arenas_.try_emplace(device, Arena{before, peak}).first->second;
        const bool peak_counts = peak > arena.first_peak || !arguments.contains("mem_bytes_in_use");
        arena.peak = std::max({arena.peak, arena.resting, in_use, peak_counts ? peak : 0});
    }

    /// A kernel follows the event of the node that launched it, and has that node's op. Newer releases also give its
    /// name. The copies of the graph's inputs and outputs have neither.
    void add_kernel(const std::string& name, const Json& arguments, double seconds) {
        events_.has_kernels = true;
        const std::string parent = text_at(arguments, "parent_name");
        const bool has_node = latest_ != nullptr && text_at(arguments, "op_name") == latest_->op &&
                              (parent.empty() || parent == latest_->name + std::string(kSuffix));
        if (has_node) {
            count(latest_->kernels, seconds);
        } else if (name.starts_with("MemcpyHostToDevice")) {
            count(events_.copies_in, seconds);
        } else if (name.starts_with("MemcpyDeviceToHost")) {
            count(events_.copies_out, seconds);
        } else {
            count(events_.other_kernels, seconds);
        }
    }

    Events events_;
    std::deque<RuntimeNode> nodes_;
    std::unordered_map<std::string, RuntimeNode*> by_key_;
    std::unordered_map<Timing*, RunSeries> this_run_;
    std::map<std::string, Arena> arenas_;
    RuntimeNode* latest_ = nullptr;
    std::int64_t runs_ = 0;
};

}  // namespace

void RunSeries::add(double seconds_in_run, std::int64_t calls_in_run) {
    calls += calls_in_run;
    seconds += seconds_in_run;
    squares += seconds_in_run * seconds_in_run;
}

double RunSeries::deviation(std::int64_t runs) const {
    const auto count = static_cast<double>(runs);
    return runs < 2 ? 0 : std::sqrt(std::max(0.0, (squares - seconds * seconds / count) / (count - 1)));
}

Events read_events(std::string_view text) {
    EventReader reader;
    try {
        // A long run has millions of events, so each is dropped once it is counted.
        const auto take = [&](int depth, Json::parse_event_t what, Json& parsed) {
            if (depth > 16) {
                throw InputError("it nests too deeply for a profile");
            }
            const bool is_event = depth == 1 && what == Json::parse_event_t::object_end;
            if (is_event) {
                reader.add(parsed);
            }
            return !is_event;
        };
        std::ignore = Json::parse(escape_names(text), take);
    } catch (const Json::exception& error) {
        throw InputError("not a profile of ONNX Runtime: " + shorten(printable(error.what()), 300));
    }
    return reader.finish();
}

}  // namespace opscope::ort
