#include "exec/inputs/roles.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace opscope::exec {
namespace {

/// "inputLengths" and "input_lengths:0" both hold the word "lengths".
std::vector<std::string> words_in_name(std::string_view name) {
    std::vector<std::string> words(1);
    bool after_lower_case = false;
    for (const unsigned char letter : name) {
        if (std::isalpha(letter) == 0 || (after_lower_case && std::isupper(letter) != 0)) {
            words.emplace_back();
        }
        if (std::isalpha(letter) != 0) {
            words.back() += static_cast<char>(std::tolower(letter));
        }
        after_lower_case = std::islower(letter) != 0;
    }
    return words;
}

/// `wanted` has spaces between its words.
bool is_named_with(const GraphInput& input, std::string_view wanted) {
    const std::vector<std::string> words = words_in_name(input.name);
    return std::ranges::any_of(split(wanted, ' '),
                               [&](std::string_view word) { return std::ranges::count(words, word) > 0; });
}

/// The axis that a sequence runs along: one that the file leaves open, other than that of the batch.
std::size_t time_axis(const Type& type, const std::vector<std::int64_t>& shape, std::int64_t batch) {
    const bool is_time_first = shape[0] != batch && shape[1] == batch;
    if (is_time_first) {
        return 0;
    }
    for (std::size_t axis = 1; type.shape && axis < type.shape->size(); ++axis) {
        if (!(*type.shape)[axis].known()) {
            return axis;
        }
    }
    const auto longest = std::max_element(shape.begin() + 1, shape.end());
    return shape.size() == 3 && shape[1] == 1 ? static_cast<std::size_t>(longest - shape.begin()) : 1;
}

/// The length of the sequences that an input of lengths belongs to: those whose name starts most like its own.
std::optional<std::int64_t> whole_length(const std::vector<GraphInput>& inputs, std::size_t lengths,
                                         const OpenSizes& sizes) {
    const std::int64_t batch = element_count(sizes.input_shape(lengths).value());
    std::optional<std::int64_t> length;
    std::ptrdiff_t longest_match = -1;
    for (std::size_t other = 0; other < inputs.size(); ++other) {
        const GraphInput& candidate = inputs[other];
        const auto shape = sizes.input_shape(other);
        if (other == lengths || candidate.value->kind != ValueKind::Input || !shape || shape->size() < 2) {
            continue;
        }
        const std::ptrdiff_t match =
            std::ranges::mismatch(candidate.name, inputs[lengths].name).in1 - candidate.name.begin();
        if (match > longest_match) {
            longest_match = match;
            length = (*shape)[time_axis(candidate.value->type, *shape, batch)];
        }
    }
    return length;
}

}  // namespace

std::optional<std::int64_t> usual_value(const std::vector<GraphInput>& inputs, std::size_t input,
                                        const OpenSizes& sizes) {
    constexpr std::int64_t kMostSettings = 4;
    constexpr std::int64_t kUsualSampleRate = 16000;
    const GraphInput& wanted = inputs[input];
    const auto shape = sizes.input_shape(input);
    if (wanted.value->kind != ValueKind::Input || !shape || shape->size() > 1) {
        return std::nullopt;
    }
    const std::int64_t count = shape->empty() ? 1 : shape->front();
    const DType dtype = wanted.value->type.dtype;
    if (is_float(dtype)) {
        const bool is_factor = count <= kMostSettings && is_named_with(wanted, "scale scales speed pace tempo");
        return is_factor ? std::optional<std::int64_t>(1) : std::nullopt;
    }
    if (dtype_bits(dtype) < 16 || count < 0 || sizes.index_count(input)) {
        return std::nullopt;
    }
    const bool is_rate = is_named_with(wanted, "rate") && is_named_with(wanted, "sample sampling");
    if (count == 1 && (is_rate || is_named_with(wanted, "sr samplerate"))) {
        return kUsualSampleRate;
    }
    if (is_named_with(wanted, "len lens length lengths") && !is_named_with(wanted, "past cache cached min")) {
        return whole_length(inputs, input, sizes);
    }
    return std::nullopt;
}

}  // namespace opscope::exec
