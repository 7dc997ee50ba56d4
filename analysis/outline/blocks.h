#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/outline/node_scopes.h"
#include "analysis/outline/roles.h"

// The main nodes of one graph as a tree. Any block can be folded to a point without making a cycle.
namespace opscope::outline {

using BlockId = std::uint32_t;

enum class BlockKind : std::uint8_t {
    Node,
    Named,    ///< a scope, or one piece of a scope that a path leaves and enters again
    Series,   ///< its children are repeats of one another
    Repeat,   ///< one turn of a pattern that has no scope of its own
    Region,   ///< it has one entry and one exit, or lies between scopes
    Layer,    ///< a node, and the simple nodes that follow from it alone
    Stretch,  ///< a piece of a long list of blocks, cut where few edges cross
};

struct Block {
    BlockKind kind = BlockKind::Node;
    /// Its scope below that of the block around it, or else what the names of its weights share. May be empty.
    std::string name;
    NodeIndex node = kNone;
    std::vector<BlockId> children;  ///< in an order of computing that does not depend on the file's
    std::uint32_t nodes = 1;        ///< main nodes
    std::uint64_t form = 0;         ///< the same for equal ops, attributes, element types and wiring
    std::uint64_t sizes = 0;        ///< the same for equal shapes of the weights
    bool has_scope = false;         ///< its name is that of a scope
    bool has_weights = false;
};

struct Blocks {
    Roles roles;
    NodeScopes scopes;
    /// A block comes after its children. The last is the whole graph, which has at most four children.
    std::vector<Block> blocks;
    /// By node: the main node that it serves, or itself.
    std::vector<NodeIndex> host_of;
    /// By node: the place of its host in a walk through the tree.
    std::vector<std::uint32_t> place_of;

    const Block& root() const { return blocks.back(); }
    /// The main nodes in the block, in order.
    std::vector<NodeIndex> nodes_in(BlockId id) const;
};

/// `inputs` is as for `find_roles`. Takes near-linear time.
Blocks find_blocks(const Scope& scope, const std::vector<Content>& inputs = {});

}  // namespace opscope::outline
