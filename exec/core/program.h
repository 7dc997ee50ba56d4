#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/definition.h"
#include "exec/core/route.h"
#include "graph/sparse_matrix.h"

// A lowered graph: kernels in order, over numbered values. It holds nothing that a run changes.
namespace opscope::exec {

class Call;

/// A value of a Program. The default is an optional value that was left out.
struct Slot {
    std::uint32_t id = 0;

    explicit operator bool() const { return id != 0; }
    auto operator<=>(const Slot&) const = default;
};

using Slots = std::vector<Slot>;

/// Where a kernel can run, and where it should.
enum class Affinity : std::uint8_t {
    Host,      ///< it has no device form, so it is a fallback in a run on a device
    Anywhere,  ///< it uses only Backend primitives; on the host when its data is only shape arithmetic
    Creates,   ///< like Anywhere, but makes large arrays from small ones
    View,      ///< it does little or no work, so it follows its input
    Metadata,  ///< it belongs on the host, as a shape does
    Transfer,
    Refused,  ///< it stands for a node that has no kernel
};

/// How a kernel reads an input.
enum class Use : std::uint8_t {
    Data,   ///< where the kernel runs
    Host,   ///< on the host, as an index, a size or a condition
    Shape,  ///< only its shape, wherever it is
};

/// One for each position; the last stands for all that follow.
using Uses = std::vector<Use>;

inline Use use_at(const Uses& uses, std::size_t position) {
    return uses[position < uses.size() ? position : uses.size() - 1];
}

struct Kernel {
    std::string_view name;
    Affinity affinity = Affinity::Host;
    Uses uses{Use::Data};  ///< of its inputs
    std::function<void(Call&)> run;
    /// With Affinity::Host, what exactly the device lacks, where that is less than the whole kernel.
    std::string lacking;
    /// Its inputs are a condition, the values for true and the values for false. Only one set is computed.
    bool lazy = false;
    Route route;  ///< of a kernel with bodies

    Use use(std::size_t input) const { return use_at(uses, input); }
};

enum class Place : std::uint8_t { Host, Device };

using SiteId = std::uint32_t;

/// One use of one source node.
struct Site {
    SiteId parent = kNone;
    std::uint32_t number = 0;  ///< the last part of its path
    const Graph* graph = nullptr;
    const Node* node = nullptr;
    Slots inputs;  ///< of the node
    Slots outputs;
    const OpDefinition* definition = nullptr;
};

struct Block;

struct Step {
    Kernel kernel;
    Slots inputs;
    Slots outputs;
    std::vector<Block> bodies;
    SiteId site = kNone;  ///< kNone for a transfer of an output of the graph

    // Set by placement.
    Place place = Place::Host;  ///< of a transfer, where it goes to
    std::string host_reason;    ///< why it is on the host in a run on a device
    bool fallback = false;
    bool added = false;          ///< a transfer that the file does not record
    std::uint32_t position = 0;  ///< of an added transfer: among the inputs of its site

    // Set by planning.
    std::uint32_t id = 0;        ///< counts through all blocks
    Slots captures;              ///< values of outer blocks that its bodies read
    Slots releases;              ///< values that nothing reads afterwards
    std::uint64_t expiring = 0;  ///< bit k: input k may be overwritten if nothing else views it
    bool always = true;          ///< false when it is needed only by one side of a conditional
};

/// The top level, or the body of a loop or a branch. Its steps may read the values of the blocks around it.
struct Block {
    Slots inputs;
    std::vector<Step> steps;
    Slots outputs;
    /// A Use for each input and output as the owning kernel sees them, like Kernel::uses.
    Uses input_uses{Use::Data};
    Uses output_uses{Use::Data};

    // Set by planning.
    bool lazy = false;  ///< some step is
    Slots leftovers;    ///< its own values that may outlive its steps; in a lazy block all of them, sorted
};

struct SlotInfo {
    DType dtype = DType::Unknown;
    const Array* constant = nullptr;
    const Value* leaf = nullptr;  ///< the input, shared variable or constant that it stands for
    SiteId site = kNone;          ///< that makes it
    Place place = Place::Host;
    /// Of a value that exists only while lowering, such as a slice: its start, stop and step.
    Slots parts;
    /// Of a constant's copy on the device, which is made before the first call: the constant.
    Slot copy_of;
    /// Of a sparse matrix, whose parts are its values, indices, pointers and shape.
    std::optional<SparseFormat> sparse_format;
    /// It is one of the parts of a sparse input, shared variable or constant, and is loaded once.
    bool is_part_of_leaf = false;
    /// It stands for strings, and its int64 elements are positions in Program::texts.
    bool is_text = false;

    bool is_constant() const {
        return constant != nullptr || copy_of || is_part_of_leaf ||
               (leaf != nullptr && leaf->kind == ValueKind::Constant);
    }
};

struct Program {
    Block top;
    std::vector<SlotInfo> slots = std::vector<SlotInfo>(1);
    std::vector<Site> sites;
    std::deque<Array> arrays;  ///< constants that lowering made
    std::vector<std::string> texts;
    std::uint32_t step_count = 0;
    Place target = Place::Host;  ///< where it is meant to run

    const SlotInfo& operator[](Slot slot) const { return slots[slot.id]; }
    SlotInfo& operator[](Slot slot) { return slots[slot.id]; }
    Slot add_slot(SlotInfo info);
    /// The elements of a value as the graph means them: strings, if it is text.
    Array decoded(Slot slot, const Array& elements) const;
    /// Empty for kNone.
    NodePath path(SiteId site) const;
};

/// Calls `visit` with each value that a step reads, itself or in its bodies. Needs the step's captures.
template <class Visit>
void for_each_read(const Step& step, const Visit& visit) {
    for (const Slots* slots : {&step.inputs, &step.captures}) {
        for (const Slot slot : *slots) {
            if (slot) {
                visit(slot);
            }
        }
    }
}

/// Visits the steps of a block and of all bodies inside it, outer before inner.
void for_each_step(const Block& block, const std::function<void(const Step&)>& visit);

}  // namespace opscope::exec
