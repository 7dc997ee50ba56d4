#pragma once

#include <optional>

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

private:
    void add_fields(const pickle::Object& holder, Attributes& attributes);
    std::optional<Attribute> to_list(const std::vector<pickle::Object>& items, int depth);

    Expansion& expansion_;
};

/// Adds the views that the frameworks declare on an op's class, where no file records them.
void add_class_views(Node& node);

}  // namespace opscope::theano
