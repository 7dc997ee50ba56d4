// Puts rooms inside one another, innermost first. A spot is an item of a room with its place, a wire is an edge, and a
// strand is one line of an edge, which has several where it meets the gates of an open group.
/* global spaceOut */
/* exported arrange, strandPath */

const FRAME_PADDING = 6;
const TITLE_MARGIN = 9;
const LEAST_GAP = 12;
const ARROW_LENGTH = 7;

function gatesOf(spot, indices) {
  return spot.inside ? indices.map((index) => spot.inside.spots[index]) : [];
}

/** From the centre of the frame. */
function portOf(spot, gate) {
  return spot.inside.inset.x + gate.x - spot.width / 2;
}

/** Between two open groups, a value leaves through its own gate and enters through its own. */
function pairGates(exits, entries) {
  const partner = (gate, others) => others.find((other) => other.item.element === gate.item.element) || others[0];
  const pairs = exits.map((exit) => [exit, partner(exit, entries)]);
  const alone = entries.filter((entry) => !pairs.some(([, paired]) => paired === entry));
  pairs.push(...alone.map((entry) => [partner(entry, exits), entry]));
  return pairs.length ? pairs : [[]];
}

function wireOf(edge, spots) {
  const [from, to] = [spots[edge.from], spots[edge.to]];
  const strands = pairGates(gatesOf(from, edge.fromGates), gatesOf(to, edge.toGates)).map(([exit, entry]) => ({
    start: exit || from,
    end: entry || to,
    fromPort: exit ? portOf(from, exit) : 0,
    toPort: entry ? portOf(to, entry) : edge.slot,
  }));
  strands.sort((first, second) => first.fromPort + first.toPort - (second.fromPort + second.toPort));
  return {
    edge,
    from,
    to,
    strands,
    segment: spots[edge.segment],
    hasArrow: Boolean(edge.tip) && strands[0].end === to,
  };
}

/** Each layer has a gap where edges bend, a head for labels and arrows, and a body for the boxes. */
function stackLayers(room, spots, wires) {
  const bands = Array.from({ length: room.layers }, (_, layer) => ({ gap: layer ? LEAST_GAP : 0, head: 0, body: 0 }));
  const widen = (spot, part, size) => {
    bands[spot.item.top][part] = Math.max(bands[spot.item.top][part], size);
  };
  const bend = (spot, travel) => widen(spot, "gap", Math.min(2.1 * Math.sqrt(Math.abs(travel)), 120));
  spots.forEach((spot) => widen(spot, "body", spot.height));
  for (const { edge, from, to, segment, strands, hasArrow } of wires) {
    widen(to, "head", hasArrow ? -edge.labelTop : 0);
    for (const { fromPort, toPort } of strands) {
      if (segment) {
        bend(segment, segment.x - from.x - fromPort);
      }
      bend(to, to.x + toPort - (segment ? segment.x : from.x + fromPort));
    }
  }
  let height = 0;
  for (const band of bands) {
    band.top = height + band.gap;
    height = band.top + band.head + band.body;
    band.bottom = height;
  }
  for (const spot of spots) {
    const band = bands[spot.item.top];
    spot.y = band.bottom - band.body / 2;
    spot.bandTop = band.top;
    spot.bandBottom = bands[spot.item.bottom].bottom;
  }
  return height;
}

/** Puts the title where no edge comes in, which may widen the frame. */
function enframe(inside) {
  const { titleWidth, titleHeight } = inside.room.frame;
  const needed = titleWidth + 2 * TITLE_MARGIN;
  const entries = inside.spots.filter((spot) => spot.item.role === "entry").map((spot) => spot.x + FRAME_PADDING);
  entries.sort((first, second) => first - second);
  const width = inside.width + 2 * FRAME_PADDING;
  let start = entries.reduce((free, x) => (x - free < needed ? x : free), 0);
  let addedOnLeft = 0;
  if (entries.length && start + needed > width && entries[0] + 30 > width - start) {
    addedOnLeft = needed - entries[0];
    start = 0;
  }
  inside.title = { x: start + TITLE_MARGIN, y: FRAME_PADDING };
  inside.inset = { x: FRAME_PADDING + addedOnLeft, y: titleHeight + FRAME_PADDING + (entries.length ? 0 : 10) };
  return {
    inside,
    width: Math.max(width + addedOnLeft, start + needed),
    height: inside.inset.y + inside.height + FRAME_PADDING,
  };
}

function arrange(readRoom, openRooms, index = 0) {
  const room = readRoom(index);
  const spots = room.items.map((item) => {
    if (openRooms.has(item.room)) {
      return { item, ...enframe(arrange(readRoom, openRooms, item.room)) };
    }
    return { item, width: item.width || 0, height: item.height || 0 };
  });
  const wires = room.edges.map((edge) => wireOf(edge, spots));
  const width = spaceOut(room, spots, wires);
  return { room, spots, wires, width, height: stackLayers(room, spots, wires) };
}

/** Path data in the picture, where the room starts at `origin`. An edge at a gate runs on to the frame. */
function strandPath(inside, origin, { edge, from, to, segment, hasArrow }, { fromPort, toPort }) {
  let x = from.x + fromPort;
  let y = from.item.role === "entry" ? -inside.inset.y : from.y + from.height / 2;
  const at = (across, down) => `${(origin.x + across).toFixed(1)},${(origin.y + down).toFixed(1)}`;
  let path = `M${at(x, y)}`;
  const goTo = (nextX, nextY) => {
    const middle = (y + nextY) / 2;
    const isVertical = Math.abs(nextX - x) < 0.2;
    path += isVertical ? `L${at(nextX, nextY)}` : `C${at(x, middle)} ${at(nextX, middle)} ${at(nextX, nextY)}`;
    [x, y] = [nextX, nextY];
  };
  goTo(x, from.bandBottom);
  if (segment) {
    goTo(segment.x, segment.bandTop);
    goTo(segment.x, segment.bandBottom);
  }
  goTo(to.x + toPort, to.bandTop);
  const roof = to.y - to.height / 2;
  if (hasArrow) {
    goTo(x, roof + edge.funnelTop);
    goTo(to.x + edge.tip[0], roof - ARROW_LENGTH);
    goTo(x, roof + edge.tip[1] - ARROW_LENGTH);
  } else {
    goTo(x, to.item.role === "exit" ? inside.height + FRAME_PADDING : roof);
  }
  return path;
}
