// What reports/html/ wrote into the file. Elements and rooms are known by their index, and -1 is none.
/* global byId */
/* exported Graph */

const unpackedParts = new Map();

function unpack(name) {
  const packed = atob(byId(`part-${name}`).textContent);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

function readPart(name, parse = JSON.parse) {
  if (!unpackedParts.has(name)) {
    unpackedParts.set(name, unpack(name).then(parse));
  }
  return unpackedParts.get(name);
}

/** A part with one line of JSON for each item, as a function that parses the item that it is asked for. */
function readLines(name) {
  return readPart(name, (text) => {
    const lines = text.split("\n");
    return (index) => JSON.parse(lines[index]);
  });
}

class Graph {
  static async read() {
    return new Graph(...(await Promise.all([readPart("overview"), readLines("rooms"), readPart("elements")])));
  }

  constructor(overview, readRoom, elements) {
    this.overview = overview;
    this.readRoom = readRoom;
    this.elements = elements;
    this.roomOf = new Map(overview.doors.map((door, index) => [door.group, index]));
    this.nameInLinks = new Map();
    const uses = new Map();
    elements.forEach((element, id) => {
      if (element.node === undefined) {
        const name = this.pathOf(id);
        uses.set(name, (uses.get(name) || 0) + 1);
        this.nameInLinks.set(id, uses.get(name) === 1 ? name : `${name}~${uses.get(name)}`);
      }
    });
  }

  pathOf(id) {
    const { place, label } = this.elements[id];
    return place ? `${place}/${label}` : label;
  }

  /** The groups around an element, the innermost first. With "namedParent", only those that have a name. */
  around(id, key = "parent") {
    const groups = [];
    for (let at = this.elements[id][key]; at >= 0; at = this.elements[at][key]) {
      groups.push(at);
    }
    return groups;
  }

  idsWhere(test) {
    return Array.from(this.elements.keys()).filter((id) => test(this.elements[id]));
  }

  /** The same element in each of the repeats that are drawn as one. */
  twinsOf(id) {
    const own = this.elements[id];
    const depth = this.around(id).length;
    const alike = this.idsWhere((other) => other.drawnAs === own.drawnAs && other.host < 0);
    return own.host < 0 ? alike.filter((other) => this.around(other).length === depth) : [];
  }

  async details(id) {
    const size = this.overview.detailsInPart;
    return id < 0 ? this.overview.summary : (await readLines(`details-${Math.floor(id / size)}`))(id % size);
  }

  /** A node's name in its file if it has one, and otherwise the path. */
  async nameOf(id) {
    const own = (await readPart("nodes")).find(([node]) => node === this.elements[id].node);
    return (own && own[1]) || (this.elements[id].isGroup ? this.pathOf(id) : this.elements[id].label);
  }

  /** The element of the node with this id or name. */
  async findNode(word) {
    const nodes = await readPart("nodes");
    const found = nodes.find(([id]) => id === word) || nodes.find(([, name]) => name === word);
    return found ? found[2] : -1;
  }

  /** As in the window: every word must be there, and whole names and ops come first, and layers last. */
  async search(query) {
    const wanted = query.trim().toLowerCase();
    if (!wanted) {
      return [];
    }
    const words = wanted.split(/\s+/);
    const named = await this.findNode(query.trim().replace(/^#/, ""));
    const exact = named < 0 ? [] : [named];
    const [partial, byLayer] = [[], []];
    const holdsWords = (text) => words.every((word) => text.includes(word));
    const mayNameLayer = words.length > 1 || wanted.includes("/");
    (await readPart("words")).forEach((line, id) => {
      const text = line.toLowerCase();
      if (id !== named && holdsWords(text)) {
        (text.includes(`\n${wanted}\n`) ? exact : partial).push(id);
      } else if (id !== named && mayNameLayer && holdsWords(text + this.elements[id].place.toLowerCase())) {
        byLayer.push(id);
      }
    });
    const hasWordInLabel = (id) => words.some((word) => this.elements[id].label.toLowerCase().includes(word));
    const byOtherNames = partial.filter((id) => !hasWordInLabel(id));
    return exact.concat(partial.filter(hasWordInLabel), byOtherNames, byLayer);
  }

  /** "#node=7/2", or "#name=encoder/layer.3" for what is no node. */
  linkTo(id) {
    const { node } = this.elements[id];
    const name = encodeURIComponent(node === undefined ? this.nameInLinks.get(id) : node).replace(/%2F/g, "/");
    return `#${node === undefined ? "name" : "node"}=${name}`;
  }

  async follow(link) {
    const asked = new URLSearchParams(link.slice(1));
    if (asked.has("node")) {
      return this.findNode(asked.get("node"));
    }
    const found = Array.from(this.nameInLinks).find(([, name]) => name === asked.get("name"));
    return found ? found[0] : -1;
  }
}
