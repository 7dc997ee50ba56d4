#include "formats/profile_json.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/json.h"

namespace opscope {
namespace {

constexpr int kSchema = 1;
constexpr int kDeepestNesting = 16;
constexpr std::array<std::string_view, 3> kOrigins{"measured", "recorded", "onnxruntime"};

/// Calls `visit(key, field)` for each field of a record, so that one list serves writing and reading.
template <class Record, class Visit>
void visit_fields(Record& record, const Visit& visit) {
    using Plain = std::remove_const_t<Record>;
    if constexpr (std::is_same_v<Plain, OutputRecord>) {
        visit("dtype", record.dtype);
        visit("shape", record.shape);
        visit("strides", record.strides);
        visit("bytes", record.bytes);
    } else if constexpr (std::is_same_v<Plain, NodeProfile>) {
        visit("id", record.node);
        visit("op", record.op);
        visit("calls", record.calls);
        visit("seconds", record.seconds);
        visit("spread", record.spread);
        visit("first_seconds", record.first_seconds);
        visit("bytes", record.bytes);
        visit("device", record.device);
        visit("fallback", record.fallback);
        visit("fallback_reason", record.fallback_reason);
        visit("outputs", record.outputs);
        visit("fused_op", record.fused_op);
        visit("replaced", record.replaced);
        visit("recorded", record.is_recorded);
    } else if constexpr (std::is_same_v<Plain, ExtraOp>) {
        visit("op", record.op);
        visit("inside", record.inside);
        visit("calls", record.calls);
        visit("seconds", record.seconds);
    } else if constexpr (std::is_same_v<Plain, TransferProfile>) {
        visit("id", record.node);
        visit("position", record.position);
        visit("to_device", record.to_device);
        visit("calls", record.calls);
        visit("bytes", record.bytes);
        visit("seconds", record.seconds);
    } else if constexpr (std::is_same_v<Plain, MemorySample>) {
        visit("id", record.node);
        visit("start", record.start);
        visit("seconds", record.seconds);
        visit("live_bytes", record.live_bytes);
        visit("freed", record.freed);
    } else if constexpr (std::is_same_v<Plain, LiveValue>) {
        visit("label", record.label);
        visit("kind", record.kind);
        visit("id", record.node);
        visit("bytes", record.bytes);
    } else if constexpr (std::is_same_v<Plain, ValueRange>) {
        visit("id", record.node);
        visit("output", record.output);
        visit("name", record.name);
        visit("dtype", record.dtype);
        visit("elements", record.elements);
        visit("least", record.least);
        visit("most", record.most);
        visit("nans", record.nans);
        visit("positive_infinities", record.positive_infinities);
        visit("negative_infinities", record.negative_infinities);
        visit("vanishing", record.vanishing);
    } else {
        visit("origin", record.origin);
        visit("graph", record.graph_fingerprint);
        visit("device", record.device);
        visit("device_name", record.device_name);
        visit("threads", record.threads);
        visit("calls", record.calls);
        visit("seconds_per_call", record.seconds_per_call);
        visit("spread", record.spread);
        visit("prepare_seconds", record.prepare_seconds);
        visit("compile_seconds", record.compile_seconds);
        visit("first_call_seconds", record.first_call_seconds);
        visit("timer_overhead", record.timer_overhead);
        visit("peak_bytes", record.peak_bytes);
        visit("peak_device_bytes", record.peak_device_bytes);
        visit("peak_weight_bytes", record.peak_weight_bytes);
        visit("peak_activation_bytes", record.peak_activation_bytes);
        visit("peak_node", record.peak_node);
        visit("guessed_sizes", record.guessed_sizes);
        visit("notes", record.notes);
        visit("nodes", record.nodes);
        visit("transfers", record.transfers);
        visit("extra_ops", record.extra_ops);
        visit("live_at_peak", record.live_at_peak);
        visit("order", record.memory);
        visit("results", record.results);
        visit("ranges", record.ranges);
    }
}

template <class T>
Json to_json(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        return value;
    } else if constexpr (std::is_same_v<T, NodePath>) {
        return path_text(value);
    } else if constexpr (std::is_same_v<T, DType>) {
        return dtype_name(value);
    } else if constexpr (std::is_same_v<T, ProfileOrigin>) {
        return kOrigins[static_cast<std::size_t>(value)];
    } else if constexpr (std::ranges::range<T>) {
        Json list = Json::array();
        std::ranges::for_each(value, [&](const auto& item) { list.push_back(to_json(item)); });
        return list;
    } else {
        Json object = Json::object();
        visit_fields(value, [&](const char* key, const auto& field) { object[key] = to_json(field); });
        return object;
    }
}

void require(bool holds, const std::string& key, const char* wanted) {
    if (!holds) {
        throw InputError("the profile's " + quoted(key) + " is not " + wanted);
    }
}

template <class T>
void from_json(const Json& json, const std::string& key, T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        require(json.is_boolean(), key, "true or false");
        value = json.get<bool>();
    } else if constexpr (std::is_arithmetic_v<T>) {
        require(std::is_integral_v<T> ? json.is_number_integer() : json.is_number(), key, "a number");
        const bool is_amount = (json.get<double>() >= 0 || key == "strides") && json.get<double>() < 1e18;
        require(is_amount || key == "least" || key == "most", key, "in range");
        value = json.get<T>();
    } else if constexpr (std::is_same_v<T, std::string>) {
        require(json.is_string(), key, "text");
        value = printable(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, NodePath> || std::is_enum_v<T>) {
        std::string text;
        from_json(json, key, text);
        if constexpr (std::is_same_v<T, NodePath>) {
            require(text.empty() || parse_node_path(text), key, "a node id");
            value = parse_node_path(text).value_or(NodePath());
        } else if constexpr (std::is_same_v<T, DType>) {
            value = parse_dtype(text).value_or(DType::Unknown);
        } else {
            require(std::ranges::count(kOrigins, text) == 1, key, "a known origin");
            value = static_cast<ProfileOrigin>(std::ranges::find(kOrigins, text) - kOrigins.begin());
        }
    } else if constexpr (std::ranges::range<T>) {
        require(json.is_array(), key, "a list");
        std::ranges::for_each(json, [&](const Json& item) { from_json(item, key, value.emplace_back()); });
    } else {
        require(json.is_object(), key, "an object");
        visit_fields(value, [&](const char* name, auto& field) {
            if (const auto found = json.find(name); found != json.end()) {
                from_json(*found, name, field);
            }
        });
    }
}

std::string one_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Copying a deeply nested document would overflow the stack.
void refuse_deep_nesting(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        in_string = in_string != (letter == '"');
        if (in_string) {
            at += letter == '\\' ? 1 : 0;
        } else if (letter == ']' || letter == '}') {
            --depth;
        } else if (letter == '[' || letter == '{') {
            ++depth;
        }
        if (depth > kDeepestNesting) {
            throw InputError("byte " + std::to_string(at) + ": it is nested too deeply to be a profile");
        }
    }
}

}  // namespace

