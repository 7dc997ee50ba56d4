#include "formats/onnx/origins.h"

#include "base/text.h"

namespace opscope::onnx {

std::string scope_from_name(std::string_view name) {
    auto parts = split(name.substr(0, name.find(';')), '/');  // tf2onnx joins the names of fused nodes with ;
    parts.pop_back();
    std::erase(parts, "");
    return join(parts, "/");
}

std::string scope_from_modules(std::string_view list) {
    const auto pieces = split(list, '\'');
    std::vector<std::string_view> parts;
    std::string_view outer;
    for (std::size_t at = 1; at + 3 < pieces.size(); at += 2) {  // the last name is the node's own
        const std::string_view module = pieces[at];
        if (module.starts_with("_empty_nn_module_stack")) {
            continue;  // the exporter's stand-in for a node that it made itself
        }
        const bool extends = !outer.empty() && module.size() > outer.size() && module.starts_with(outer);
        if (!module.empty() && module != outer) {
            parts.push_back(extends ? module.substr(outer.size() + 1) : module);
        }
        outer = module;
    }
    return join(parts, "/");
}

}  // namespace opscope::onnx
