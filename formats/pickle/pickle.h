#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/progress.h"
#include "graph/array.h"

// A Python pickle as inert data. Where Python would call something, this records what it would call.
namespace opscope::pickle {

enum class Kind : std::uint8_t {
    None,
    Bool,
    Integer,
    Real,
    Text,
    Bytes,  ///< also Python 2's str
    Tuple,
    List,
    Set,
    Dict,      ///< items are key, value, key, value
    Global,    ///< items are the module and the name
    Instance,  ///< items are the fields below
    Opaque,    ///< a persistent id, an extension code, an integer past 64 bits
};

/// The items of an Instance.
enum Field : std::uint8_t { kCallable, kArguments, kState, kListItems, kDictItems, kFieldCount };

using Ref = std::uint32_t;

/// The objects of one pickle. They form a graph with cycles, so they live here and refer to each other by index.
class Arena {
public:
    static constexpr Ref kNoneRef = 0;

    explicit Arena(Bytes bytes);

    Ref add_number(Kind kind, std::int64_t value);
    Ref add_real(double value);
    /// `text` must lie in the pickle's own bytes.
    Ref add_view(Kind kind, std::string_view text);
    Ref add_copy(Kind kind, std::string text);
    Ref add_container(Kind kind, std::span<const Ref> items);
    void append(Ref container, std::span<const Ref> items);
    void set_item(Ref container, std::size_t position, Ref item) { items_[cells_[container].first + position] = item; }

    Kind kind(Ref ref) const { return cells_[ref].kind; }
    std::int64_t integer(Ref ref) const { return cells_[ref].integer; }
    double real(Ref ref) const { return cells_[ref].real; }
    std::string_view text(Ref ref) const { return {cells_[ref].characters, cells_[ref].size}; }
    /// Empty for what is no container. Valid until the arena next changes.
    std::span<const Ref> items(Ref ref) const;

    /// The value under a text key, or kNoneRef, also for what is no dict. The dict must be complete.
    Ref find(Ref dict, std::string_view key) const;

    /// Makes an object stand for an array that is stored outside the opcodes.
    void attach_array(Ref ref, Array array) { arrays_.insert_or_assign(ref, std::move(array)); }
    /// Null for any other object.
    const Array* attached_array(Ref ref) const { return arrays_.contains(ref) ? &arrays_.at(ref) : nullptr; }

    /// Shares the pickle's buffer only where that does not keep a large file alive for a small array.
    Bytes keep(std::string_view part) const;
    std::size_t size() const { return cells_.size(); }
    std::string_view source() const { return bytes_.view; }

private:
    struct Cell {
        Kind kind = Kind::None;
        std::uint8_t room_log2 = 0;  ///< 0 when a container has no room to spare
        std::uint32_t size = 0;
        union {
            std::int64_t integer = 0;
            double real;
            const char* characters;
            std::size_t first;
        };
    };

    Ref add(Cell cell);

    Bytes bytes_;
    std::deque<Cell> cells_;
    std::vector<Ref> items_;
    std::deque<std::string> copies_;
    std::unordered_map<Ref, Array> arrays_;
    /// Of the large dicts that were searched: many objects may share one.
    mutable std::unordered_map<Ref, std::unordered_map<std::string_view, Ref>> indexes_;
};

struct Pickle {
    Arena arena;
    Ref root = Arena::kNoneRef;
    std::size_t end = 0;  ///< the offset after the STOP opcode
};

/// Gives the array that a persistent id stands for.
using ArrayLoader = std::function<Array(std::string_view id)>;

/// Reads protocols 0 to 5, also as joblib writes them. Throws an InputError that gives the byte offset.
Pickle parse(Bytes bytes, const Progress& progress = {}, const ArrayLoader& load_array = {});

/// Whether the bytes begin as a pickle of an object or a container does.
bool looks_like_pickle(std::string_view bytes);

}  // namespace opscope::pickle
