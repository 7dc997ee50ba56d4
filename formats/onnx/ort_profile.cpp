#include "formats/onnx/ort_profile.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "analysis/targets/ort_placement.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/json.h"

namespace opscope {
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

std::vector<OutputRecord> read_outputs(const Json& arguments) {
    std::vector<OutputRecord> records;
    for (const Json& output : arguments.value("output_type_shape", Json::array())) {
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

/// Finds the node that an event's name stands for.
class Names {
public:
    explicit Names(const Flow& flow) : flow_(flow), runtime_index_(flow.sites().size()) {
        std::map<std::uint32_t, std::int64_t> counts;
        for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
            const Node& node = flow.node(site);
            if (node.op == "Constant") {
                continue;  // these become initializers, and take no index
            }
            runtime_index_[site] = counts[flow.sites()[site].scope]++;
            const std::string name =
                node.name.empty() ? fmt::format("{}_{}", node.op, runtime_index_[site]) : node.name;
            sites_[name].push_back(site);
            if (const Body* body = flow.scope(site).body(); body != nullptr && body->kind == BodyKind::Call) {
                sites_["_inlfunc_" + flow.node(flow.sites()[site].parent).op + "_" +
                       (node.name.empty() ? node.op : node.name)]
                    .push_back(site);
            }
            if (!node.outputs.empty() && node.outputs[0] != kNone) {
                by_result_.emplace(flow.scope(site).value(node.outputs[0]).name, site);
            }
        }
    }

    /// Names repeat between subgraphs; the op and the index then choose.
    Flow::SiteId exact(const std::string& name, const std::string& op, std::int64_t index) const {
        const auto found = sites_.find(name);
        if (found == sites_.end()) {
            return kNone;
        }
        return *std::ranges::max_element(found->second, {}, [&](Flow::SiteId site) {
            return std::pair(flow_.node(site).op == op, runtime_index_[site] == index);
        });
    }

    /// Optimizers name a fused node after one that it replaces, or after its result, plus a suffix.
    Flow::SiteId by_prefix(std::string name) const {
        for (std::size_t cut = name.size(); cut != std::string::npos && cut > 0; cut = name.find_last_of("/_")) {
            name.resize(cut);
            if (sites_.contains(name)) {
                return sites_.at(name)[0];
            }
            if (by_result_.contains(name)) {
                return by_result_.at(name);
            }
        }
        return kNone;
    }

private:
    const Flow& flow_;
    std::vector<std::int64_t> runtime_index_;
    std::unordered_map<std::string, std::vector<Flow::SiteId>> sites_;
    std::unordered_map<std::string, Flow::SiteId> by_result_;
};

struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void add(double value) {
        count += 1;
        sum += value;
        squares += value * value;
    }
    double deviation() const {
        return count < 2 ? 0 : std::sqrt(std::max(0.0, (squares - sum * sum / count) / (count - 1)));
    }
};

class Reader {
public:
    explicit Reader(const Model& model) : model_(model), flow_(model), names_(flow_) {}

    void add(const Json& event) {
        std::string name = text_at(event, "name");
        const double seconds = event.value("dur", 0.0) * 1e-6;
        if (name == "model_run") {
            runs_.add(seconds);
        }
        if (!name.ends_with(kSuffix)) {
            return;
        }
        ++events_;
        name.resize(name.size() - kSuffix.size());
        const Json arguments = event.value("args", Json::object());
        const std::string op = text_at(arguments, "op_name");
        const std::string device = device_of(text_at(arguments, "provider"));
        profile_.device = device == "cpu" ? profile_.device : device;
        profile_.peak_bytes =
            std::max(profile_.peak_bytes, parse_integer(text_at(arguments, "mem_in_use_peak")).value_or(0));

        Flow::SiteId site = names_.exact(name, op, parse_integer(text_at(arguments, "node_index")).value_or(-1));
        if (site == kNone) {
            site = names_.by_prefix(name);
            fused_ += site != kNone ? 1 : 0;
        }
        if (site == kNone) {
            unmatched_.add(seconds);
            ++unmatched_ops_[op];
            return;
        }
        auto& [entry, times] = entries_[site];
        times.add(seconds);
        entry.device = device;
        entry.bytes = parse_integer(text_at(arguments, "output_size")).value_or(0);
        entry.outputs = read_outputs(arguments);
    }

    Profile finish() {
        if (entries_.empty()) {
            throw InputError(events_ == 0 ? "it holds no node events of ONNX Runtime"
                                          : "none of its " + plural(events_, "node event") + " matches a node of " +
                                                printable(model_.file) + "; is it a profile of another model?");
        }
        profile_.graph_fingerprint = fingerprint(model_);
        profile_.calls = std::max(static_cast<std::int64_t>(runs_.count), std::int64_t{1});
        profile_.seconds_per_call = runs_.sum / static_cast<double>(profile_.calls);
        profile_.spread = runs_.deviation();
        add_nodes();
        const auto count = [](const auto& op) { return fmt::format("{} {}", op.second, printable(op.first)); };
        profile_.notes.push_back(
            fmt::format("{} of {} matched no node{}", format_count(static_cast<std::int64_t>(unmatched_.count)),
                        plural(events_, "node event"),
                        unmatched_ops_.empty() ? ""
                                               : fmt::format(" ({} in all: {})", format_seconds(unmatched_.sum),
                                                             shorten(join(unmatched_ops_, ", ", count), 200))));
        if (fused_ > 0) {
            profile_.notes.push_back(
                plural(fused_, "event") +
                " of nodes that the runtime fused or renamed went to the node that each is named after");
        }
        return std::move(profile_);
    }

private:
    void add_nodes() {
        // A function is inlined, so it has no events of its own; its time is that of its nodes.
        for (auto at = entries_.rbegin(); at != entries_.rend(); ++at) {
            const Flow::SiteId parent = flow_.sites()[at->first].parent;
            if (parent != kNone && flow_.scope(at->first).body()->kind == BodyKind::Call) {
                entries_[parent].second.sum += at->second.second.sum;
                entries_[parent].first.device = profile_.device;
            }
        }
        const std::vector<bool> on_purpose = onnx::kept_on_host(flow_, onnx::KernelTable());
        for (auto& [site, found] : entries_) {
            auto& [entry, times] = found;
            entry.node = flow_.path(site);
            entry.op = flow_.node(site).op;
            entry.calls = static_cast<std::int64_t>(times.count);
            entry.seconds = times.sum;
            entry.spread = times.deviation() * std::sqrt(times.count / static_cast<double>(profile_.calls));
            entry.fallback = entry.device == "cpu" && profile_.device != "cpu" && !on_purpose[site];
            entry.fallback_reason = entry.fallback ? "the " + profile_.device + " provider did not take it" : "";
            profile_.nodes.push_back(std::move(entry));
        }
    }

    const Model& model_;
    Flow flow_;
    Names names_;
    Profile profile_{.origin = ProfileOrigin::OnnxRuntime};
    std::map<Flow::SiteId, std::pair<NodeProfile, Moments>> entries_;
    Moments runs_;
    Moments unmatched_;
    std::map<std::string, std::int64_t> unmatched_ops_;
    std::int64_t events_ = 0;
    std::int64_t fused_ = 0;
};

}  // namespace

Profile read_ort_profile(std::string_view text, const Model& model) {
    if (model.family != Family::Onnx) {
        throw InputError("it is a list of trace events, as ONNX Runtime writes, but " + printable(model.file) +
                         " is no ONNX model");
    }
    Reader reader(model);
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

}  // namespace opscope
