#include "formats/dumps/debugprint_ids.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"

namespace opscope::dumps {
namespace {

/// A label, an order, a type, a shape and a name.
using Look = std::tuple<std::string_view, std::optional<std::int64_t>, std::string_view, std::string_view,
                        std::optional<std::string_view>>;

Look look_of_variable(const Line& line) {
    return {line.label, line.order, line.type, line.shape, line.name};
}

/// What the outputs of one node have in common.
Look look_of_node(const Line& line) {
    return {split_output(line.label).op, line.order, "", "", std::nullopt};
}

class Inventor {
public:
    explicit Inventor(Page& page) : page_(page) {}

    void run() {
        std::vector<Line>& lines = page_.lines;
        const auto heading = std::ranges::find(lines, Role::Heading, &Line::role);
        for (auto line = heading; line != lines.end(); ++line) {
            if (line->role == Role::Root) {
                ++ops_[split_output(line->label).op].inner_graphs;
            }
        }
        for (auto line = lines.begin(); line != lines.end(); ++line) {
            if (line->role == Role::Elision || line->role == Role::Heading || line->role == Role::BodyName) {
                continue;
            }
            finish_nodes_before(*line);
            const Line next = line + 1 != lines.end() ? line[1] : Line();
            if (line > heading && line->role == Role::Root) {
                name_owners(*line);
            } else if (next.role == Role::Operand && next.column > line->column) {
                start_node(*line);
            } else {
                name_repeat_or_leaf(*line, next.role == Role::Elision);
            }
        }
    }

private:
    /// The nodes with one label.
    struct Op {
        std::deque<std::string_view> without_body;
        int inner_graphs = 0;
    };

    std::string_view own(std::string text) { return page_.own_text.emplace_back(std::move(text)); }
    std::string_view new_id() { return own(std::to_string(page_.own_text.size())); }

    void start_node(Line& line) {
        line.id = new_id();
        ops_[split_output(line.label).op].without_body.push_back(line.id);
        unfinished_.push_back(&line);
    }

    /// A node cannot be its own operand, so it can be repeated only once all its operands are listed.
    void finish_nodes_before(const Line& line) {
        while (!unfinished_.empty() && (line.role != Role::Operand || unfinished_.back()->column >= line.column)) {
            const Line& node = *unfinished_.back();
            nodes_[look_of_variable(node)] = node.id;
            nodes_[look_of_node(node)] = node.id;
            unfinished_.pop_back();
        }
    }

    void name_repeat_or_leaf(Line& line, bool is_elided) {
        for (const Look& look : {look_of_variable(line), look_of_node(line)}) {
            if (const auto node = nodes_.find(look); node != nodes_.end()) {
                line.id = node->second;
                return;
            }
        }
        if (line.order && !line.name && !is_elided) {  // the number ends the name of an input
            line.label = own(std::string(line.label) + " " + std::to_string(*line.order));
            line.order.reset();
        }
        const auto [leaf, is_new] = leaves_.try_emplace(look_of_variable(line));
        if (is_new) {
            leaf->second = new_id();
        }
        line.id = leaf->second;
    }

    /// Inner graphs print in the order of their nodes, and once for all the nodes of one op.
    void name_owners(Line& line) {
        Op& op = ops_[split_output(line.label).op];
        if (op.inner_graphs == 1) {
            line.id = own(join(op.without_body, ","));
        } else if (!op.without_body.empty()) {
            line.id = op.without_body.front();
            op.without_body.pop_front();
        }
    }

    Page& page_;
    std::vector<const Line*> unfinished_;
    std::map<Look, std::string_view> nodes_;
    std::map<Look, std::string_view> leaves_;
    std::map<std::string_view, Op> ops_;
};

}  // namespace

void invent_ids(Page& page) {
    Inventor(page).run();
}

}  // namespace opscope::dumps
