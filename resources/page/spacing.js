// Moves the items of a room apart when groups in it are open. Their layers, their order, and which edges run straight
// stay as diagram/layout/ chose them.
/* exported spaceOut */

const BOX_MARGIN = 9;
const RELAXATIONS = 8;

/** How far right of its upper item the lower one lies when the link is vertical. */
function linkOffset(link, wires) {
  const { edge, strands } = wires[link.edge];
  const { fromPort, toPort } = strands[(strands.length - 1) >> 1];
  return (link.upper === edge.from ? fromPort : 0) - (link.lower === edge.to ? toPort : 0);
}

/** Blocks are items that straight edges join, in order from left to right. Each item gets its `shift` in its block. */
function makeBlocks(room, spots, wires) {
  const blocks = [];
  const straight = room.links.filter((link) => link.isStraight);
  straight.sort((first, second) => spots[first.lower].item.top - spots[second.lower].item.top);
  for (const link of straight) {
    spots[link.lower].shift = spots[link.upper].shift + linkOffset(link, wires);
  }
  for (const { item, shift } of spots) {
    blocks[item.block] = blocks[item.block] || { x: item.x - shift, onLeft: [], onRight: [], pulls: [] };
  }
  const blockOf = (index) => blocks[spots[index].item.block];
  for (const [left, right] of room.neighbours) {
    const distance = spots[left].right + spots[right].left + spots[left].shift - spots[right].shift;
    blockOf(right).onLeft.push({ other: blockOf(left), distance });
    blockOf(left).onRight.push({ other: blockOf(right), distance: -distance });
  }
  for (const link of room.links.filter(({ upper, lower }) => blockOf(upper) !== blockOf(lower))) {
    const distance = linkOffset(link, wires) + spots[link.upper].shift - spots[link.lower].shift;
    blockOf(link.lower).pulls.push({ other: blockOf(link.upper), distance });
    blockOf(link.upper).pulls.push({ other: blockOf(link.lower), distance: -distance });
  }
  return blocks;
}

function clampedLeft(block, x, key) {
  return block.onLeft.reduce((bound, { other, distance }) => Math.max(bound, other[key] + distance), x);
}

function clampedRight(block, x, key) {
  return block.onRight.reduce((bound, { other, distance }) => Math.min(bound, other[key] + distance), x);
}

function wishOf({ x, pulls }) {
  return pulls.length ? pulls.reduce((sum, { other, distance }) => sum + other.x + distance, 0) / pulls.length : x;
}

/** Pushing overlaps to the right keeps every limit, as does pushing them to the left, and so does their mean. */
function removeOverlaps(blocks) {
  for (const block of blocks) {
    block.pushedRight = clampedLeft(block, block.x, "pushedRight");
  }
  for (const block of blocks.slice().reverse()) {
    block.pushedLeft = clampedRight(block, block.x, "pushedLeft");
    block.x = (block.pushedLeft + block.pushedRight) / 2;
  }
}

function relax(blocks) {
  const thereAndBack = blocks.concat(blocks.slice().reverse());
  removeOverlaps(blocks);
  for (let round = 0; round < RELAXATIONS; ++round) {
    for (const block of thereAndBack) {
      block.x = clampedLeft(block, clampedRight(block, wishOf(block), "x"), "x");
    }
  }
}

/** Moves all to start at 0, and closes every vertical strip that holds nothing. Returns the width. */
function closeUp(spots) {
  let closed = -Infinity;
  let width = 0;
  for (const spot of spots.slice().sort((first, second) => first.x - first.left - (second.x - second.left))) {
    closed = Math.max(closed, spot.x - spot.left - width);
    spot.x -= closed;
    width = Math.max(width, spot.x + spot.right);
  }
  return width;
}

/** Sets `x`, the centre of each spot, and returns the width of the room. */
function spaceOut(room, spots, wires) {
  for (const spot of spots) {
    const half = spot.inside ? spot.width / 2 + BOX_MARGIN : 0;
    spot.left = Math.max(spot.item.left, half);
    spot.right = Math.max(spot.item.right, half);
    spot.x = spot.item.x;
    spot.shift = 0;
  }
  if (spots.some((spot) => spot.inside)) {
    const blocks = makeBlocks(room, spots, wires);
    relax(blocks);
    for (const spot of spots) {
      spot.x = blocks[spot.item.block].x + spot.shift;
    }
  }
  return closeUp(spots);
}
