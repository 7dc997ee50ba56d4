// The whole picture in small, while not all of it is in view.
/* exported Minimap */

const MINIMAP_WIDTH = 130;
const MINIMAP_HEIGHT = 230;
const MINIMAP_MARGIN = 5;

class Minimap {
  constructor(canvas, picture, camera) {
    Object.assign(this, { canvas, picture, camera });
    const go = (event) => {
      if (event.buttons === 1) {
        canvas.setPointerCapture(event.pointerId);
        camera.centreOn((event.offsetX - MINIMAP_MARGIN) / this.scaleX, (event.offsetY - MINIMAP_MARGIN) / this.scaleY);
      }
    };
    canvas.addEventListener("pointerdown", go);
    canvas.addEventListener("pointermove", go);
  }

  draw() {
    const { bounds, boxes } = this.picture;
    const { area } = this.camera;
    this.canvas.hidden =
      area.x <= 0 && area.y <= 0 && area.x + area.width >= bounds.width && area.y + area.height >= bounds.height;
    if (this.canvas.hidden) {
      return;
    }
    // A long thin picture is widened, or it would be a line.
    const scale = Math.min(MINIMAP_WIDTH / bounds.width, MINIMAP_HEIGHT / bounds.height);
    this.scaleX = Math.max(scale, 36 / bounds.width);
    this.scaleY = Math.max(scale, 36 / bounds.height);
    const pen = this.clearedContext(
      bounds.width * this.scaleX + 2 * MINIMAP_MARGIN,
      bounds.height * this.scaleY + 2 * MINIMAP_MARGIN,
    );
    const small = ({ x, y, width, height }) => [
      x * this.scaleX,
      y * this.scaleY,
      width * this.scaleX,
      height * this.scaleY,
    ];
    const colors = getComputedStyle(this.canvas);
    pen.lineWidth = 0.4;
    pen.strokeStyle = colors.getPropertyValue("--faint");
    for (const { rect, fill } of boxes) {
      pen.fillStyle = fill;
      pen.fillRect(...small(rect));
      pen.strokeRect(...small(rect));
    }
    pen.fillStyle = colors.getPropertyValue("--accent");
    pen.globalAlpha = 0.2;
    pen.fillRect(...small(area));
  }

  clearedContext(width, height) {
    const { canvas } = this;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.style.width = `${width}px`;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(MINIMAP_MARGIN, MINIMAP_MARGIN);
    return pen;
  }
}
