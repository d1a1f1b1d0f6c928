// The lettered handles around the disk, one for each of the paper's blocks.

import { colours } from "./api.js";
import { view } from "./disk.js";
import { $, offer, on, placed, range, same, set, svg, write } from "./dom.js";
import { turnBlock } from "./edits.js";
import { bindView } from "./fields.js";
import { HIDDEN, KINDS, angleOf, anglesOf, handlesOf, showsGroup, wedgesOf } from "./intent.js";
import { animateChanges } from "./motion.js";
import { FULL_DIAMETER, spread } from "./piles.js";
import { TAU, bisector, modulo, wedgeAt } from "./projection.js";
import { trace, whenSeated } from "./replies.js";
import { adjust, edit, hand, hold, intent, watch } from "./store.js";

const FREE_STEPS = 16; // key presses to a wedge, when a block does not snap
const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const CLEARANCE = { whole: 16.5, zoomed: 21 }; // units beyond the rim that the marks and the numbers need

const nodes = new Map(); // by block; they are kept, so that a handle keeps its focus and its finger
let drawn = { angles: [], blocks: [], view: null };

// The block that an element stands for.
export function blockAt(element) {
  const found = element.closest("[data-block]")?.dataset.block.split(",").map(Number);
  return found ? { group: found[0], index: found[1] } : null;
}

// Turns a block to the direction that `turn(its angle)` gives, or under Snap to that wedge's bisector.
export function moveBlock(block, turn, gesture) {
  function turned(angle, now) {
    const n = wedgesOf(now);
    return now.snap ? bisector(wedgeAt(turn(angle), n), n) : modulo(turn(angle), TAU);
  }
  whenSeated(() => edit((now) => turnBlock(now, block, (angle) => turned(angle, now)), { gesture }));
}

function newHandle(group, index) {
  const letter = KINDS[group % 3];
  const cell = Math.floor(group / 3);
  const attributes = {
    class: "block",
    "data-block": [group, index],
    tabindex: 0,
    role: "slider",
    "aria-label": `${letter} block ${index + 1} of cell ${cell + 1}`,
    "aria-valuemin": 0,
    "aria-valuemax": 360,
  };
  const face = svg(
    "g",
    {},
    svg("circle", { r: 5.7, class: "halo" }),
    svg("circle", { r: 4.1, class: "body", fill: colours[cell] }),
    svg("text", {}, letter),
  );
  return svg("g", attributes, svg("title"), face);
}

// The blocks that get a handle. The one with the focus always does, or the keys would go dead.
function shownBlocks(angles, onlyCell) {
  const all = angles.flatMap((row, group) => row.map((angle, index) => ({ group, index, angle })));
  return all.filter(({ group, index, angle }) => {
    if (angle === null) return false;
    if (same({ group, index }, hand.focused)) return true;
    return view.shows(angle) && showsGroup(onlyCell, group);
  });
}

// The blocks' elements, in their order. Those of other blocks are removed.
function nodesFor(blocks) {
  const keys = blocks.map(({ group, index }) => `${group},${index}`);
  const kept = new Set(keys);
  for (const [key, node] of nodes) {
    if (kept.has(key)) continue;
    nodes.delete(key);
    node.remove();
  }
  keys.forEach((key, k) => {
    if (nodes.has(key)) return;
    nodes.set(key, newHandle(blocks[k].group, blocks[k].index));
    if (k === 0) $("blocks").prepend(nodes.get(key));
    else nodes.get(keys[k - 1]).after(nodes.get(key));
  });
  return keys.map((key) => nodes.get(key));
}

function describe(node, angle) {
  const degrees = Number(((modulo(angle, TAU) * 360) / TAU).toFixed(2));
  const where = `${degrees}°, wedge ${wedgeAt(angle, view.n)}`;
  set(node, { "aria-valuenow": degrees, "aria-valuetext": where });
  write(node.firstChild, `${node.getAttribute("aria-label")}, at ${where}`);
}

function drawHandles(onlyCell) {
  // While the server places a new network, the handles wait where they are, as the regions do.
  const angles = intent.weights || !view.n ? [] : (anglesOf(intent) ?? drawn.angles);
  const shown = shownBlocks(angles, onlyCell);
  const directions = shown.map(({ angle }) => view.directionOf(angle));
  const radius = view.size + (view.zoom ? CLEARANCE.zoomed : CLEARANCE.whole);
  const { diameter, places } = spread(directions, radius, view.directions);

  const leaders = []; // from a handle that had to move aside, to its block's direction
  const blocks = nodesFor(shown).map((node, k) => {
    const { group, angle } = shown[k];
    const place = view.towards(places[k].length, places[k].direction);
    if (places[k].direction !== directions[k])
      leaders.push(`M${view.towards(radius - 2, directions[k])}L${place}`);
    describe(placed(node, place), angle);
    set(node.lastChild, { transform: `scale(${diameter / FULL_DIAMETER})` });
    return { group, node, place, identity: `${group} ${angle}` };
  });
  set($("leaders"), { d: leaders.join("") });
  if (intent.step !== null && view === drawn.view) animateChanges(drawn.blocks, blocks);
  drawn = { angles, blocks, view };
}

function markFiring(point) {
  for (const node of nodes.values()) {
    const { group, index } = blockAt(node);
    node.classList.toggle("fires", point?.blocks[Math.floor(group / 3)]?.[group % 3][index] === 1);
  }
}

function bindKeys() {
  let gesture = {};
  on("blocks", "keydown", (event) => {
    const steps = ARROWS[event.key];
    if (!steps || event.altKey || event.metaKey) return;
    event.preventDefault();
    const step = TAU / wedgesOf(intent) / (intent.snap ? 1 : FREE_STEPS);
    moveBlock(blockAt(event.target), (angle) => angle + steps * step, gesture);
  });
  // Not on the SVG itself, which a listener for the focus would make a stop of the Tab key.
  on("picture", "focusin", (event) => {
    gesture = {};
    hold({ focused: blockAt(event.target), lit: blockAt(event.target) });
  });
  on("picture", "focusout", () => hold({ focused: null, lit: null }));
}

export function bindHandles() {
  bindView("snap");
  bindKeys();
  on("handles", "change", () => {
    const { value } = $("handles");
    adjust({ handles: value === HIDDEN ? HIDDEN : Number(value) });
  });
  watch(
    (classes, onlyCell) => {
      const cells = range(classes).map((k) => [k, k ? `cell ${k}` : "all cells"]);
      offer($("handles"), [...cells, [HIDDEN, "hidden"]], onlyCell);
    },
    () => [intent.classes, handlesOf(intent)],
  );

  // The zoom follows the block that has the focus, whether a key or an undo has moved it.
  watch(
    (angle) => {
      if (angle !== null && !view.shows(angle)) adjust({ wedge: wedgeAt(angle, view.n) });
    },
    () => [hand.focused && angleOf(intent, hand.focused)],
  );

  const inputs = () => [
    handlesOf(intent),
    view,
    hand.focused,
    intent.angles,
    intent.seats,
    intent.weights,
    intent.cells,
    intent.classes,
  ];
  watch(drawHandles, inputs);
  watch(markFiring, () => [trace.reply, ...inputs()]);
}
