#pragma once

#include "exec/inputs/inference.h"
#include "exec/run.h"

// Asking the user for the shapes that a graph leaves open.
namespace opscope::exec {

/// For an axis that nothing constrains.
inline constexpr std::int64_t kExampleSize = 64;

/// An input that is to be generated, and what is known of it.
struct OpenInput {
    ShapeRequest request;
    const Facts* facts = nullptr;
};

struct Suggestion {
    /// Only those whose shapes must be given: choosing one input's also settles the inputs that are tied to it.
    std::vector<ShapeRequest> requests;
    /// Whether the examples agree with all that is known of the graph's shapes.
    bool fits = true;
};

Suggestion suggest_shapes(const Sizes& sizes, const std::vector<OpenInput>& inputs);

/// Throws the InputError that shows the flags to add.
[[noreturn]] void ask_for_shapes(const Suggestion& suggestion);

/// "64,3", as --shape takes it.
std::string sizes_text(const std::vector<std::int64_t>& shape);

}  // namespace opscope::exec
