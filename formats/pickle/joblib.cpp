#include "formats/pickle/joblib.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/pickle/numpy.h"

namespace opscope::pickle {
namespace {

// Where a pickled dtype keeps these in its state.
constexpr std::size_t kItemSize = 5;
constexpr std::size_t kFlags = 7;
constexpr std::int64_t kHasObjects = 1;

/// The state gives it for text and records. For other types it is in the code, as in "f8".
std::int64_t item_size(const Object& dtype) {
    const std::int64_t stated = dtype.state().at(kItemSize).integer().value_or(-1);
    const std::string_view code = dtype.arguments().at(0).text();
    return stated >= 0 || code.empty() ? stated : parse_integer(code.substr(1)).value_or(-1);
}

}  // namespace

std::optional<JoblibLayout> joblib_layout(const Object& description) {
    if (description.class_name() != "NumpyArrayWrapper") {
        return std::nullopt;
    }
    const Object dtype = description["dtype"];
    if ((dtype.state().at(kFlags).integer().value_or(0) & kHasObjects) != 0) {
        return JoblibLayout{.is_pickled = true};
    }
    constexpr std::size_t kMostAxes = 64;  // NumPy's own limit
    if (description["shape"].size() > kMostAxes) {
        throw InputError("an array has more axes than NumPy allows");
    }
    std::vector<std::int64_t> sizes = to_shape(description["shape"]);
    sizes.push_back(item_size(dtype));
    return JoblibLayout{.is_padded = static_cast<bool>(description["numpy_array_alignment_bytes"]),
                        .bytes = static_cast<std::uint64_t>(element_count(sizes))};
}

std::optional<Array> joblib_array(const Object& description, std::string_view elements) {
    return make_array(description["dtype"], to_shape(description["shape"]), description.arena().keep(elements),
                      description["order"].text() == "F");
}

}  // namespace opscope::pickle
