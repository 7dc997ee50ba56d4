#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "diagram/atlas.h"

// The data of the page. resources/page/data.js says how the script uses each part.
namespace opscope::html {

/// No person reads it, and objects that keep their keys in order copy all their values as they grow.
using Json = nlohmann::json;

/// -1 for kNone.
inline Json index_json(std::uint32_t index) {
    return index == kNone ? Json(-1) : Json(index);
}

/// What the script needs of each room before it is opened. `first` says which start open.
Json doors_json(const Atlas& atlas, const Diagram& first);
Json room_json(const Atlas& atlas, const Room& room);

/// What every element is called and where it is drawn.
Json elements_json(const Atlas& atlas, const Hierarchy& hierarchy);

/// The ids and names of all nodes, also of those that are written inside another.
Json nodes_json(const Hierarchy& hierarchy);

/// For kNone, of the model.
Json details_json(const Subject& subject, ElementId id);

/// The changes, the findings and the profile, as far as there are any.
Json lists_json(const Subject& subject, const Theme& theme);

}  // namespace opscope::html
