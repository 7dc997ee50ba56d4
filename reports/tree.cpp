#include "reports/tree.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

/// Past this depth a branch continues as a tree of its own, or a long chain would print as a triangle.
constexpr std::size_t kDeepest = 30;

const char* role_suffix(ValueKind kind) {
    switch (kind) {
        case ValueKind::Shared: return " shared";
        case ValueKind::Input: return " input";
        default: return "";
    }
}

class TreePrinter {
public:
    TreePrinter(const Scope& scope, const TreeOptions& options, std::string& text)
        : scope_(scope), options_(options), text_(text), expanded_(scope.graph().nodes.size()) {}

    void print(ValueId root, std::string_view remark) {
        print_from(root, remark, 0);
        while (!continued_.empty()) {
            const auto [value, depth] = continued_.front();
            continued_.pop_front();
            if (!expanded_[scope_.value(value).producer]) {
                print_from(value, "continued", depth);
            }
        }
    }

    bool is_expanded(NodeIndex index) const { return expanded_[index]; }

private:
    struct Line {
        ValueId value;
        std::string prefix;
        bool is_last;
        std::size_t level;
    };

    std::string describe(ValueId id) const {
        if (id == kNone) {
            return "(left out)";
        }
        const Value& value = scope_.value(id);
        const std::string type = printable(to_string(value.type));
        if (value.kind != ValueKind::Result) {
            return fmt::format("{}  {}{}", value_label(scope_.graph(), id), type, role_suffix(value.kind));
        }
        const Node& node = scope_.node(value.producer);
        const Frame* source = scope_.model().source(node.trace);
        const std::string output = node.outputs.size() > 1 ? fmt::format(".{}", value.output_index) : "";
        const std::string name = value.name.empty() ? "" : " " + quoted(value.name);
        const std::string place = source != nullptr ? "  " + printable(to_string(*source)) : "";
        return fmt::format("[{}{}] {}  {}{}{}", path_text(scope_.path(value.producer)), output,
                           op_label(scope_.model(), scope_.graph(), node, 100), type, name, place);
    }

    void print_from(ValueId root, std::string_view remark, std::size_t depth) {
        std::vector<Line> stack{{root, options_.indent, true, 0}};
        while (!stack.empty()) {
            const Line line = std::move(stack.back());
            stack.pop_back();
            text_ += line.prefix;
            if (line.level > 0) {
                text_ += line.is_last ? "└─ " : "├─ ";
            }
            text_ += describe(line.value);
            text_ += line.level == 0 && !remark.empty() ? fmt::format("  ({})", remark) : "";
            const Node* node = scope_.graph().producer(line.value);
            if (node == nullptr) {
                text_ += "\n";
                continue;
            }
            const NodeIndex index = scope_.value(line.value).producer;
            if (expanded_[index]) {
                text_ += node->inputs.empty() ? "\n" : "  (above)\n";
            } else if (options_.depth >= 0 && static_cast<std::int64_t>(depth + line.level) >= options_.depth) {
                text_ += node->inputs.empty() ? "\n" : "  …\n";
            } else if (line.level >= kDeepest) {
                text_ += "  (below)\n";
                continued_.emplace_back(line.value, depth + line.level);
            } else {
                text_ += "\n";
                expanded_[index] = true;
                std::string prefix = line.prefix;
                if (line.level > 0) {
                    prefix += line.is_last ? "   " : "│  ";
                }
                for (std::size_t position = node->inputs.size(); position-- > 0;) {
                    stack.push_back(
                        {node->inputs[position], prefix, position + 1 == node->inputs.size(), line.level + 1});
                }
            }
        }
    }

    const Scope& scope_;
    const TreeOptions& options_;
    std::string& text_;
    std::vector<bool> expanded_;
    std::deque<std::pair<ValueId, std::size_t>> continued_;
};

class Printer {
public:
    Printer(const Model& model, const TreeOptions& options) : options_(options), first_use_(model.graphs.size()) {}

    void print_scope(const Scope& scope) {
        const Graph& graph = scope.graph();
        TreePrinter tree(scope, options_, text);
        const std::size_t results = graph.outputs.size() - graph.updates.size();
        for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
            tree.print(graph.outputs[position],
                       position < results ? fmt::format("output {}", position)
                                          : "updates " + value_label(graph, graph.updates[position - results].shared));
        }
        for (auto index = static_cast<NodeIndex>(graph.nodes.size()); options_.depth < 0 && index-- > 0;) {
            if (!tree.is_expanded(index) && first_output(graph.nodes[index]) != kNone) {
                tree.print(first_output(graph.nodes[index]), "unused");
            }
        }
        print_bodies(scope, tree);
    }

    void print_node(const NodeRef& node) {
        TreePrinter tree(node.scope, options_, text);
        tree.print(first_output(node.node()), "");
        print_bodies(node.scope, tree);
    }

    std::string text;

private:
    static ValueId first_output(const Node& node) {
        const auto found = std::ranges::find_if(node.outputs, [](ValueId output) { return output != kNone; });
        return found == node.outputs.end() ? kNone : *found;
    }

    void print_bodies(const Scope& scope, const TreePrinter& tree) {
        for (NodeIndex index = 0; options_.inner_graphs && index < scope.graph().nodes.size(); ++index) {
            const Node& node = scope.node(index);
            for (std::size_t body = 0; tree.is_expanded(index) && body < node.bodies.size(); ++body) {
                const Body& inner = node.bodies[body];
                const std::string shown = formula(scope.model(), scope.graph(), node, 100);
                if (!shown.empty() && !shown.ends_with("…") && !contains(shown, "scalarloop")) {
                    continue;  // its line says it all
                }
                const std::string id = path_text(scope.path(index));
                text += fmt::format("\n{}Inside [{}] {}{}", options_.indent, id, printable(node.op),
                                    inner.name.empty() ? "" : ", " + printable(inner.name));
                if (first_use_[inner.graph].empty()) {
                    first_use_[inner.graph] = id;
                    text += ":\n";
                    print_scope(scope.enter(index, body));
                } else {
                    text += ": the same as [" + first_use_[inner.graph] + "]\n";
                }
            }
        }
    }

    const TreeOptions& options_;
    std::vector<std::string> first_use_;
};

}  // namespace

std::string graph_tree(const Model& model, const TreeOptions& options) {
    Printer printer(model, options);
    printer.print_scope(Scope(model));
    return std::move(printer.text);
}

std::string node_tree(const NodeRef& node, const TreeOptions& options) {
    Printer printer(node.scope.model(), options);
    printer.print_node(node);
    return std::move(printer.text);
}

}  // namespace opscope
