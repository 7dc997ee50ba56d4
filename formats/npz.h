#pragma once

#include <string>
#include <vector>

#include "base/file_limits.h"
#include "graph/array.h"

// NumPy's array files. Arrays of Python objects are refused, because they are pickles.
namespace opscope {

/// The arrays of an .npz in the order stored, or the one array of an .npy, named after its file.
/// Throws an InputError that names the file and the array.
std::vector<NamedArray> read_arrays(const std::string& path, const Limits& limits = {});

/// The same for bytes in memory; `path` stands in messages.
std::vector<NamedArray> parse_arrays(const Bytes& bytes, const std::string& path, const Limits& limits = {});

/// The same arrays always give the same bytes. Throws InputError, also for a type that NumPy lacks.
void write_npz(const std::string& path, const std::vector<NamedArray>& arrays);

}  // namespace opscope
