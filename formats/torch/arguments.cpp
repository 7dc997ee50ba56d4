#include "formats/torch/arguments.h"

#include <array>
#include <cmath>
#include <span>

#include "base/word_list.h"
#include "dialects/torch/schema.h"
#include "formats/torch/tensor_meta.h"

namespace opscope::torch {
namespace {

constexpr int kDeepestArgument = 8;

Attribute real_of(const Document& value) {
    if (!value.is_string()) {
        return value.get<double>();
    }
    if (text_of(value) == "NaN") {
        return std::nan("");
    }
    if (!among(text_of(value), "Infinity -Infinity")) {
        throw InputError(quoted(text_of(value)) + " is no number");
    }
    return text_of(value) == "Infinity" ? HUGE_VAL : -HUGE_VAL;
}

Attribute name_of_code(const Document& value, std::span<const char* const> names) {
    const std::int64_t code = whole_number(value);
    return code >= 0 && code < std::ssize(names) ? Attribute(names[code]) : Attribute(code);
}

Attribute device_of(const Document& value) {
    const Document* index = member(value, "index");
    return text_of(value.at("type")) + (index != nullptr ? ":" + std::to_string(whole_number(*index)) : "");
}

/// The kind of the items of a list, or nothing.
std::string item_kind(const std::string& kind) {
    if (kind == "as_nested_tensors") {
        return "as_tensors";
    }
    if (kind.ends_with("_lists")) {
        return kind.substr(0, kind.rfind('_')) + "s";
    }
    return kind.ends_with('s') ? kind.substr(0, kind.size() - 1) : "";
}

class ArgumentReader {
public:
    std::vector<std::string> references;

    Attribute read_choice(const Document& item, int depth) {
        const auto [kind, value] = choice_of(item);
        return read(kind, value, depth + 1);
    }

private:
    Attribute refer_to(const Document& name) {
        references.push_back(text_of(name));
        return std::string(dialects::torch::kComputed);
    }

    Attribute read(const std::string& kind, const Document& value, int depth) {
        if (depth > kDeepestArgument) {
            throw InputError("an argument nests too deeply");
        }
        if (kind == "as_tensor" || kind == "as_custom_obj") {
            return refer_to(value.at("name"));
        }
        if (kind == "as_name") {
            return refer_to(value);
        }
        if (kind == "as_sym_int" || kind == "as_sym_float" || kind == "as_sym_bool" || kind == "as_optional_tensor") {
            return read_choice(value, depth);
        }
        Attribute::List items;
        if (kind == "as_string_to_argument") {
            for (const auto& entry : value.items()) {
                items.emplace_back(Attribute::List{entry.key(), read_choice(entry.value(), depth)});
            }
            return items;
        }
        const std::string of_items = item_kind(kind);
        if (of_items.empty()) {
            return plain(kind, value);
        }
        for (const Document& item : value) {
            items.push_back(read(of_items, item, depth + 1));
        }
        return items;
    }

    static Attribute plain(const std::string& kind, const Document& value) {
        static constexpr std::array kFormats{"unknown", "contiguous_format", "channels_last", "channels_last_3d",
                                             "preserve_format"};
        static constexpr std::array kLayouts{"unknown",    "sparse_coo", "sparse_csr", "sparse_csc",
                                             "sparse_bsr", "sparse_bsc", "mkldnn",     "strided"};
        if (kind == "as_none") {
            return {};
        }
        if (kind == "as_int") {
            return whole_number(value);
        }
        if (kind == "as_float") {
            return real_of(value);
        }
        if (kind == "as_bool") {
            return value.get<bool>();
        }
        if (kind == "as_string" || kind == "as_operator") {
            return text_of(value);
        }
        if (kind == "as_scalar_type") {
            return std::string(dtype_name(dtype_of(value)));
        }
        if (kind == "as_device") {
            return device_of(value);
        }
        if (kind == "as_memory_format") {
            return name_of_code(value, kFormats);
        }
        if (kind == "as_layout") {
            return name_of_code(value, kLayouts);
        }
        if (kind == "as_complex") {
            return Attribute::List{real_of(value.at("real")), real_of(value.at("imag"))};
        }
        throw InputError("an argument has the unknown kind " + quoted(kind));
    }
};

}  // namespace

std::vector<Argument> Argument::items() const {
    if (!literal.is_list()) {
        return {*this};
    }
    std::vector<Argument> all;
    auto next = references.begin();
    for (const Attribute& item : literal.as_list()) {
        Argument& each = all.emplace_back(Argument{item});
        if (item.is_text() && next != references.end()) {
            each.references.push_back(*next++);
        }
    }
    return all;
}

Argument read_argument(const Document& item) {
    ArgumentReader reader;
    Attribute literal = reader.read_choice(item, 0);
    return {std::move(literal), std::move(reader.references)};
}

}  // namespace opscope::torch
