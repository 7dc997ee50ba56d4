#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/unpack_budget.h"
#include "formats/side_files.h"
#include "graph/array.h"

namespace opscope::onnx {

/// Reads the TensorProtos of one file. Raw and external data are mapped, never copied or touched.
class TensorReader {
public:
    TensorReader(Bytes file, std::string path, const LoadOptions& options, UnpackBudget& budget)
        : file_(std::move(file)), side_files_(std::move(path), options), budget_(budget) {}

    NamedArray read(std::string_view message);
    /// A SparseTensorProto, written out in full.
    NamedArray read_sparse(std::string_view message);

    /// To be told of each tensor that is stepped over. Reading its header can make megabytes around it resident,
    /// so the file's pages are given back every so often.
    void pass_over(std::string_view message);

    /// The files of external data that do not exist. Their arrays have no data.
    const std::set<std::string>& missing_files() const { return missing_; }

private:
    struct Fields;
    Array assemble(Fields& fields);
    std::optional<Bytes> external(const Fields& fields, std::int64_t size);

    Bytes file_;
    SideFiles side_files_;
    UnpackBudget& budget_;
    std::size_t bytes_passed_ = 0;
    std::map<std::string, Bytes> mapped_;
    std::set<std::string> missing_;
};

/// A TypeProto.
Type read_type(std::string_view message, int depth = 0);

}  // namespace opscope::onnx
