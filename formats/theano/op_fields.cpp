#include "formats/theano/op_fields.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "dialects/theano/ops.h"
#include "formats/pickle/numpy.h"
#include "formats/theano/objects.h"
#include "formats/theano/types.h"

namespace opscope::theano {
namespace {

using pickle::Kind;
using pickle::Object;

constexpr int kDeepestAttribute = 8;

/// Far more than an item takes, so that lists which share their parts are refused quickly.
constexpr std::size_t kItemCost = 400;

Attribute number_in(const Array& scalar) {
    if (is_float(scalar.dtype())) {
        return scalar.real_at(0);
    }
    if (scalar.dtype() == DType::Bool) {
        return scalar.integer_at(0) != 0;
    }
    return scalar.integer_at(0);
}

/// Python writes a set in an order that changes from one process to the next.
void sort_set(Attribute::List& items) {
    std::ranges::stable_sort(items, {}, [](const Attribute& item) {
        return std::tuple(item.is_text() ? item.as_text() : "", item.is_integer() ? item.as_integer() : 0);
    });
}

/// Every generation marks the place of an input in its own way, and none holds a literal index here.
Attribute index_pattern(const Object& indices) {
    Attribute::List axes;
    for (const Object& index : indices.elements()) {
        const Object parts = index.arguments();
        const auto mark = [&](std::size_t part) { return std::string(parts.at(part) ? "?" : ""); };
        if (index.class_name() == "slice") {
            axes.emplace_back(mark(0) + ":" + mark(1) + (parts.at(2) ? ":?" : ""));
        } else {
            axes.emplace_back(index ? "?" : "None");
        }
    }
    return axes;
}

std::vector<Alias> read_aliases(const Object& op, std::string_view field, Expansion& expansion) {
    std::vector<Alias> aliases;
    for (const auto& [output, inputs] : op[field].otherwise(op.callable()[field]).entries()) {
        expansion.add(sizeof(Object) * (1 + inputs.size()));
        for (const Object& input : inputs.elements()) {
            aliases.push_back({static_cast<std::uint32_t>(output.integer().value_or(-1)),
                               static_cast<std::uint32_t>(input.integer().value_or(-1))});
        }
    }
    std::ranges::sort(aliases);
    return aliases;
}

}  // namespace

std::optional<Attribute> FieldReader::to_list(const std::vector<Object>& items, int depth) {
    Attribute::List list;
    for (const Object& item : items) {
        auto converted = to_attribute(item, depth + 1);
        if (!converted) {
            return std::nullopt;
        }
        list.push_back(std::move(*converted));
    }
    return list;
}

std::optional<Attribute> FieldReader::to_attribute(const Object& object, int depth) {
    expansion_.add(kItemCost + object.text().size() + sizeof(Object) * object.size());
    if (depth > kDeepestAttribute) {
        left_something_out_ = true;
        return std::nullopt;
    }
    switch (object.kind()) {
        case Kind::None: return Attribute();
        case Kind::Bool: return Attribute(*object.integer() != 0);
        case Kind::Integer: return Attribute(*object.integer());
        case Kind::Real: return Attribute(*object.real());
        case Kind::Text:
        case Kind::Bytes: return Attribute(std::string(object.text()));
        case Kind::Tuple:
        case Kind::List: return to_list(object.elements(), depth);
        default: break;
    }
    if (!object.name().empty()) {
        return Attribute(std::string(object.name()));
    }
    if (object.is_mapping()) {
        Attribute::List pairs;
        for (const auto& [key, value] : object.entries()) {
            auto pair = to_list({key, value}, depth);
            if (!pair) {
                return std::nullopt;
            }
            pairs.push_back(std::move(*pair));
        }
        return pairs;
    }
    if (object.class_name() == "slice") {
        return to_list(object.arguments().elements(), depth);
    }
    if (const auto dtype = to_dtype(object)) {
        return Attribute(std::string(dtype_name(*dtype)));
    }
    if (auto array = to_array(object)) {
        expansion_.add(array->bytes().view.size() + sizeof(std::int64_t) * array->shape().size());
        if (!array->shape().empty() || !array->is_numeric()) {
            return Attribute(std::move(*array));
        }
        return number_in(*array);
    }
    return std::nullopt;
}

Attribute FieldReader::sketch_instance(const Object& object, int depth) {
    const std::string type(object.class_name());
    if (type == "_make_function" || type == "_create_function") {
        return "function";  // cloudpickle's and dill's copy of its code, which moves with every line above it
    }
    if (is_graph(object)) {
        return "graph";
    }
    if (!sketched_.insert(object.ref()).second) {
        return type;
    }
    Attribute::List parts{type};
    if (is_variable(object)) {
        parts.push_back(sketch(object["data"].otherwise(object["container"]["storage"].at(0)), depth + 1));
        return parts;
    }
    for (const Object& argument : object.arguments().elements()) {
        parts.push_back(sketch(argument, depth + 1));
    }
    for (const auto& [field, value] : telling_fields(object, expansion_)) {
        expansion_.add(field.size());
        parts.emplace_back(Attribute::List{std::string(field), sketch(value, depth + 2)});
    }
    if (object.state() && object.attributes().empty() && !object.state().is_mapping()) {
        parts.push_back(sketch(object.state(), depth + 1));
    }
    return parts;
}

Attribute FieldReader::sketch(const Object& object, int depth) {
    expansion_.add(kItemCost);
    if (depth > kDeepestAttribute) {
        left_something_out_ = true;
        return "...";
    }
    const bool is_called_set = object.class_name() == "set" || object.class_name() == "frozenset";
    Attribute::List items;
    if (object.is_mapping()) {
        for (const auto& [key, value] : object.entries()) {
            items.emplace_back(Attribute::List{sketch(key, depth + 2), sketch(value, depth + 2)});
        }
    } else if (object.is_sequence() || object.size() > 0 || is_called_set) {
        for (const Object& item : (is_called_set ? object.arguments().at(0) : object).elements()) {
            items.push_back(sketch(item, depth + 1));
        }
    } else if (auto plain = to_attribute(object, depth)) {
        return std::move(*plain);
    } else {
        return sketch_instance(object, depth);
    }
    if (object.kind() == Kind::Set || is_called_set) {
        sort_set(items);
    }
    return items;
}

void FieldReader::add_fields(const Object& holder, Attributes& attributes) {
    const bool is_known = has_framework_fields(holder);
    const bool is_users = !is_of_framework(holder) && holder.kind() == Kind::Instance;
    for (const auto& [field, value] : telling_fields(holder, expansion_)) {
        expansion_.add(field.size());
        const bool holds_op = field == "scalar_op" || field == "core_op" || (!is_users && field.ends_with("_op"));
        if (is_graph(value) || (is_known && field == "info")) {
            continue;
        }
        if (field == "idx_list" && !is_users) {
            attributes.set("idx_list", index_pattern(value));
        } else if (holds_op && !value.class_name().empty()) {
            attributes.set(std::string(field), std::string(value.class_name()));
        } else if (is_users) {
            sketched_ = {holder.ref()};
            attributes.set(std::string(field), sketch(value, 0));
        } else if (auto attribute = to_attribute(value)) {
            attributes.set(std::string(field), std::move(*attribute));
        }
    }
}

std::string given_name(const Object& op) {
    const bool is_named = op["ndims_params"] || op["fgraph"] || op["output_types"] || op.class_name() == "IfElse";
    return is_named && op.class_name() != "Composite" ? std::string(op["name"].text()) : "";
}

Node FieldReader::describe(const Object& op) {
    Node node{.op = std::string(op.class_name())};
    if (node.op.empty()) {
        throw InputError("a node has no op");
    }
    // A user's own op may share its name with one of the framework's, and must not be run as that.
    const Object applied = node.op == "XRV" ? op["core_op"] : op["scalar_op"];
    for (const Object& part : {op, applied}) {
        if (part && !is_of_framework(part)) {
            node.domain = part.callable().module();
        }
    }
    add_fields(op["scalar_op"], node.attributes);
    if (!op["n_seqs"] && has_framework_fields(op)) {
        add_fields(op["info"], node.attributes);
    }
    add_fields(op, node.attributes);
    if (node.op == "RandomFunction" && op.state().is_sequence()) {
        node.attributes = {{"fn", to_attribute(op.state().at(0)).value_or("?")},
                           {"inplace", op.state().at(2).integer().value_or(0) != 0},
                           {"ndim_added", op.state().at(3).integer().value_or(0)}};
    }
    node.name = given_name(op);
    node.views = read_aliases(op, "view_map", expansion_);
    node.destroys = read_aliases(op, "destroy_map", expansion_);
    dialects::theano::add_implied_view(node);
    return node;
}

}  // namespace opscope::theano
