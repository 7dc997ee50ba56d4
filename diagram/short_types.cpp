#include "diagram/short_types.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestAxisName = 5;
constexpr std::size_t kLongestSize = 12;
constexpr std::size_t kMostLetters = 8;
constexpr std::size_t kMostAxes = 6;

/// Words, and single characters between them.
std::vector<std::string_view> size_tokens(std::string_view text) {
    const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        const auto length = std::max<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin(), 1);
        tokens.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return tokens;
}

DType usual_float(const Graph& graph) {
    std::map<DType, std::int64_t> counts{{DType::Unknown, 0}};
    for (const Value& value : graph.values) {
        counts[value.type.dtype] += is_float(value.type.dtype) && value.kind != ValueKind::Constant ? 1 : 0;
    }
    // Where float64 leaks into a narrower model, it is the thing to point out.
    if (counts[DType::Float32] + counts[DType::Float16] + counts[DType::BFloat16] > 0) {
        counts.erase(DType::Float64);
    }
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

/// Where the user moves a whole model to the device, what stays on the host is the thing to point out.
bool is_mostly_on_gpu(const Model& model) {
    const std::vector<Value>& values = model.top().values;
    const auto on_gpu = std::ranges::count_if(values, [](const Value& value) { return value.type.on_gpu; });
    return dialect_of(model).user_writes_copies && 2 * on_gpu > std::ssize(values);
}

}  // namespace

ShortTypes::ShortTypes(const Model& model)
    : usual_(usual_float(model.top())), is_usually_on_gpu_(is_mostly_on_gpu(model)) {
    std::vector<std::string_view> long_words;
    for (const ValueId input : model.top().inputs) {
        const Type& type = model.top().values[input].type;
        for (const Dim& dim : type.shape ? std::span(*type.shape) : std::span<const Dim>()) {
            for (const std::string_view word : size_tokens(dim.symbol)) {
                if (word.size() > kLongestAxisName) {
                    long_words.push_back(word);
                } else {
                    letters_.emplace(word, word);
                }
            }
        }
    }
    const std::size_t most = letters_.size() + kMostLetters;
    for (const std::string_view word : long_words) {
        if (letters_.size() < most && !letters_.contains(word) &&
            std::isalpha(static_cast<unsigned char>(word[0])) != 0) {
            add_letter(std::string(word));
        }
    }
}

void ShortTypes::add_letter(const std::string& word) {
    const auto is_taken = [&](const std::string& letter) {
        return std::ranges::any_of(letters_, [&](const auto& entry) { return entry.second == letter; });
    };
    std::string letter = word.substr(0, 1);
    for (int number = 2; is_taken(letter); ++number) {
        letter = word.substr(0, 1) + std::to_string(number);
    }
    letters_.emplace(word, letter);
}

std::string ShortTypes::size_text(const Dim& dim) const {
    if (dim.known()) {
        return std::to_string(dim.size);
    }
    std::string text;
    const std::vector<std::string_view> tokens = size_tokens(dim.symbol);
    for (const std::string_view token : tokens) {
        const auto letter = letters_.find(token);
        if (letter == letters_.end() && token.size() > kLongestAxisName) {
            return "?";
        }
        text += token == " " ? "" : replace_all(letter != letters_.end() ? letter->second : token, "*", "·");
    }
    if (text.empty() || text.size() > kLongestSize) {
        return "?";
    }
    return printable(text.find_first_of("+-/") == std::string::npos ? text : "(" + text + ")");
}

std::string ShortTypes::element_text(const Type& type) const {
    const bool is_named = type.dtype != DType::Unknown && (type.dtype != usual_ || !type.shape);
    std::string name(is_named ? dtype_name(type.dtype) : "");
    if (type.on_gpu == is_usually_on_gpu_) {
        return name;
    }
    return std::string(trim((type.on_gpu ? "gpu " : "host ") + name));
}

std::string ShortTypes::text(const Type& type) const {
    // One size alone would read as a number.
    if (type.kind == TypeKind::Tensor && type.shape && type.shape->size() == 1) {
        return std::string(trim(element_text(type) + " [" + size_text(type.shape->front()) + "]"));
    }
    return bare_text(type);
}

std::string ShortTypes::bare_text(const Type& type) const {
    if (type.kind != TypeKind::Tensor && type.kind != TypeKind::Scalar) {
        return shorten(printable(to_string(type)), 24);
    }
    std::vector<std::string> words{element_text(type)};
    if (type.rank() > static_cast<int>(kMostAxes)) {
        words.push_back(std::to_string(type.rank()) + " axes");
    } else if (type.rank() > 0) {
        words.push_back(join(type.shape.value(), "×", [&](const Dim& dim) { return size_text(dim); }));
    } else if (type.rank() == 0) {
        words.emplace_back("scalar");
    }
    std::erase(words, "");
    return join(words, " ");
}

std::string ShortTypes::key() const {
    std::vector<std::string> meanings;
    for (const auto& [word, letter] : letters_) {
        if (word != letter) {
            meanings.push_back(letter + " = " + shorten(printable(word), 40));
        }
    }
    std::string key =
        usual_ == DType::Unknown ? "" : "Types are " + std::string(dtype_name(usual_)) + " unless named. ";
    key += is_usually_on_gpu_ ? "Values are on the GPU unless marked host. " : "";
    return key + (meanings.empty() ? "" : "Sizes: " + join(meanings, ", ") + ". ");
}

}  // namespace opscope
