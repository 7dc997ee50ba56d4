#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "formats/pickle/object.h"
#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::theano {

/// Turns the fields of pickled ops into attributes, as the comment on Node lays down.
class FieldReader {
public:
    explicit FieldReader(Expansion& expansion) : expansion_(expansion) {}

    /// A node with the op's name, attributes and aliases, but no values or bodies.
    Node describe(const pickle::Object& op);

    /// Absent for an object that is not plain data.
    std::optional<Attribute> to_attribute(const pickle::Object& object, int depth = 0);

    /// Whether some object was nested too deeply to be shown in full.
    bool left_something_out() const { return left_something_out_; }

private:
    void add_fields(const pickle::Object& holder, Attributes& attributes);
    /// Any object, as far as plain data can show it: [class, arguments..., [field, value]...].
    Attribute sketch(const pickle::Object& object, int depth);
    Attribute sketch_instance(const pickle::Object& object, int depth);
    std::optional<Attribute> to_list(const std::vector<pickle::Object>& items, int depth);

    Expansion& expansion_;
    bool left_something_out_ = false;
    std::unordered_set<pickle::Ref> sketched_;  ///< within one field, since objects may form cycles
};

/// The name that the user gave an op; empty where a name would only repeat the op's class and fields.
std::string given_name(const pickle::Object& op);

}  // namespace opscope::theano
