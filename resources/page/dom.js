// Makes elements. Text from the user's file only ever becomes a text node, and never markup.
/* exported breakable, byId, html, svg */

function byId(id) {
  return document.getElementById(id);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== undefined) {
      element.setAttribute(name, value);
    }
  }
  for (const child of children) {
    element.append(child);
  }
  return element;
}

/** An attribute whose value is a function is an event's listener. Children are elements or strings. */
function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A long name or type breaks after a separator, and not inside a word or a number. */
function breakable(text, separators = /[,[/]|\.(?!\d)/g) {
  return text
    .replace(separators, "$&\n")
    .split("\n")
    .flatMap((piece) => [piece, html("wbr")]);
}
