// The selection, and all that follows it: the picture, the details, the breadcrumb and the address.
/* global Camera, DetailsPanel, Minimap, Picture, byId, elementLink, html */
/* exported Viewer */

/** A page inside a notebook has no address of its own. */
const HAS_ADDRESS = location.protocol !== "about:";

class Viewer {
  constructor(graph) {
    Object.assign(this, { graph, selected: -1, related: [], go: (id) => this.jump([id]) });
    this.picture = new Picture(graph, byId("picture"));
    this.camera = new Camera(
      byId("canvas"),
      byId("picture"),
      () => this.picture.bounds,
      () => this.onMove(),
    );
    this.minimap = new Minimap(byId("minimap"), this.picture, this.camera);
    this.details = new DetailsPanel(graph, byId("details"), this.go);
  }

  get selectedBox() {
    return this.selected < 0 ? undefined : this.picture.boxShowing(this.selected);
  }

  showOverview() {
    const { bounds, boxes } = this.picture;
    const top = boxes.reduce((best, { rect }) => (rect.y < best.y ? rect : best), { ...bounds, y: Infinity });
    this.camera.present(bounds, top.x + top.width / 2);
  }

  /** Opens on what the address names, or else on what the file was made to show. */
  async start() {
    const { start, hasFocus } = this.graph.overview;
    this.showOverview();
    if (await this.followAddress()) {
      return;
    }
    if (hasFocus) {
      this.picture.reveal(start);
    }
    const first = start.length ? this.picture.boxShowing(start[0]) : undefined;
    if (first) {
      this.camera.goTo(first.rect);
    }
    await this.select(hasFocus ? start[0] : -1, hasFocus ? start : []);
  }

  async followAddress() {
    const id = location.hash ? await this.graph.follow(location.hash) : -1;
    if (id >= 0) {
      await this.reveal([id]);
    }
    return id >= 0;
  }

  select(id, related = []) {
    this.selected = id;
    this.related = related;
    if (HAS_ADDRESS) {
      history.replaceState(null, "", id < 0 ? location.href.split("#")[0] : this.graph.linkTo(id));
    }
    return this.refresh();
  }

  /** Selects the first of the elements, opens the way to it, and goes there. */
  reveal([id, ...related]) {
    this.keepingPlace(id, () => this.picture.reveal([id]));
    const box = this.picture.boxShowing(id);
    if (box) {
      this.camera.goTo(box.rect);
    }
    return this.select(id, related);
  }

  /** The same, as a step that the browser's Back button takes back. */
  jump(ids) {
    if (HAS_ADDRESS && ids[0] !== this.selected) {
      history.pushState(null, "");
    }
    return this.reveal(ids);
  }

  /** The top of the element's box stays where it is on the screen while `change` opens or folds groups. */
  keepingPlace(id, change) {
    const before = id < 0 ? undefined : this.picture.boxShowing(id);
    change();
    const after = before && this.picture.boxShowing(before.element);
    if (after) {
      const dx = before.rect.x + before.rect.width / 2 - after.rect.x - after.rect.width / 2;
      this.camera.pan(dx * this.camera.scale, (before.rect.y - after.rect.y) * this.camera.scale);
    }
  }

  toggle(box) {
    if (box && box.canFold) {
      this.keepingPlace(box.element, () => this.picture.setOpen([box.element], !box.isOpen));
      this.camera.keepInView(this.picture.boxOf.get(box.element).rect);
      const staysSelected = this.selected >= 0 && this.graph.elements[this.selected].drawnAs === box.element;
      this.select(staysSelected ? this.selected : box.element, this.related);
    }
  }

  foldAround() {
    const box = this.selectedBox;
    const frames = box ? this.graph.around(box.element).map((id) => this.picture.boxOf.get(id)) : [];
    this.toggle(frames.find((frame) => frame && frame.canFold));
  }

  openLevel() {
    const { area } = this.camera;
    const inView = this.picture.boxes.find(({ rect, isTag }) => !isTag && rect.y >= area.y);
    const anchor = this.selected < 0 && inView ? inView.element : this.selected;
    const folded = this.picture.boxes.filter((box) => box.canFold).map((box) => box.element);
    this.keepingPlace(anchor, () => this.picture.setOpen(folded, true));
    this.refresh();
  }

  reset() {
    this.picture.reset();
    this.showOverview();
    this.refresh();
  }

  walk(dx, dy) {
    const from = this.selectedBox;
    const next = from ? this.picture.neighbourOf(from, dx, dy) : this.picture.boxes[0];
    if (next) {
      this.camera.keepInView(next.rect);
      this.select(this.inSameRepeat(next.element));
    }
  }

  /** Of the twins that one box stands for, the one that lies closest to the selection. */
  inSameRepeat(id) {
    const { graph, selected } = this;
    const near = new Set(selected < 0 ? [] : [selected, ...graph.around(selected)]);
    const closeness = (twin) => [twin, ...graph.around(twin)].filter((group) => near.has(group)).length;
    return graph.twinsOf(id).reduce((best, twin) => (closeness(twin) > closeness(best) ? twin : best), id);
  }

  refresh() {
    this.picture.mark(this.selected, this.related);
    this.onMove();
    return this.details.show(this.selected, this.selected < 0 ? [] : this.actions());
  }

  actions() {
    const box = this.selectedBox;
    const button = (text, click) => html("button", { click }, [text]);
    const copier = (text, copied) =>
      button(text, async (event) => {
        await navigator.clipboard.writeText(await copied());
        event.target.textContent = "Copied";
      });
    const actions = [];
    if (box && box.canFold) {
      actions.push(button(box.isOpen ? "Fold" : "Open", () => this.toggle(box)));
    }
    if (navigator.clipboard && HAS_ADDRESS) {
      actions.push(
        copier("Copy link", () => location.href),
        copier("Copy name", () => this.graph.nameOf(this.selected)),
      );
    }
    return actions;
  }

  /** The breadcrumb names the groups around the selection, or else those whose titles have left the view. */
  onMove() {
    const { area } = this.camera;
    const frame = this.picture.frameAt(area.x + area.width / 2, area.y);
    const id = this.selected < 0 && frame ? frame.element : this.selected;
    const trail = id < 0 ? [] : [id, ...this.graph.around(id, "namedParent")].reverse();
    const crumb = (at) => elementLink(this.graph, at, this.graph.elements[at].label, this.go);
    byId("breadcrumb").replaceChildren(...trail.map(crumb));
    this.minimap.draw();
  }
}
