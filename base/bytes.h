#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace opscope {

/// Read-only bytes, and whatever keeps them alive: a buffer or a mapped file.
struct Bytes {
    std::string_view view;
    std::shared_ptr<const void> owner;

    static Bytes own(std::string bytes) {
        auto owner = std::make_shared<const std::string>(std::move(bytes));
        return {*owner, owner};
    }
    /// `part` must lie inside `view`.
    Bytes sub(std::string_view part) const { return {part, owner}; }
};

}  // namespace opscope
