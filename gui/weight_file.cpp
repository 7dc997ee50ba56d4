#include "gui/weight_file.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.h"
#include "base/file_ledger.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/npz.h"
#include "graph/array_conversion.h"
#include "graph/narrow_types.h"

namespace opscope {
namespace {

Array for_numpy(const Array& array) {
    if (array.dtype() == DType::String || !numpy_code(array.dtype()).empty()) {
        return array;
    }
    const Array wide = widened(array);
    return is_float(wide.dtype()) ? rounded_to(wide, DType::Float32) : wide;
}

}  // namespace

std::string weight_file_stem(const StoredWeight& weight) {
    constexpr std::size_t kLongestStem = 160;
    std::string stem = weight.name.substr(0, kLongestStem);
    const auto is_odd = [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '.' && letter != '-';
    };
    std::ranges::replace_if(stem, is_odd, '_');
    stem.erase(0, stem.find_first_not_of("._-"));
    return stem.empty() ? "weight" : stem;
}

std::string write_weights(const std::string& path, std::span<const StoredWeight> weights) {
    refuse_if_input(path, "the weights");
    if (weights.size() != 1 && !path.ends_with(".npz")) {
        throw InputError(printable(path) + ": several weights need an .npz");
    }
    if (!path.ends_with(".npz") && !path.ends_with(".npy")) {
        write_file(path, weights.front().array->bytes().view);
        return "";
    }
    std::vector<NamedArray> arrays;
    std::set<std::string> names;
    std::string remark;
    for (const StoredWeight& weight : weights) {
        std::string name = weight_file_stem(weight);
        while (!names.insert(name).second) {
            name += "_" + std::to_string(arrays.size());
        }
        arrays.push_back({name, for_numpy(*weight.array)});
        if (const DType saved = arrays.back().array.dtype(); saved != weight.array->dtype()) {
            remark = "NumPy has no " + std::string(dtype_name(weight.array->dtype())) + ", so that is saved as " +
                     std::string(dtype_name(saved)) + ".";
        }
    }
    write_file(path, path.ends_with(".npy") ? npy_bytes(arrays.front()) : npz_bytes(arrays));
    return remark;
}

}  // namespace opscope
