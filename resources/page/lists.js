// Lists whose rows lead to elements: the changes, the findings, the profile, and what a search finds.
/* global breakable, byId, html */
/* exported ListTabs, SearchBox */

const MOST_RESULTS = 200;
/** A row of the profile starts unfolded if it has this much of the time, in percent. */
const LEADING_SHARE = 35;

function rowCells({ text, notes = [], figure, share, badge }) {
  const words = html("div", {}, breakable(text, /[_/]/g));
  const lines = [words, ...notes.map((note) => html("div", { class: "note" }, [note]))];
  return [
    badge && html("span", { class: "badge", style: `background: ${badge.fill}; color: ${badge.ink}` }, [badge.text]),
    html("div", { class: "words" }, lines),
    figure && html("span", { class: "figure" }, [figure]),
    share !== undefined && html("span", { class: "share", style: `--share: ${share}%` }, [`${share.toFixed(1)}%`]),
  ].filter(Boolean);
}

/** Those of a row, or else of the rows below it. */
function elementsOf({ elements = [], children = [] }) {
  return elements.length ? elements : children.flatMap(elementsOf);
}

class RowList {
  /** `pick` is given a row's elements. */
  constructor(container, pick) {
    Object.assign(this, { container, pick });
    this.fill([]);
  }

  fill(rows) {
    this.rows = rows;
    this.chosen = undefined;
    this.draw();
    this.container.scrollTop = 0;
  }

  draw() {
    this.choices = new Map();
    this.container.replaceChildren(...this.rows.flatMap((row) => this.rowElements(row, 0)));
  }

  /** The row, and those below it if it is unfolded. */
  rowElements(row, depth) {
    const children = row.children || [];
    if (row.isUnfolded === undefined) {
      row.isUnfolded = row.share >= LEADING_SHARE && children.some((child) => child.children && child.children.length);
    }
    const drawn = html("div", { class: "row", style: `padding-left: ${12 + 12 * depth}px` }, rowCells(row));
    if (row.share !== undefined) {
      drawn.prepend(children.length ? this.twisty(row) : html("span", { class: "twisty" }));
    }
    if (elementsOf(row).length) {
      this.choices.set(row, drawn);
      drawn.setAttribute("role", "option");
      drawn.setAttribute("aria-selected", row === this.chosen);
      drawn.addEventListener("click", () => this.choose(row));
    }
    return [drawn, ...(row.isUnfolded ? children : []).flatMap((child) => this.rowElements(child, depth + 1))];
  }

  twisty(row) {
    const click = (event) => {
      event.stopPropagation();
      row.isUnfolded = !row.isUnfolded;
      this.draw();
    };
    return html("button", { class: "twisty", "aria-expanded": row.isUnfolded, "aria-label": "Its parts", click });
  }

  choose(row) {
    this.chosen = row;
    this.choices.forEach((drawn, other) => drawn.setAttribute("aria-selected", other === row));
    this.choices.get(row).scrollIntoView({ block: "nearest" });
    this.pick(elementsOf(row));
  }

  step(by) {
    const rows = Array.from(this.choices.keys());
    const current = Math.max(rows.indexOf(this.chosen), by < 0 ? 0 : -1);
    if (rows.length) {
      this.choose(rows[(current + by + rows.length) % rows.length]);
    }
  }
}

class ListTabs {
  constructor(lists, pick) {
    this.rows = new RowList(byId("rows"), pick);
    const tabs = lists.map(({ title, rows }) => {
      const click = (event) => {
        tabs.forEach((tab) => tab.setAttribute("aria-selected", tab === event.target));
        this.rows.fill(rows);
      };
      return html("button", { role: "tab", click }, [title]);
    });
    byId("tabs").append(...tabs);
    byId("lists").hidden = !tabs.length;
    if (tabs.length) {
      tabs[0].click();
    }
  }
}

class SearchBox {
  constructor(graph, pick) {
    Object.assign(this, { graph, input: byId("search"), results: byId("results"), searching: Promise.resolve() });
    this.rows = new RowList(this.results, pick);
    const search = () => {
      this.searching = this.searching.then(() => this.search());
    };
    this.input.addEventListener("input", search);
    this.input.addEventListener("keydown", (event) => this.onKey(event));
  }

  async search() {
    const found = await this.graph.search(this.input.value);
    const rows = found.slice(0, MOST_RESULTS).map((id) => {
      const { label, place, node } = this.graph.elements[id];
      return { text: label, notes: place ? [place] : [], figure: node === undefined ? "" : `#${node}`, elements: [id] };
    });
    const count =
      found.length > rows.length ? `The first ${rows.length} of ${found.length} found` : `${found.length} found`;
    this.rows.fill([{ text: "", notes: [found.length ? count : "Nothing found"] }, ...rows]);
    this.results.hidden = !this.input.value.trim();
  }

  onKey(event) {
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      this.searching.then(() => this.rows.step(step));
    } else if (event.key === "Escape") {
      event.preventDefault();
      this.input.value = "";
      this.results.hidden = true;
      byId("canvas").focus();
    }
  }
}
