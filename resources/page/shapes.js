// Turns the shapes of reports/html/shapes.cpp into SVG.
/* global svg */
/* exported drawShapes, penAttributes */

function penAttributes({ color, width, isDashed }) {
  if (width === 0) {
    return {};
  }
  return {
    stroke: color,
    "stroke-width": width,
    "stroke-dasharray": isDashed ? `${3 * width} ${2 * width}` : undefined,
  };
}

const SHAPE_MAKERS = {
  rect({ x, y, width, height, radius, fill, pen }) {
    return svg("rect", { x, y, width, height, rx: radius, fill, ...penAttributes(pen) });
  },
  ellipse({ x, y, width, height, fill, pen }) {
    const [rx, ry] = [width / 2, height / 2];
    return svg("ellipse", { cx: x + rx, cy: y + ry, rx, ry, fill, ...penAttributes(pen) });
  },
  curve({ points: [start, ...rest], pen }) {
    return svg("path", { d: `M${start}C${rest.join(" ")}`, fill: "none", ...penAttributes(pen) });
  },
  triangle({ points, fill }) {
    return svg("polygon", { points: points.join(" "), fill });
  },
  text({ x, y, anchor, text, size, isBold, fill }) {
    const weight = isBold ? "bold" : undefined;
    return svg("text", { x, y, fill, "text-anchor": anchor, "font-size": size, "font-weight": weight }, [text]);
  },
};

/** A group whose origin is at x, y. */
function drawShapes(shapes, x, y, attributes = {}) {
  const children = shapes.map((shape) => SHAPE_MAKERS[shape.kind](shape));
  return svg("g", { transform: `translate(${x} ${y})`, ...attributes }, children);
}
