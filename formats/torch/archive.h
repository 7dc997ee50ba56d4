#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/torch/document.h"
#include "graph/array.h"
#include "graph/expansion.h"

namespace opscope::torch {

/// The members of a .pt2 archive: one program and its weights. Everything here throws InputError.
class Archive {
public:
    Archive(const Bytes& bytes, Expansion& expansion);

    /// "models/model.json".
    std::string program_path() const { return "models/" + program_name_ + ".json"; }
    Document program() const { return document(program_path()); }

    /// A parameter, a buffer or a constant, by its dotted name. Tied ones give the same array. Null if the archive
    /// holds no plain data for it.
    std::shared_ptr<const Array> array(const std::string& name);

    /// What the user should know of what has been read so far.
    std::vector<std::string> notes() const;

private:
    void choose_program();
    Document document(const std::string& path) const;
    std::shared_ptr<const Array> read_array(const std::string& folder, const Document& entry);

    Expansion& expansion_;
    std::map<std::string, Bytes> members_;  ///< by their paths below the archive's one folder
    std::string program_name_;
    std::int64_t program_count_ = 0;
    std::map<std::string, Document> listings_;                    ///< by folder
    std::map<std::string, std::shared_ptr<const Array>> arrays_;  ///< by file, type and layout
    std::int64_t pickled_ = 0;
};

}  // namespace opscope::torch
