#include "formats/pickle/object.h"

#include "formats/pickle/numpy.h"

namespace opscope::pickle {
namespace {

std::string_view global_part(const Object& object, std::size_t part) {
    return object.kind() == Kind::Global ? object.arena().text(object.arena().items(object.ref())[part]) : "";
}

bool is_class_by_value(const Object& object) {
    const std::string_view maker = global_part(object.callable(), 1);
    return maker == "_make_skeleton_class" || maker == "_create_type";
}

std::optional<Array> numpy_number(const Object& object) {
    auto array = object.class_name() == "scalar" ? to_array(object) : std::nullopt;
    return array && array->is_numeric() ? array : std::nullopt;
}

}  // namespace

Object Object::field(Field which) const {
    return make(kind() == Kind::Instance ? arena_->items(ref_)[which] : Arena::kNoneRef);
}

std::optional<std::int64_t> Object::integer() const {
    if (kind() == Kind::Integer || kind() == Kind::Bool) {
        return arena_->integer(ref_);
    }
    const auto number = numpy_number(*this);
    return number && !is_float(number->dtype()) ? std::optional(number->integer_at(0)) : std::nullopt;
}

std::optional<double> Object::real() const {
    if (kind() == Kind::Real) {
        return arena_->real(ref_);
    }
    if (const auto number = numpy_number(*this)) {
        return number->real_at(0);
    }
    return integer();
}

std::span<const Ref> Object::sequence() const {
    return arena_->items(is_sequence() ? ref_ : field(kListItems).ref_);
}

Object Object::at(std::size_t position) const {
    const auto items = sequence();
    return make(position < items.size() ? items[position] : Arena::kNoneRef);
}

std::vector<Object> Object::elements() const {
    std::vector<Object> found;
    found.reserve(size());
    for (const Ref item : sequence()) {
        found.push_back(make(item));
    }
    return found;
}

bool Object::is_mapping() const {
    const std::string_view type = class_name();
    return kind() == Kind::Dict || field(kDictItems) || type == "OrderedDict" || type == "Counter" ||
           type == "defaultdict" || type == "frozendict";
}

std::vector<std::pair<Object, Object>> Object::entries() const {
    std::vector<std::pair<Object, Object>> found;
    if (!is_mapping()) {
        return found;
    }
    for (const Object& dict : {*this, field(kDictItems), arguments().at(0), (*this)["_dict"]}) {
        const auto items = arena_->items(dict.ref_);
        for (std::size_t at = 0; dict.kind() == Kind::Dict && at + 1 < items.size(); at += 2) {
            found.emplace_back(make(items[at]), make(items[at + 1]));
        }
    }
    for (const Object& pair : arguments().at(0).elements()) {  // Python 2's OrderedDict
        found.emplace_back(pair.at(0), pair.at(1));
    }
    return found;
}

std::pair<Object, Object> Object::namespaces() const {
    const Object own = kind() == Kind::Instance ? state() : *this;
    return kind() == Kind::Instance && own.kind() == Kind::Tuple ? std::pair(own.at(0), own.at(1))
                                                                 : std::pair(own, make(Arena::kNoneRef));
}

Object Object::operator[](std::string_view name) const {
    const auto [dict, slots] = namespaces();
    return make(arena_->find(dict.ref_, name)).otherwise(make(arena_->find(slots.ref_, name)));
}

std::vector<std::pair<std::string_view, Object>> Object::attributes() const {
    std::vector<std::pair<std::string_view, Object>> found;
    const auto [dict, slots] = namespaces();
    for (const Object& part : {dict, slots}) {
        for (const auto& [key, value] : part.entries()) {
            found.emplace_back(key.text(), value);
        }
    }
    return found;
}

std::string_view Object::name() const {
    const std::string_view full = is_class_by_value(*this) ? arguments().at(1).text() : global_part(*this, 1);
    return full.substr(full.rfind('.') + 1);  // protocol 4 qualifies a nested class
}

std::string_view Object::module() const {
    if (!is_class_by_value(*this)) {
        return global_part(*this, 0);
    }
    const std::string_view recorded = (*this)["__module__"].otherwise(arguments().at(3)["__module__"]).text();
    return recorded.empty() ? "__main__" : recorded;
}

}  // namespace opscope::pickle
