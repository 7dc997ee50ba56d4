// Draws the graph with the groups that are open, and tells what is where.
/* global arrange, drawShapes, penAttributes, strandPath, svg */
/* exported Picture */

const SIGN_SIDE = 22;

class Picture {
  constructor(graph, root) {
    this.graph = graph;
    this.root = root;
    this.reset();
  }

  reset() {
    const { doors } = this.graph.overview;
    this.openRooms = new Set(Array.from(doors.keys()).filter((index) => doors[index].startsOpen));
    this.draw();
  }

  draw() {
    const whole = arrange(this.graph.readRoom, this.openRooms);
    this.bounds = { x: 0, y: 0, width: whole.width, height: whole.height };
    this.boxes = [];
    this.boxOf = new Map();
    this.layers = {
      frames: svg("g"),
      edges: svg("g", { fill: "none" }),
      marks: svg("g", { class: "marks" }),
      cards: svg("g"),
    };
    this.drawRoom(whole, { x: 0, y: 0 });
    this.root.replaceChildren(...Object.values(this.layers));
  }

  drawRoom(inside, origin) {
    for (const spot of inside.spots) {
      spot.incoming = spot.incoming || [];
      spot.outgoing = spot.outgoing || [];
      if (spot.item.role === "card" || spot.item.role === "tag") {
        this.drawBox(spot, origin);
      }
    }
    for (const wire of inside.wires) {
      this.drawWire(inside, origin, wire);
    }
  }

  drawBox(spot, origin) {
    const { item, width, height, inside } = spot;
    const rect = { x: origin.x + spot.x - width / 2, y: origin.y + spot.y - height / 2, width, height };
    const canFold = item.room !== undefined && this.graph.overview.doors[item.room].canFold;
    const box = { spot, rect, canFold, element: item.element, isTag: item.role === "tag", isOpen: Boolean(inside) };
    const attributes = { "data-box": this.boxes.length, "aria-expanded": canFold ? box.isOpen : undefined };
    spot.box = box;
    this.boxes.push(box);
    if (!box.isTag) {
      this.boxOf.set(item.element, box);
    }
    if (inside) {
      this.drawFrame(box, attributes);
      this.drawRoom(inside, { x: rect.x + inside.inset.x, y: rect.y + inside.inset.y });
      return;
    }
    const card = drawShapes(item.shapes, rect.x, rect.y, { class: item.role, ...attributes });
    if (canFold) {
      card.append(Picture.sign(1, 0, "Open"));
    }
    box.fill = item.shapes.find((shape) => shape.fill !== "none").fill;
    this.layers.cards.append(card);
  }

  static sign(x, y, hint) {
    return svg("rect", { class: "sign", x, y, width: SIGN_SIDE, height: SIGN_SIDE, rx: 4 }, [svg("title", {}, [hint])]);
  }

  drawFrame(box, attributes) {
    const { x, y, width, height } = box.rect;
    const { room, title } = box.spot.inside;
    const stretched = (shape) => ({ ...shape, width: shape.width + width, height: shape.height + height });
    const heading = drawShapes(room.frame.title, x + title.x, y + title.y, { class: "title", ...attributes });
    if (box.canFold) {
      heading.append(Picture.sign(-6, -4, "Fold"));
    }
    box.fill = room.frame.fill;
    this.layers.frames.append(drawShapes(room.frame.outline.map(stretched), x, y, { class: "frame", ...attributes }));
    this.layers.cards.append(heading, drawShapes(room.frame.corner, x + width, y));
  }

  drawWire(inside, origin, wire) {
    const { edge, to, strands } = wire;
    for (const strand of strands) {
      strand.path = strandPath(inside, origin, wire, strand);
      strand.start.outgoing.push(strand);
      strand.end.incoming.push(strand);
    }
    const d = strands.map((strand) => strand.path).join("");
    const lines = edge.pens.map((pen) => svg("path", { d, ...penAttributes(pen) }));
    const group = svg("g", { class: "edge" }, [
      svg("title", {}, [edge.hint]),
      svg("path", { d, class: "reach" }),
      ...lines,
    ]);
    if (wire.hasArrow) {
      group.append(drawShapes(edge.end, origin.x + to.x, origin.y + to.y - to.height / 2));
    }
    this.layers.edges.append(group);
  }

