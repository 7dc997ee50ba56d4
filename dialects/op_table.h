#pragma once

#include <string>
#include <unordered_map>

#include "dialects/definition.h"

namespace opscope::dialects {

/// The definitions of one dialect, by name.
class OpTable {
public:
    /// `names` have spaces between them. One outside the default domain is written "domain.Op".
    void add(std::string_view names, const OpDefinition& definition);
    /// Gives more to ops that are in the table already.
    template <class Change>
    void amend(std::string_view names, const Change& change) {
        for (OpDefinition* definition : all_of(names)) {
            change(*definition);
        }
    }
    template <class Change>
    void amend_all(const Change& change) {
        for (auto& [name, definition] : by_name_) {
            change(definition);
        }
    }

    /// Null when there is none.
    const OpDefinition* find(std::string_view name) const;
    auto begin() const { return by_name_.begin(); }
    auto end() const { return by_name_.end(); }

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    std::vector<OpDefinition*> all_of(std::string_view names);

    std::unordered_map<std::string, OpDefinition, TextHash, std::equal_to<>> by_name_;
};

/// Of a node that only runs its body: an OpFromGraph, or a local function. Null for any other node.
const OpDefinition* find_call(const Node& node);

}  // namespace opscope::dialects
