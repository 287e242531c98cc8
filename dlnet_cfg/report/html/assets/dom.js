// Elements are only ever built from nodes and text, never from markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const classes = (...names) => names.filter(Boolean).join(" ");

const icon = (name) =>
  svg("svg", { class: `icon ${name}`, "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));

const button = (click, attributes, ...children) =>
  html("button", { type: "button", click, ...attributes }, ...children);

const numeral = new Intl.NumberFormat("en").format;

const counted = (number, noun, plural = `${noun}s`) => `${numeral(number)} ${number === 1 ? noun : plural}`;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 11px ${getComputedStyle(document.body).fontFamily}`;

const textWidth = (text) => ruler.measureText(text).width;

// Names differ at their ends, so a long one loses its middle.
function shortened(text, room) {
  let shown = text;
  for (let keep = Math.min(text.length >> 1, 40); keep > 0 && textWidth(shown) > room; keep--) {
    shown = `${text.slice(0, keep - 1)}\u2026${text.slice(-keep)}`;
  }
  return shown;
}
