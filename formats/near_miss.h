#pragma once

#include <string>
#include <string_view>

namespace opscope {

inline constexpr std::string_view kExportFromTorch =
    R"(export the module with torch.export.save(torch.export.export(module, example_inputs), "model.pt2"))";

/// What a file is, and what to do, when it is something that people mistake for a graph. Empty otherwise.
std::string near_miss(std::string_view bytes);

/// The same for text in which no reader has found a graph. A dump may well be pasted together with such text.
std::string near_miss_in_text(std::string_view text);

}  // namespace opscope
