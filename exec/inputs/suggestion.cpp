#include "exec/inputs/suggestion.h"

#include <algorithm>

#include "base/text.h"

namespace opscope::exec {
namespace {

/// Gives `side` to the open axes, other than the first of each input, which is taken for a batch.
Suggestion with_side(Sizes sizes, const std::vector<OpenInput>& inputs, std::int64_t side) {
    const std::int64_t earlier_clashes = sizes.clashes();
    Suggestion suggestion;
    for (auto [request, facts] : inputs) {
        bool open = !facts->has_rank;
        for (const SizeId size : facts->shape) {
            if (!sizes.value(size)) {
                open = true;
                sizes.set(size, std::max(request.example.empty() ? kExampleSize : side, sizes.least(size)));
                sizes.solve();
            }
            request.example.push_back(*sizes.value(size));
        }
        if (open) {
            suggestion.requests.push_back(std::move(request));
        }
    }
    suggestion.fits = sizes.clashes() == earlier_clashes;
    return suggestion;
}

std::string shell_word(const std::string& text) {
    const bool plain = std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) != 0 || contains("_-.,=:/", std::string(1, static_cast<char>(c)));
    });
    return plain ? text : "'" + replace_all(printable(text), "'", "'\\''") + "'";
}

}  // namespace

Suggestion suggest_shapes(const Sizes& sizes, const std::vector<OpenInput>& inputs) {
    Suggestion usual = with_side(sizes, inputs, kExampleSize);
    // A dense layer after convolutions fixes only the area of an image, and through rounding, so squares are tried.
    // Each try takes time in proportion to the graph.
    const auto tries = static_cast<std::int64_t>(std::min<std::size_t>(1024, (1U << 25U) / sizes.count()));
    for (std::int64_t side = 1; !usual.fits && side <= tries; ++side) {
        if (Suggestion other = with_side(sizes, inputs, side); other.fits) {
            return other;
        }
    }
    return usual;
}

void ask_for_shapes(const Suggestion& suggestion) {
    const auto described = [](const ShapeRequest& request) {
        return quoted(request.name) + " (" + printable(to_string(request.type)) + ")";
    };
    const auto flag = [](const ShapeRequest& request) {
        return "--shape " + shell_word(request.name + "=" + sizes_text(request.example));
    };
    throw InputError("the graph does not fix the shape of " + join(suggestion.requests, ", ", described) +
                     ". Give arrays with --inputs, or shapes to generate. " +
                     (suggestion.fits
                          ? "This guess fits what is known before running:"
                          : "No guess was found that fits the whole graph, so correct the sizes in this one:") +
                     "\n  " + join(suggestion.requests, " ", flag));
}

std::string sizes_text(const std::vector<std::int64_t>& shape) {
    return join(shape, ",", [](std::int64_t size) { return std::to_string(size); });
}

}  // namespace opscope::exec
