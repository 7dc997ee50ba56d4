#pragma once

#include <string>

#include "diagram/atlas.h"
#include "formats/json.h"

// The data of the page. resources/page/data.js says how the script uses each part.
namespace opscope::html {

/// -1 for kNone.
inline Json index_json(std::uint32_t index) {
    return index == kNone ? Json(-1) : Json(index);
}

/// `first` says which rooms start open.
Json room_json(const Atlas& atlas, const Room& room, const Diagram& first);

/// What every element is called and where it is drawn.
Json elements_json(const Atlas& atlas, const Hierarchy& hierarchy);

/// The ids and names of all nodes, also of those that are written inside another.
Json nodes_json(const Hierarchy& hierarchy);

/// For kNone, of the model.
Json details_json(const Subject& subject, ElementId id);

/// The changes, the findings and the profile, as far as there are any.
Json lists_json(const Subject& subject, const Theme& theme);

}  // namespace opscope::html
