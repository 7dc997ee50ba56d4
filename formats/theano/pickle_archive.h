#pragma once

#include "base/unpack_budget.h"
#include "formats/pickle/pickle.h"

// The zip that `pkl_utils.dump` writes: a pickle, and a NumPy file for each of its arrays.
namespace opscope::theano {

bool is_pickle_archive(std::string_view bytes);

/// Throws InputError.
pickle::Pickle parse_pickle_archive(const Bytes& archive, UnpackBudget& budget, const Progress& progress);

}  // namespace opscope::theano
