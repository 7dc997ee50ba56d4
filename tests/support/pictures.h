#pragma once

#include <QString>
#include <memory>
#include <string>

#include "diagram/diagram.h"

namespace opscope::testing {

/// `#0 Dot(x, w)`, then `#1`, an OpFromGraph that holds a Tanh and passes its second input straight through,
/// then `#2`, an Add of the two results that gives float64. The first input is called `first_name`.
Model nested_model(const std::string& first_name = "x");

/// Writes it in the YAML format.
void save_model(const Model& model, const QString& path);

/// With every group open.
Diagram diagram_of(Model model, Overlay overlay = {});

/// The box's lines, joined by "|".
std::string text_of(const Box& box);

}  // namespace opscope::testing
