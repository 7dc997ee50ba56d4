#pragma once

#include <string_view>

namespace opscope {

/// Whether the name is one of `names`, which have spaces between them.
inline bool among(std::string_view name, std::string_view names) {
    for (std::size_t at = 0; (at = names.find(name, at)) != std::string_view::npos; at += name.size() + 1) {
        if ((at == 0 || names[at - 1] == ' ') && (at + name.size() == names.size() || names[at + name.size()] == ' ')) {
            return true;
        }
    }
    return false;
}

}  // namespace opscope
