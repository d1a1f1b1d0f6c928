// The lettered handles around the disk, one for each block.

import { colours } from "./api.js";
import { placed, view } from "./disk.js";
import { $, offer, on, range, set, svg, write } from "./dom.js";
import { bindView } from "./fields.js";
import { KINDS, anglesOf, handlesOf, turnBlock, wedgesOf } from "./intent.js";
import { TAU, bisector, modulo, wedgeAt } from "./projection.js";
import { scene, trace } from "./replies.js";
import { change, hold, intent, watch } from "./store.js";

const FREE_STEPS = 16; // key presses to a wedge, when a block does not snap
const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const nodes = new Map(); // kept, so that a handle keeps its focus and its finger

// The block whose handle an element is part of.
export function blockAt(element) {
  const found = element.closest("[data-block]")?.dataset.block.split(",").map(Number);
  return found ? { group: found[0], index: found[1] } : null;
}

// Turns a block to the direction that `turn(its angle)` gives, or to that wedge's bisector.
export function moveBlock(block, turn, gesture) {
  const { n } = view;
  change((now) => turnBlock(scene.reply, block, (angle) =>
    (now.snap ? bisector(wedgeAt(turn(angle), n), n) : modulo(turn(angle), TAU)))(now), gesture);
}

function newHandle(group, index) {
  const [kind, cell] = [KINDS[group % 3], Math.floor(group / 3)];
  return svg("g",
    {
      class: "block", "data-block": [group, index], tabindex: 0, role: "slider",
      "aria-label": `${kind} block ${index + 1} of cell ${cell + 1}`, "aria-valuemin": 0, "aria-valuemax": 360,
    },
    svg("title"), svg("circle", { r: 7, class: "reach" }), svg("circle", { r: 4.8, fill: colours[cell] }), svg("text", {}, kind));
}

function drawHandles(only) {
  const blocks = anglesOf(intent, scene.reply).flatMap((angles, group) =>
    angles.map((angle, index) => ({ group, index, angle, key: `${group},${index}` })))
    .filter(({ group, angle }) => angle !== null && view.shows(angle) && (!only || Math.floor(group / 3) === only - 1));
  const keys = new Set(blocks.map(({ key }) => key));
  for (const [key, node] of nodes) if (!keys.has(key) && nodes.delete(key)) node.remove();

  const taken = [[], [], []]; // handles that would overlap move outward, up to two rings
  let previous = null;
  for (const { group, index, angle, key } of blocks) {
    if (!nodes.has(key)) {
      nodes.set(key, newHandle(group, index));
      $("blocks").insertBefore(nodes.get(key), previous ? previous.nextSibling : $("blocks").firstChild);
    }
    const [x, y] = view.beyond(22, angle);
    const free = taken.findIndex((ring) => ring.every(([u, v]) => Math.hypot(x - u, y - v) > 8));
    const ring = free < 0 ? 2 : free;
    taken[ring].push([x, y]);
    const degrees = Number(((modulo(angle, TAU) * 360) / TAU).toFixed(2));
    const where = `${degrees}°, wedge ${wedgeAt(angle, view.n)}`;
    previous = set(nodes.get(key), { "aria-valuenow": degrees, "aria-valuetext": where });
    placed(previous, view.beyond((view.zoom ? 27 : 22) + 8.5 * ring, angle));
    write(previous.firstChild, `${previous.getAttribute("aria-label")}, at ${where}`);
  }
}

export function bindHandles() {
  bindView("snap");
  on("handles", "change", () => change({ handles: Number($("handles").value) }));
  watch((classes, only) => {
    offer($("handles"), range(classes).map((k) => [k, k ? `cell ${k}` : "all cells"]), only);
  }, () => [intent.classes, handlesOf(intent)]);

  const inputs = () => [handlesOf(intent), view, scene.reply, intent.angles, intent.cells, intent.classes, wedgesOf(intent)];
  watch(drawHandles, inputs);
  watch((reply) => {
    for (const node of nodes.values()) {
      const { group, index } = blockAt(node);
      node.classList.toggle("fires", reply?.blocks[Math.floor(group / 3)]?.[group % 3][index] === 1);
    }
  }, () => [trace.reply, ...inputs()]);

  let gesture = {};
  on("picture", "focusin", (event) => {
    gesture = {};
    hold({ lit: blockAt(event.target) });
  });
  on("picture", "focusout", () => hold({ lit: null }));
  on("picture", "keydown", (event) => {
    const [block, steps] = [blockAt(event.target), ARROWS[event.key]];
    if (!block || !steps || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveBlock(block, (angle) => angle + (steps * TAU) / view.n / (intent.snap ? 1 : FREE_STEPS), gesture);
    change((now) => { // the zoom follows the block
      const angle = now.angles?.[block.group]?.[block.index];
      return typeof angle !== "number" || view.shows(angle) ? {} : { wedge: wedgeAt(angle, view.n) };
    });
  });
}
