#pragma once

#include <string>
#include <vector>

#include "base/unpack_budget.h"
#include "graph/array.h"

// NumPy's array files. Only numbers are read: an array of text, dates or Python objects comes without its data.
namespace opscope {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Throws InputError.
Array parse_npy(const Bytes& bytes);

/// The arrays of an .npz in the order stored, or the one array of an .npy, named after its file.
/// Throws an InputError that names the file and the array.
std::vector<NamedArray> read_arrays(const std::string& path, const Limits& limits = {});

/// The same for bytes in memory, which may be gzipped; `path` stands in messages.
std::vector<NamedArray> parse_arrays(const Bytes& bytes, const std::string& path, UnpackBudget& budget);

/// The same arrays always give the same bytes. Throws InputError, also for a type that NumPy lacks.
std::string npy_bytes(const NamedArray& named);
std::string npz_bytes(const std::vector<NamedArray>& arrays);
void write_npz(const std::string& path, const std::vector<NamedArray>& arrays);

}  // namespace opscope
