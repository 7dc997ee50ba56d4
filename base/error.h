#pragma once

#include <stdexcept>

namespace opscope {

/// Bad usage, or a file that cannot be read or written. The command line exits with 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The graph could not be run: a node failed, an op has no kernel, or the device is absent. Exits with 3.
class RunError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The user stopped the work.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace opscope
