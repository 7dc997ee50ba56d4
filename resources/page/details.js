// The panel that tells of the selected element, or of the model.
/* global breakable, html */
/* exported DetailsPanel, elementLink */

const MOST_CHOICES = 100;

/** `go` is called in place of following the link, which would leave a notebook's frame. */
function elementLink(graph, id, text, go) {
  const click = (event) => {
    event.preventDefault();
    go(id);
  };
  return html("a", { href: graph.linkTo(id), click }, breakable(text));
}

class DetailsPanel {
  /** `go` selects an element. */
  constructor(graph, panel, go) {
    Object.assign(this, { graph, panel, go });
  }

  /** `actions` are buttons. */
  async show(id, actions) {
    this.wanted = id;
    const { title, subtitle, sections } = await this.graph.details(id);
    if (this.wanted !== id) {
      return;
    }
    const [first, ...rest] = sections.map((section) => this.section(section));
    this.panel.replaceChildren(
      html("h2", {}, [title]),
      html("div", { class: "faint" }, [subtitle]),
      html("div", { class: "actions" }, actions),
      first || "",
      id < 0 ? "" : this.repeats(id),
      ...rest,
      id < 0 ? "" : this.helpers(id),
    );
    this.panel.scrollTop = 0;
  }

  section({ heading, rows }) {
    const cell = (texts, kind) =>
      html(
        "div",
        { class: kind },
        texts.flatMap((text) => [this.text(text), " "]),
      );
    const cells = rows.flatMap(([name, value]) => (value.length ? [cell(name), cell(value)] : [cell(name, "whole")]));
    return html("div", {}, [heading ? html("h3", {}, [heading]) : "", html("div", { class: "facts" }, cells)]);
  }

  text({ text, tone, element, url, isType }) {
    if (element !== undefined) {
      return elementLink(this.graph, element, text, this.go);
    }
    if (url) {
      return html("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, [text]);
    }
    return html("span", { class: isType ? `${tone} type` : tone }, breakable(text));
  }

  choices(heading, ids, nameOf, current) {
    const choice = (id, index) => {
      const name = nameOf(id, index);
      return id === current ? html("b", {}, [name]) : elementLink(this.graph, id, name, this.go);
    };
    const shown = ids.slice(0, MOST_CHOICES).map(choice);
    const rest = ids.length > shown.length ? `and ${ids.length - shown.length} more` : "";
    return html("div", { class: "choices" }, [html("h3", {}, [heading]), ...shown, rest]);
  }

  /** Each repeat is named by the part of its path that differs. */
  repeats(id) {
    const twins = this.graph.twinsOf(id);
    if (twins.length < 2) {
      return "";
    }
    const paths = twins.map((twin) => this.graph.pathOf(twin).split("/"));
    const differs = paths[0].map((name, at) => paths.some((path) => path[at] !== name));
    const nameOf = (_, index) => paths[index].filter((name, at) => differs[at]).join("/") || String(index + 1);
    return this.choices(`Drawn once for ${twins.length} repeats`, twins, nameOf, id);
  }

  helpers(id) {
    const held = this.graph.idsWhere((element) => element.host === id && element.node !== undefined);
    return held.length ? this.choices("Helpers in this card", held, (helper) => this.graph.elements[helper].label) : "";
  }
}
