#include "formats/torch/node_origins.h"

#include "formats/stack_trace.h"

namespace opscope::torch {
namespace {

/// From "key,path,class". A slice of a ModuleList puts commas into the first two, as in "layers.slice(None, 2, None)".
std::string module_path(std::string_view entry) {
    std::string plain;
    int depth = 0;
    for (const char letter : entry) {
        depth += letter == '(' ? 1 : 0;
        if (depth == 0) {
            plain += letter;
        }
        depth -= letter == ')' && depth > 0 ? 1 : 0;
    }
    const std::vector<std::string_view> fields = split(plain, ',');
    if (fields.size() < 3 || fields[1].starts_with("_empty_nn_module_stack")) {
        return "";
    }
    return replace_all(replace_all(fields[1], ".slice._modules", ""), "/", "_");
}

}  // namespace

TraceId NodeOrigins::trace_of(const Document& metadata) {
    const Document* text = member(metadata, "stack_trace");
    if (text == nullptr) {
        return kNone;
    }
    const auto [known, is_new] = by_text_.try_emplace(text_of(*text));
    if (is_new) {
        Trace trace = parse_stack_trace(known->first);
        // These are lines of code that PyTorch generated for the body of a cond or a loop.
        std::erase_if(trace, [](const Frame& frame) { return frame.file.starts_with("<eval_with_key>"); });
        for (const Frame& frame : trace) {
            expansion_.add(frame);
        }
        known->second = traces_.add(std::move(trace));
    }
    return known->second;
}

std::string scope_of(const Document& metadata) {
    const Document* stack = member(metadata, "nn_module_stack");
    if (stack == nullptr) {
        return "";
    }
    std::vector<std::string> names;
    std::string outer;
    for (const std::string_view entry : split(text_of(*stack), ';')) {
        std::string path = module_path(entry);
        if (!path.empty() && path != outer) {
            names.push_back(path.starts_with(outer + ".") ? path.substr(outer.size() + 1) : path);
            outer = std::move(path);
        }
    }
    return join(names, "/");
}

}  // namespace opscope::torch
