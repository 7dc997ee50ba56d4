// Starts the page, and binds the mouse, the buttons and the keys.
/* global Graph, ListTabs, SearchBox, Viewer, byId, drawShapes, html */

const ZOOM_STEP = 1.25;

function showHeading({ heading: [title, facts, ...remarks], verdict, legend }) {
  document.querySelector("h1").append(title);
  byId("heading").append(
    html("span", { class: "faint" }, [facts]),
    html("div", { class: "faint" }, [remarks.join(" · ")]),
  );
  byId("verdict").append(...verdict.map((line) => html("div", {}, [line])));
  byId("legend").setAttribute("width", legend.width);
  byId("legend").setAttribute("height", legend.height);
  byId("legend").append(drawShapes(legend.shapes, 0, 0));
}

function toggleHelp() {
  byId("help").hidden = !byId("help").hidden;
  byId("help-button").setAttribute("aria-expanded", !byId("help").hidden);
}

function bindMouse(viewer) {
  let firstClick;
  byId("canvas").addEventListener("click", (event) => {
    if (viewer.camera.hasDragged) {
      return;
    }
    // The first click of two may have moved the picture, so the second acts on what the first met.
    if (event.detail > 1) {
      viewer.toggle(event.detail === 2 ? firstClick : undefined);
      return;
    }
    const drawn = event.target.closest("[data-box]");
    const box = drawn ? viewer.picture.boxes[drawn.dataset.box] : undefined;
    firstClick = undefined;
    if (!box) {
      viewer.select(-1);
    } else if (event.target.matches(".sign")) {
      viewer.toggle(box);
    } else if (box.isTag) {
      viewer.go(box.element);
    } else {
      firstClick = box;
      viewer.select(viewer.inSameRepeat(box.element));
    }
  });
}

function commandsOf(viewer, tabs, search) {
  const { camera } = viewer;
  const shownRows = () => (byId("results").hidden ? tabs.rows : search.rows);
  const toggleSelected = () => viewer.toggle(viewer.selectedBox);
  return [
    { keys: ["+", "="], button: "zoom-in", run: () => camera.zoom(ZOOM_STEP) },
    { keys: ["-"], button: "zoom-out", run: () => camera.zoom(1 / ZOOM_STEP) },
    { keys: ["0"], button: "fit", run: () => camera.fit(viewer.picture.bounds) },
    { keys: ["r"], button: "reset", run: () => viewer.reset() },
    { keys: ["l"], button: "open-level", run: () => viewer.openLevel() },
    { keys: ["?"], button: "help-button", run: toggleHelp },
    { keys: ["/"], run: () => byId("search").select() },
    { keys: ["n"], run: () => shownRows().step(1) },
    { keys: ["N"], run: () => shownRows().step(-1) },
    { keys: ["Enter", " "], run: toggleSelected },
    { keys: ["Backspace"], run: () => viewer.foldAround() },
    { keys: ["Escape"], run: () => viewer.select(-1) },
    { keys: ["ArrowUp"], run: () => viewer.walk(0, -1) },
    { keys: ["ArrowDown"], run: () => viewer.walk(0, 1) },
    { keys: ["ArrowLeft"], run: () => viewer.walk(-1, 0) },
    { keys: ["ArrowRight"], run: () => viewer.walk(1, 0) },
    { keys: ["PageUp"], run: () => camera.pan(0, 0.8 * byId("canvas").clientHeight) },
    { keys: ["PageDown"], run: () => camera.pan(0, -0.8 * byId("canvas").clientHeight) },
  ];
}

function bindCommands(commands) {
  for (const { button, run } of commands.filter((command) => command.button)) {
    byId(button).addEventListener("click", run);
  }
  document.addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const isFind = (event.ctrlKey || event.metaKey) && event.key === "f";
    const key = isFind ? "/" : event.key;
    const pressesControl = event.target.matches("a, button") && (key === "Enter" || key === " ");
    const command = commands.find(({ keys }) => keys.includes(key));
    if (command && (isFind || !(hasModifier || pressesControl || event.target.matches("input")))) {
      event.preventDefault();
      command.run();
    }
  });
}

async function start() {
  const graph = await Graph.read();
  showHeading(graph.overview);
  byId("page").hidden = false;
  const viewer = new Viewer(graph);
  const pick = (ids) => viewer.jump(ids);
  bindMouse(viewer);
  bindCommands(commandsOf(viewer, new ListTabs(graph.overview.lists, pick), new SearchBox(graph, pick)));
  window.addEventListener("resize", () => viewer.onMove());
  window.addEventListener("hashchange", async () => (await viewer.followAddress()) || viewer.select(-1));
  await viewer.start();
  document.body.dataset.state = "ready";
}

function showFailure(error) {
  byId("page").hidden = true;
  byId("failure").hidden = false;
  byId("failure").append(
    `This page could not be shown. The file may be cut short, or the browser older than 2023. ${error}`,
  );
}

/** Tools take a screenshot or print as soon as a page has loaded. A frame that is still open puts that off. */
function holdLoading() {
  const frame = document.body.appendChild(html("iframe", { hidden: "" }));
  frame.contentDocument?.open(); // in a notebook's sandbox, it is out of reach
  return () => {
    frame.contentDocument?.close();
    frame.remove();
  };
}

const endLoading = holdLoading();
start().catch(showFailure).then(endLoading);
