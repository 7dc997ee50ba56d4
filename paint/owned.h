#pragma once

#include <memory>

namespace opscope {

template <auto Release>
struct Releaser {
    void operator()(auto* object) const { Release(object); }
};

/// An object of a C library, with the function that releases it.
template <class Object, auto Release>
using Owned = std::unique_ptr<Object, Releaser<Release>>;

}  // namespace opscope
