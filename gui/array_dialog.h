#pragma once

#include <QWidget>

#include "graph/array.h"

namespace opscope {

/// Opens a table of all elements of a numeric array. Its last axis runs across, and the others down.
void show_elements(QWidget* parent, const QString& name, const Array& array);

}  // namespace opscope
