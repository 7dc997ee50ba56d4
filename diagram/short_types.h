#pragma once

#include <map>
#include <string>

#include "diagram/hierarchy.h"

namespace opscope {

/// Writes types in few characters: "b×s×384" for "float32[batch_size,sequence_length,384]".
class ShortTypes {
public:
    explicit ShortTypes(const Model& model);

    /// Printable. Empty if nothing is known. The model's usual element type is left out.
    std::string text(const Type& type) const;
    /// The same, to stand between brackets.
    std::string bare_text(const Type& type) const;
    /// The same without the shape.
    std::string element_text(const Type& type) const;
    /// Says what is left out and what the letters stand for.
    std::string key() const;

private:
    void add_letter(const std::string& word);
    std::string size_text(const Dim& dim) const;

    DType usual_ = DType::Unknown;
    bool is_usually_on_gpu_ = false;
    std::map<std::string, std::string, std::less<>> letters_;  ///< by the name of an axis
};

}  // namespace opscope
