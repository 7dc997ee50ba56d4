#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/yaml/document.h"
#include "graph/attribute.h"

// Types, attributes and arrays in the YAML graph format, both ways.
namespace opscope::yaml {

Type read_type(const Item& item);

/// Large arrays by their digest: what the .npz beside a graph holds.
using ArrayStore = std::map<std::string, Array>;

class ValueReader {
public:
    ValueReader(ArrayStore store, UnpackBudget& budget) : store_(std::move(store)), budget_(budget) {}

    /// From a map's `data`, `fill`, `hex`, `digest`, `shape` and `dtype`; null when it has none of them.
    std::shared_ptr<const Array> read_array(const Item& map, const Type& type);
    /// From a map that also has the `type`. Never null.
    std::shared_ptr<const Array> read_typed_array(const Item& map);
    Attribute read_attribute(const Item& item, int depth = 0);
    /// From the file of arrays; null if it has none of that name.
    const Array* stored(const std::string& name) const;

private:
    Array read_contents(const Item& map, DType dtype, std::vector<std::int64_t> shape);

    ArrayStore store_;
    UnpackBudget& budget_;
};

class ValueWriter {
public:
    /// The keys that hold an array whose value has this type, each after ", ".
    std::string array_keys(const Array& array, const Type& type);
    std::string attribute(const Attribute& value);

    /// The arrays that were written as a digest, in types that NumPy has.
    const ArrayStore& store() const { return store_; }

private:
    ArrayStore store_;
};

}  // namespace opscope::yaml
