// Making elements. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

// These two leave alone what has not changed, which spares the browser its layout and paint.
export function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
  return node;
}

export function write(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

function fill(node, attributes, children) {
  set(node, attributes).append(...children);
  return node;
}
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS($("disk").namespaceURI, tag), attributes, children);

export function swatch(colour) {
  const node = html("span", { class: "swatch" });
  node.style.background = colour;
  return node;
}

// Moves an element of an SVG to a place.
export const placed = (node, [x, y]) =>
  set(node, { transform: `translate(${x.toFixed(2)} ${y.toFixed(2)})` });

// Where a pointer is, in the units of an SVG.
export function placeIn(id, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform($(id).getScreenCTM().inverse());
  return [x, y];
}

export const on = (id, event, listener) => $(id).addEventListener(event, listener);
export const range = (length) => Array.from({ length }, (_, index) => index);
export const same = (one, other) => one === other || JSON.stringify(one) === JSON.stringify(other);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
export const grouped = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
export const listed = (items) => new Intl.ListFormat("en-GB").format(items.map(String));

// A menu's options, as pairs of a value and its text. An open menu is left alone if they stand.
export function offer(select, options, chosen) {
  if (
    !same(
      [...select.options].map(({ text }) => text),
      options.map(([, text]) => text),
    )
  ) {
    select.replaceChildren(...options.map(([value, text]) => html("option", { value }, text)));
  }
  select.value = chosen;
}

// A percentage that reads 100 only for a share of 1, up to rounding.
export function percent(share) {
  if (share > 1 - 1e-12) return "100%";
  return share > 0.9999 ? ">99.99%" : `${(100 * share).toFixed(2)}%`;
}