Json profile_document(const Profile& profile) {
    Json document{{"schema", kSchema}};
    visit_fields(profile, [&](const char* key, const auto& field) { document[key] = to_json(field); });
    return document;
}

std::string profile_document_text(const Json& document) {
    std::vector<std::string> members;
    for (const auto& [key, value] : document.items()) {
        const bool is_long = value.is_array() && !value.empty();
        const std::string text = is_long ? "[\n    " + join(value, ",\n    ", one_line) + "\n  ]" : one_line(value);
        members.push_back("  " + one_line(key) + ": " + text);
    }
    return "{\n" + join(members, ",\n") + "\n}\n";
}

std::string profile_json(const Profile& profile) {
    return profile_document_text(profile_document(profile));
}

Profile parse_profile_json(std::string_view text) {
    refuse_deep_nesting(text);
    Json json;
    try {
        json = Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError("it is not JSON: " + shorten(printable(message.substr(message.find(']') + 2)), 200));
    }
    if (!json.is_object() || !json.contains("schema") || !json.contains("seconds_per_call")) {
        throw InputError("it is not a profile that `opscope run --profile` wrote");
    }
    if (json["schema"] != kSchema) {
        throw InputError("its schema is " + shorten(one_line(json["schema"]), 20) +
                         ", and this opscope reads schema 1");
    }
    Profile profile;
    from_json(json, "profile", profile);
    std::ranges::stable_sort(profile.nodes, {}, &NodeProfile::node);
    return profile;
}

}  // namespace opscope
