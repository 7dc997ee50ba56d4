#include "formats/theano/op_fields.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "dialects/op_names.h"
#include "formats/pickle/numpy.h"
#include "formats/theano/types.h"

namespace opscope {

std::string_view ignored_fields_text();

namespace theano {
namespace {

using pickle::Kind;
using pickle::Object;

bool is_ignored(std::string_view field) {
    static const std::vector<std::string_view> kLines = split(ignored_fields_text(), '\n');
    static const std::unordered_set<std::string_view> kIgnored(kLines.begin(), kLines.end());
    return field.empty() || field.starts_with('_') || kIgnored.contains(field);
}

bool is_framework_module(std::string_view module) {
    constexpr std::array<std::string_view, 6> kPackages{"theano", "aesara", "pytensor", "pymc", "pymc3", "aeppl"};
    return std::ranges::count(kPackages, module.substr(0, module.find('.'))) > 0;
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
    // Far more than an item takes, so that lists which share their parts are refused quickly.
    constexpr std::size_t kItemCost = 400;
    expansion_.add(kItemCost + object.text().size() + sizeof(Object) * object.size());
    if (depth > 8) {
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
        return is_float(array->dtype())        ? Attribute(array->real_at(0))
               : array->dtype() == DType::Bool ? Attribute(array->integer_at(0) != 0)
                                               : Attribute(array->integer_at(0));
    }
    return std::nullopt;
}

void FieldReader::add_fields(const Object& holder, Attributes& attributes) {
    for (const auto& [field, value] : holder.attributes()) {
        expansion_.add(sizeof(Attributes::Entry) + field.size());
        if (is_ignored(field) || field == "info" || !value) {
            continue;
        }
        if (field == "idx_list") {
            attributes.set("idx_list", index_pattern(value));
        } else if (field.ends_with("_op") && !value.class_name().empty()) {
            attributes.set(std::string(field), std::string(value.class_name()));
        } else if (auto attribute = to_attribute(value)) {
            attributes.set(std::string(field), std::move(*attribute));
        }
    }
}

Node FieldReader::describe(const Object& op) {
    Node node{.op = std::string(op.class_name())};
    if (node.op.empty()) {
        throw InputError("a node has no op");
    }
    // A user's own op may share its name with one of the framework's, and must not be run as that.
    for (const Object& part : {op, op["scalar_op"]}) {
        if (part && !is_framework_module(part.callable().module())) {
            node.domain = part.callable().module();
        }
    }
    add_fields(op["scalar_op"], node.attributes);
    if (!op["n_seqs"]) {
        add_fields(op["info"], node.attributes);
    }
    add_fields(op, node.attributes);
    if (node.op == "RandomFunction" && op.state().is_sequence()) {
        node.attributes = {{"fn", to_attribute(op.state().at(0)).value_or("?")},
                           {"inplace", op.state().at(2).integer().value_or(0) != 0},
                           {"ndim_added", op.state().at(3).integer().value_or(0)}};
    }
    // Other ops' names only repeat their class and fields.
    if (op["ndims_params"] || op["fgraph"] || op["output_types"] || node.op == "IfElse") {
        node.name = node.op == "Composite" ? "" : op["name"].text();
    }
    node.views = read_aliases(op, "view_map", expansion_);
    node.destroys = read_aliases(op, "destroy_map", expansion_);
    add_class_views(node);
    return node;
}

void add_class_views(Node& node) {
    constexpr std::array<std::string_view, 14> kViews{
        "Reshape",       "Subtensor",           "Rebroadcast", "Unbroadcast", "SpecifyShape", "Assert",  "ViewOp",
        "CheckAndRaise", "CheckParameterValue", "OutputGuard", "BroadcastTo", "Contiguous",   "Flatten", "DimShuffle"};
    const Attribute* inplace = node.attributes.find("inplace");
    const bool copies = inplace != nullptr && *inplace == Attribute(false);
    if (node.views.empty() && node.domain.empty() && !copies && std::ranges::count(kViews, host_twin(node.op)) > 0) {
        node.views = {{0, 0}};
    }
}

}  // namespace theano
}  // namespace opscope
