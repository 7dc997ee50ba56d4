#include "formats/onnx/external_files.h"

#include <algorithm>
#include <array>

#include "formats/onnx/message.h"

namespace opscope::onnx {
namespace {

enum class Proto : std::uint8_t { Model, Training, Function, Graph, Node, Attribute, Sparse, Tensor };

/// A field that may lead to a tensor.
struct Nesting {
    Proto outer;
    std::uint32_t field;
    Proto inner;
};

constexpr auto kNestings = std::to_array<Nesting>({
    {Proto::Model, 7, Proto::Graph},         {Proto::Model, 20, Proto::Training},
    {Proto::Model, 25, Proto::Function},     {Proto::Training, 1, Proto::Graph},
    {Proto::Training, 2, Proto::Graph},      {Proto::Function, 7, Proto::Node},
    {Proto::Function, 11, Proto::Attribute}, {Proto::Graph, 1, Proto::Node},
    {Proto::Graph, 5, Proto::Tensor},        {Proto::Graph, 15, Proto::Sparse},
    {Proto::Node, 5, Proto::Attribute},      {Proto::Attribute, 5, Proto::Tensor},
    {Proto::Attribute, 10, Proto::Tensor},   {Proto::Attribute, 6, Proto::Graph},
    {Proto::Attribute, 11, Proto::Graph},    {Proto::Attribute, 22, Proto::Sparse},
    {Proto::Attribute, 23, Proto::Sparse},   {Proto::Sparse, 1, Proto::Tensor},
    {Proto::Sparse, 2, Proto::Tensor},
});

void add_location(std::string_view tensor, std::set<std::string>& files) {
    std::string_view location;
    bool is_external = false;
    for (Message message(tensor); message.next();) {
        if (message.field() == 13) {
            const auto [key, value] = read_string_pair(message.bytes());
            location = key == "location" ? value : location;
        } else if (message.field() == 14) {
            is_external = message.integer() == 1;
        }
    }
    if (is_external) {
        files.emplace(location);
    }
}

}  // namespace

std::set<std::string> external_files(std::string_view model) {
    std::set<std::string> files;
    std::vector<std::pair<Proto, std::string_view>> open{{Proto::Model, model}};
    while (!open.empty()) {
        const auto [proto, bytes] = open.back();
        open.pop_back();
        if (proto == Proto::Tensor) {
            add_location(bytes, files);
            continue;
        }
        for (Message message(bytes); message.next();) {
            const auto* nesting =
                std::ranges::find(kNestings, std::pair(proto, message.field()),
                                  [](const Nesting& each) { return std::pair(each.outer, each.field); });
            if (nesting != kNestings.end()) {
                open.emplace_back(nesting->inner, message.bytes());
            }
        }
    }
    return files;
}

}  // namespace opscope::onnx
