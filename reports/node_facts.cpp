#include "reports/node_facts.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/label.h"
#include "graph/scope.h"
#include "reports/profile_view.h"

namespace opscope {

std::string fact_line(std::string_view heading, const std::string& text) {
    return text.empty() ? "" : fmt::format("  {:<10}{}\n", heading, text);
}

std::string node_title(const Model& model, const NodePath& path) {
    const NodeRef at = find_node(model, path).value();
    const std::string name = at.node().name.empty() ? "" : " " + quoted(at.node().name);
    return path_text(path) + " " + op_label(model, at.scope.graph(), at.node()) + name;
}

std::string place_with_code(const Frame& frame) {
    return short_place(frame) + (frame.text.empty() ? "" : ": " + shorten(printable(trim(frame.text)), 80));
}

}  // namespace opscope