  /** The box that shows an element: its own, that of its twin or its host, or the folded group around it. */
  boxShowing(id) {
    const { drawnAs } = this.graph.elements[id];
    const candidates = drawnAs < 0 ? [] : [drawnAs, ...this.graph.around(drawnAs)];
    return this.boxOf.get(candidates.find((candidate) => this.boxOf.has(candidate)));
  }

  setOpen(groups, isOpen) {
    const before = this.openRooms.size;
    for (const room of groups.map((group) => this.graph.roomOf.get(group)).filter((index) => index > 0)) {
      if (isOpen) {
        this.openRooms.add(room);
      } else {
        this.openRooms.delete(room);
      }
    }
    if (this.openRooms.size !== before) {
      this.draw();
    }
  }

  /** Opens the groups around the elements. */
  reveal(ids) {
    const drawn = ids.map((id) => this.graph.elements[id].drawnAs).filter((id) => id >= 0);
    this.setOpen(
      drawn.flatMap((id) => this.graph.around(id)),
      true,
    );
  }

  /** The strands from a box on through all gates, and the boxes where they end. */
  static waysOf(box, downward) {
    const strands = [];
    const ends = [];
    const waiting = new Set([box.spot]);
    for (const spot of waiting) {
      for (const strand of downward ? spot.outgoing : spot.incoming) {
        const next = downward ? strand.end : strand.start;
        strands.push(strand);
        if (next.box) {
          ends.push(next.box);
        } else {
          waiting.add(next);
        }
      }
    }
    return { strands, ends };
  }

  /** Rings the selected element and those related to it, and colours its edges. */
  mark(selected, related) {
    const ring = ({ rect }, kind) => {
      const { x, y, width, height } = rect;
      return svg("rect", { class: kind, x: x - 3.5, y: y - 3.5, width: width + 7, height: height + 7, rx: 8 });
    };
    const box = selected < 0 ? undefined : this.boxShowing(selected);
    const others = new Set(related.map((id) => this.boxShowing(id)));
    const marks = Array.from(others)
      .filter((other) => other && other !== box)
      .map((other) => ring(other, "related"));
    if (box) {
      const strands = [true, false].flatMap((downward) => Picture.waysOf(box, downward).strands);
      marks.push(
        ring(box, "selected"),
        svg("path", { class: "way", d: strands.map((strand) => strand.path).join("") }),
      );
    }
    this.layers.marks.replaceChildren(svg("g", {}, marks));
  }

  /** Up and down follow an edge if there is one. Otherwise it is the nearest card that way. */
  neighbourOf(box, dx, dy) {
    const placeOf = ({ rect, isOpen }) => [rect.x + rect.width / 2, rect.y + (isOpen ? 0 : rect.height / 2)];
    const [x, y] = placeOf(box);
    const cost = (other) => {
      const [otherX, otherY] = placeOf(other);
      const along = (otherX - x) * dx + (otherY - y) * dy;
      return along > 1 ? along + 3 * Math.abs((otherX - x) * dy + (otherY - y) * dx) : Infinity;
    };
    const joined = dy ? Picture.waysOf(box, dy > 0).ends.filter((other) => !other.isTag) : [];
    const candidates = joined.length ? joined : this.boxes.filter((other) => !other.isTag && !other.isOpen);
    return candidates.reduce((best, other) => (cost(other) < cost(best) ? other : best), box);
  }

  /** The innermost frame at a point. */
  frameAt(x, y) {
    const holds = ({ rect }) => x >= rect.x && x <= rect.x + rect.width && y >= rect.y && y <= rect.y + rect.height;
    return this.boxes.filter((box) => box.isOpen && holds(box)).pop();
  }
}
