// Pan and zoom, by mouse, wheel and touch.
/* exported Camera */

const VIEW_MARGIN = 24;
const LARGEST_SCALE = 4;
/** Text is hard to read below this. */
const READABLE_SCALE = 0.7;
const CLICK_SLACK = 4;

class Camera {
  /** `getBounds` gives the rectangle of the picture, and `onMove` is told of every change. */
  constructor(canvas, root, getBounds, onMove) {
    Object.assign(this, { canvas, root, getBounds, onMove, x: 0, y: 0, scale: 1, hasDragged: false });
    this.pointers = new Map();
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    window.addEventListener("pointermove", (event) => this.onDrag(event));
    window.addEventListener("pointerup", (event) => this.onRelease(event));
    window.addEventListener("pointercancel", (event) => this.onRelease(event));
  }

  /** The part of the picture that is in view. */
  get area() {
    const { width, height } = this.canvas.getBoundingClientRect();
    return { x: -this.x / this.scale, y: -this.y / this.scale, width: width / this.scale, height: height / this.scale };
  }

  /** Some of the picture always stays in view. */
  set(x, y, scale) {
    const { width, height } = this.canvas.getBoundingClientRect();
    const bounds = this.getBounds();
    this.x = Math.min(width - VIEW_MARGIN, Math.max(x, VIEW_MARGIN - bounds.width * scale));
    this.y = Math.min(height - VIEW_MARGIN, Math.max(y, VIEW_MARGIN - bounds.height * scale));
    this.scale = scale;
    this.root.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${scale})`);
    this.onMove();
  }

  pan(dx, dy) {
    this.set(this.x + dx, this.y + dy, this.scale);
  }

  /** Keeps a point of the canvas where it is; by default the middle. */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const smallest = Math.min(this.scaleToFit(this.getBounds()), READABLE_SCALE) / 2;
    const scale = Math.min(LARGEST_SCALE, Math.max(smallest, this.scale * factor));
    const growth = scale / this.scale;
    this.set(x - (x - this.x) * growth, y - (y - this.y) * growth, scale);
  }

  scaleToFit(rect) {
    const room = (length) => Math.max(length - 2 * VIEW_MARGIN, VIEW_MARGIN);
    return Math.min(room(this.canvas.clientWidth) / rect.width, room(this.canvas.clientHeight) / rect.height);
  }

  centreOn(x, y, scale = this.scale) {
    this.set(this.canvas.clientWidth / 2 - x * scale, this.canvas.clientHeight / 2 - y * scale, scale);
  }

  fit(rect) {
    this.centreOn(rect.x + rect.width / 2, rect.y + rect.height / 2, Math.min(this.scaleToFit(rect), 1.25));
  }

  /** All of the rectangle if it can then be read, and otherwise its top, around `x`. */
  present(rect, x = rect.x + rect.width / 2) {
    if (this.scaleToFit(rect) >= READABLE_SCALE) {
      this.fit(rect);
      return;
    }
    const across = this.scaleToFit({ width: rect.width, height: 0 });
    const scale = Math.min(Math.max(across, READABLE_SCALE), 0.9);
    const middle = across >= READABLE_SCALE ? rect.x + rect.width / 2 : x;
    this.set(this.canvas.clientWidth / 2 - middle * scale, VIEW_MARGIN - rect.y * scale, scale);
  }

  /** Moves as little as it can. Of a rectangle that is too large, the top is shown. */
  keepInView(rect) {
    const { area } = this;
    const margin = VIEW_MARGIN / this.scale;
    const overhang = (start, length, from, room) => {
      const beyondEnd = Math.max(0, start + length + margin - (from + room));
      return Math.min(beyondEnd, start - margin - from);
    };
    const isTooWide = rect.width > area.width - 2 * margin;
    const dx = isTooWide
      ? rect.x + rect.width / 2 - area.x - area.width / 2
      : overhang(rect.x, rect.width, area.x, area.width);
    this.pan(-dx * this.scale, -overhang(rect.y, rect.height, area.y, area.height) * this.scale);
  }

  /** Goes to a rectangle, unless it is in view and can be read. */
  goTo(rect) {
    const { area } = this;
    const isInside =
      rect.x >= area.x &&
      rect.x + rect.width <= area.x + area.width &&
      rect.y >= area.y &&
      rect.y + rect.height <= area.y + area.height;
    if (!isInside || this.scale < READABLE_SCALE) {
      const scale = Math.max(READABLE_SCALE, Math.min(Math.max(this.scale, 0.9), this.scaleToFit(rect)));
      this.centreOn(rect.x + rect.width / 2, rect.y + rect.height / 2, scale);
    }
    this.keepInView(rect);
  }

  onWheel(event) {
    // Inside a notebook, the wheel scrolls the notebook until the picture is clicked.
    if (window !== window.parent && !document.hasFocus() && !event.ctrlKey) {
      return;
    }
    event.preventDefault();
    const step = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.ctrlKey || event.metaKey) {
      const amount = Math.max(-30, Math.min(event.deltaY * step, 30));
      const { left, top } = this.canvas.getBoundingClientRect();
      this.zoom(Math.exp(-amount / 130), event.clientX - left, event.clientY - top);
    } else if (event.shiftKey) {
      this.pan(-(event.deltaX + event.deltaY) * step, 0);
    } else {
      this.pan(-event.deltaX * step, -event.deltaY * step);
    }
  }

  onPress(event) {
    if (event.button <= 1) {
      this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
      this.hasDragged = false;
    }
  }

  onDrag(event) {
    const last = this.pointers.get(event.pointerId);
    const now = { x: event.clientX, y: event.clientY };
    const apart = (first, second) => Math.hypot(first.x - second.x, first.y - second.y);
    if (!last || (!this.hasDragged && apart(last, now) < CLICK_SLACK)) {
      return;
    }
    this.hasDragged = true;
    this.canvas.classList.add("dragged");
    const otherFinger = Array.from(this.pointers.values()).find((pointer) => pointer !== last);
    this.pointers.set(event.pointerId, now);
    if (otherFinger) {
      const { left, top } = this.canvas.getBoundingClientRect();
      this.zoom(
        apart(now, otherFinger) / Math.max(apart(last, otherFinger), 1),
        otherFinger.x - left,
        otherFinger.y - top,
      );
    } else {
      this.pan(now.x - last.x, now.y - last.y);
    }
  }

  onRelease(event) {
    this.pointers.delete(event.pointerId);
    this.canvas.classList.remove("dragged");
  }
}
