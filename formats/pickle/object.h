#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/pickle/pickle.h"

namespace opscope::pickle {

/// A view of one object. Asking for what is not there gives None, so that look-ups chain:
/// `variable["tag"]["trace"].at(0)`.
class Object {
public:
    Object(const Arena& arena, Ref ref) : arena_(&arena), ref_(ref) {}
    explicit Object(const Pickle& pickle) : Object(pickle.arena, pickle.root) {}

    const Arena& arena() const { return *arena_; }
    Ref ref() const { return ref_; }
    Kind kind() const { return arena_->kind(ref_); }
    explicit operator bool() const { return kind() != Kind::None; }
    /// This, unless it is None.
    Object otherwise(Object other) const { return *this ? *this : other; }

    bool is_text() const { return kind() == Kind::Text || kind() == Kind::Bytes; }
    /// Of text or bytes; empty for anything else.
    std::string_view text() const { return is_text() ? arena_->text(ref_) : std::string_view(); }
    /// Of an int, a bool, or a NumPy integer.
    std::optional<std::int64_t> integer() const;
    /// Of a float, or of anything that has an integer or is a NumPy number.
    std::optional<double> real() const;

    bool is_sequence() const { return kind() == Kind::Tuple || kind() == Kind::List || kind() == Kind::Set; }
    /// The items of a tuple, a list or a set, or of a subclass of list.
    std::size_t size() const { return sequence().size(); }
    Object at(std::size_t position) const;
    std::vector<Object> elements() const;

    /// Whether it is a dict, or one of the classes that stand for one: OrderedDict, Counter, frozendict.
    bool is_mapping() const;
    std::vector<std::pair<Object, Object>> entries() const;

    /// A dict's value, or an instance's attribute.
    Object operator[](std::string_view name) const;
    /// An instance's attributes, from its __dict__ and its slots.
    std::vector<std::pair<std::string_view, Object>> attributes() const;

    /// The class of an instance, or the function that would make it.
    Object callable() const { return field(kCallable); }
    Object arguments() const { return field(kArguments); }
    Object state() const { return field(kState); }

    /// The name of this class or function, also when cloudpickle or dill stored it by value.
    std::string_view name() const;
    std::string_view module() const;
    std::string_view class_name() const { return callable().name(); }

private:
    Object make(Ref ref) const { return {*arena_, ref}; }
    Object field(Field which) const;
    std::span<const Ref> sequence() const;
    /// The dicts that hold its attributes; either may be None.
    std::pair<Object, Object> namespaces() const;

    const Arena* arena_;
    Ref ref_;
};

}  // namespace opscope::pickle
