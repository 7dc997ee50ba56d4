#pragma once

#include "exec/lower/lowering.h"

// Reading the attributes and the optional inputs and outputs of an ONNX node.
namespace opscope::exec::onnx {

using Reals = std::vector<double>;

/// Whether the node has this output.
bool wants(const Lowering& n, std::size_t output);

/// List attributes; empty when absent. `reals` also looks for the tensor NAME_as_tensor.
Reals reals(const Lowering& n, const std::string& name);
std::vector<std::string> texts(const Lowering& n, std::string_view name);
/// The position of a text attribute among `options`, which are separated by spaces; the first is the default.
int choice(const Lowering& n, std::string_view name, std::string_view options);
/// An attribute that holds an element type.
DType dtype_attribute(const Lowering& n, std::string_view name, DType otherwise);
/// Integers that older opsets give as an attribute and newer ones as an input. May be left out.
Slot attribute_or_input(const Lowering& n, std::string_view name, std::size_t position);
/// Refuses the node if it has one of these inputs.
void refuse_inputs(const Lowering& n, std::initializer_list<std::size_t> positions);

}  // namespace opscope::exec::onnx
