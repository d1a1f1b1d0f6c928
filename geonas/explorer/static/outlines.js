// Blocks with free weights: their edges on the disk, each with a lettered chip.

import { colours } from "./api.js";
import { view } from "./disk.js";
import { $, placed, range, sum, svg } from "./dom.js";
import { KINDS, handlesOf, plainCells } from "./intent.js";
import { animateChanges } from "./motion.js";
import { edgesOf, freeBlocks } from "./neurons.js";
import { scene } from "./replies.js";
import { intent, watch } from "./store.js";

const STEPS = 200; // along an edge, which a magnified rim bends

// An edge as it is shown. The zoom may show only parts of it.
function edgePath([from, to]) {
  const steps = view.n ? STEPS : 1;
  const points = range(steps + 1).map((k) =>
    from.map((start, axis) => start + ((to[axis] - start) * k) / steps),
  );
  const places = points.map(view.toScreen);
  const command = (place, k) =>
    `${places[k - 1] ? "L" : "M"}${place.map((units) => units.toFixed(2)).join(" ")}`;
  return places.map((place, k) => (place ? command(place, k) : "")).join("");
}

// A block's chip, in the middle of its edges' ends, as motion.js takes it; or null if that is not shown.
function chipOf({ group, index, neurons, edges }) {
  const ends = edges.flat();
  const place = view.toScreen([0, 1].map((axis) => sum(ends.map((end) => end[axis])) / ends.length));
  if (!place) return null;
  const cell = Math.floor(group / 3);
  const letter = KINDS[group % 3];
  const node = svg(
    "g",
    { class: "chip", "data-block": [group, index] },
    svg("title", {}, `${letter} block ${index + 1} of cell ${cell + 1}`),
    svg("circle", { r: 3, class: "body", fill: colours[cell] }),
    svg("text", {}, letter),
  );
  return { group, place, node: placed(node, place), identity: JSON.stringify([group, neurons]) };
}

// The blocks of one cell, or with 0 of all, that have `edges` in the disk.
function outlinedBlocks({ architecture, weights }, onlyCell) {
  return freeBlocks(plainCells(architecture), weights)
    .filter(({ group }) => !onlyCell || Math.floor(group / 3) === onlyCell - 1)
    .map((block) => ({ ...block, edges: edgesOf(block.neurons) }))
    .filter(({ edges }) => edges.length);
}

export function drawOutlines() {
  let drawn = { chips: [], state: null };
  watch(
    (state, onlyCell, isShown) => {
      const blocks = isShown && state?.weights ? outlinedBlocks(state, onlyCell) : [];
      const chips = blocks.map(chipOf).filter(Boolean);
      $("outlines").replaceChildren(
        ...blocks.map(({ edges }) => svg("path", { d: edges.map(edgePath).join("") })),
        ...chips.map(({ node }) => node),
      );
      if (intent.step !== null && state !== drawn.state) animateChanges(drawn.chips, chips);
      drawn = { chips, state };
    },
    () => [scene.reply?.state, handlesOf(intent), !intent.tool && intent.layer === "decisions", view],
  );
}
