// The disk as it is on the screen, as an SVG file that stands alone.

import { $, range, set, svg } from "./dom.js";
import { showsLabels } from "./intent.js";
import { scene } from "./replies.js";
import { classColour, className } from "./classes.js";
import { intent, refresh, watch } from "./store.js";

const STYLES = [
  "fill",
  "fill-opacity",
  "fill-rule",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-linejoin",
  "stroke-dasharray",
  "paint-order",
  "font-size",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
];
const PASSING = "#lit, #hovered, #draft, #reach, #ghosts, [visibility=hidden]"; // what belongs to the moment
const HALF_WIDTH = 170; // the zoom's handles reach further than the disk's
const TOP = -148;
const FIRST_LINE = 158;
const LINE = 11;
const KEYS_IN_A_LINE = 4;

let waiting = []; // for the scene to be drawn

function styledCopy(original) {
  const copy = original.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  original.querySelectorAll("*").forEach((node, k) => {
    const own = getComputedStyle(node);
    const inherited = getComputedStyle(node.parentNode);
    for (const name of STYLES) {
      const value = own.getPropertyValue(name);
      if (node.tagName === "text" || value !== inherited.getPropertyValue(name))
        copies[k].setAttribute(name, value);
    }
  });
  for (const node of copy.querySelectorAll(PASSING)) node.remove();
  return copy;
}

function colourKey(label) {
  const column = (label - 1) % KEYS_IN_A_LINE;
  const x = -145 + (290 / KEYS_IN_A_LINE) * column;
  const y = FIRST_LINE + LINE * Math.ceil(label / KEYS_IN_A_LINE);
  return [
    svg("circle", { cx: x + 3, cy: y - 2.4, r: 3, fill: classColour(intent, label) }),
    svg("text", { x: x + 9, y, "font-size": 7 }, className(intent, label)),
  ];
}

function picture() {
  const shown = showsLabels(intent) ? "Labels" : `Decisions, accuracy ${$("accuracy").textContent}`;
  const caption = `${shown}. ${intent.points ? "● training, ◆ held out" : $("scale").textContent}.`;
  const keys = range(intent.classes).flatMap((k) => colourKey(k + 1));
  const height = FIRST_LINE + LINE * (1 + Math.ceil(intent.classes / KEYS_IN_A_LINE)) - TOP;
  const copy = set(styledCopy($("disk")), {
    viewBox: [-HALF_WIDTH, TOP, 2 * HALF_WIDTH, height].join(" "),
    "font-family": "sans-serif",
  });
  copy.prepend(svg("title", {}, caption));
  copy.append(svg("text", { x: -145, y: FIRST_LINE, "font-size": 8 }, caption), ...keys);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

// A promise of the file, once the disk shows the present network.
export function pictureOfDisk() {
  refresh();
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}

// Call it after the views that draw the disk.
export function takeSnapshots() {
  watch(() => {
    if (scene.waiting) return;
    for (const { resolve, reject } of waiting) {
      if (scene.fresh) resolve(picture());
      else reject(new Error(scene.refusal));
    }
    waiting = [];
  });
}
