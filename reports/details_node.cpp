// The inputs, attributes and results of an op.
#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "dialects/weights.h"
#include "reports/details_writer.h"

namespace opscope::details {
namespace {

class OperandWriter {
public:
    OperandWriter(Writer& out, ElementId op)
        : out_(out),
          hierarchy_(out.hierarchy),
          op_(op),
          graph_(hierarchy_.graph_of(op)),
          node_(*hierarchy_.node_of(op)),
          definition_(hierarchy_.definition_of(op)),
          manual_(manual_of(hierarchy_.model())),
          input_names_(input_names_of(hierarchy_.model(), graph_, node_)) {}

    void inputs() {
        const std::vector<ElementId> makers = sources();
        out_.list(std::views::iota(std::size_t{0}, node_.inputs.size()), [&](std::size_t position) {
            if (node_.inputs[position] == kNone) {
                return;
            }
            const Value& value = graph_.values[node_.inputs[position]];
            const DetailText origin = makers[position] != kNone ? out_.link(makers[position]) : unboxed_input(position);
            const bool adds_name = makers[position] != kNone && value.kind == ValueKind::Result;
            out_.row({faint(input_names_[position])},
                     {origin, faint(adds_name ? value.name : ""), out_.type_of(value)});
        });
        out_.section("Inputs");
    }

    void attributes() {
        std::vector<const Attributes::Entry*> given;
        for (const Attributes::Entry& entry : node_.attributes) {
            if (manual_.is_internal == nullptr || !manual_.is_internal(node_, entry.first)) {
                given.push_back(&entry);
            }
        }
        out_.list(given, [&](const Attributes::Entry* entry) {
            out_.row({faint(entry->first)}, attribute_texts(entry->first, entry->second));
        });
        for (const auto& [name, value] : definition_.defaults) {
            if (std::ranges::count(given, name, &Attributes::Entry::first) == 0) {
                out_.row({faint(name)}, {faint(manual_.attribute_text(name, value) + " (default)")});
            }
        }
        out_.section("Attributes");
    }

    void results() {
        const std::vector<std::string> names = output_names_of(definition_, node_);
        out_.list(std::views::iota(std::size_t{0}, node_.outputs.size()), [&](std::size_t position) {
            if (node_.outputs[position] != kNone) {
                const Value& value = graph_.values[node_.outputs[position]];
                out_.row({faint(names[position])}, {plain(value.name), out_.type_of(value)});
            }
        });
        const auto add_aliases = [&](const std::vector<Alias>& aliases, const std::string& verb) {
            out_.list(aliases, [&](const Alias& alias) {
                out_.row({faint(names[alias.output] + verb + input_names_[alias.input])});
            });
        };
        add_aliases(node_.views, " is a view of ");
        add_aliases(node_.destroys, " overwrites ");
        out_.section("Results");
    }

private:
    /// By position. The inputs of an op with an inner graph arrive at elements inside it.
    std::vector<ElementId> sources() const {
        std::vector<ElementId> makers(node_.inputs.size(), kNone);
        for (const ElementId part : hierarchy_.subtree(op_)) {
            for (const std::uint32_t index : hierarchy_.incoming[part]) {
                if (const Connection& connection = hierarchy_.connections[index]; connection.reader == op_) {
                    makers[connection.position] = connection.from;
                }
            }
        }
        return makers;
    }

    /// An input that no edge leads to, such as a small constant.
    DetailText unboxed_input(std::size_t position) const {
        const ValueId id = node_.inputs[position];
        const Model& model = hierarchy_.model();
        if (!is_small_constant(model, graph_, id)) {
            return plain(graph_.values[id].kind == ValueKind::Result ? "computed" : graph_.values[id].name);
        }
        const NodeRef at{hierarchy_.scopes[hierarchy_.elements[op_].scope], hierarchy_.elements[op_].node};
        const bool is_hidden =
            out_.contents == Contents::Hidden && weight_at(at, position, graph_.values[id].type).bytes > 0;
        return plain(is_hidden ? "constant" : small_constant_text(model, graph_, id));
    }

    std::vector<DetailText> attribute_texts(const std::string& name, const Attribute& value) const {
        const bool hides_data = out_.contents == Contents::Hidden;
        if (value.is_array()) {
            const Array& array = value.as_array();
            const bool is_shown = !hides_data || is_setting(array);
            return {plain(is_shown ? first_elements(array) : ""), {.text = to_string(array.type()), .is_type = true}};
        }
        if (hides_data && value.is_list() && holds_data(value.as_list())) {
            return {faint(plural(std::ssize(value.as_list()), "item"))};
        }
        return {plain(manual_.attribute_text(name, value))};
    }

    /// Trees and linear classifiers keep what they learned in lists.
    bool holds_data(const Attribute::List& items) const {
        constexpr std::size_t kLongestSetting = 16;
        const auto is_data = [&](const Attribute& item) {
            return item.is_array() || (item.is_real() && items.size() > 1) ||
                   (item.is_list() && holds_data(item.as_list()));
        };
        return items.size() > kLongestSetting || std::ranges::any_of(items, is_data);
    }

    Writer& out_;
    const Hierarchy& hierarchy_;
    ElementId op_;
    const Graph& graph_;
    const Node& node_;
    const OpDefinition& definition_;
    const Manual& manual_;
    std::vector<std::string> input_names_;
};

}  // namespace

void write_operands(Writer& out, ElementId op) {
    OperandWriter writer(out, op);
    writer.inputs();
    writer.attributes();
    writer.results();
}

}  // namespace opscope::details
