#pragma once

#include <string>

#include "diagram/diagram.h"

namespace opscope {

/// A laid-out diagram as DOT, with the attributes that d3viz's files have. A graph that Graphviz could take
/// minutes over carries its positions, and the `layout` attribute that makes Graphviz keep them.
std::string write_dot(const Diagram& diagram);

}  // namespace opscope
