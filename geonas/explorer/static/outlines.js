// Blocks with free weights: their edges on the disk, each with a lettered chip.

import { colours } from "./api.js";
import { view } from "./disk.js";
import { $, placed, range, sum, svg } from "./dom.js";
import { KINDS, handlesOf, plainCells, showsGroup } from "./intent.js";
import { animateChanges } from "./motion.js";
import { edgesOf, freeBlocks } from "./neurons.js";
import { scatter } from "./piles.js";
import { scene } from "./replies.js";
import { intent, watch } from "./store.js";

const STEPS = 200; // along an edge, which a magnified rim bends
const CHIP = { radius: 3, room: 6.6 }; // `room` is the least distance between two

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

// The place in the middle of a block's edges' ends, or null if the zoom does not show it.
function middleOf({ edges }) {
  const ends = edges.flat();
  return view.toScreen([0, 1].map((axis) => sum(ends.map((end) => end[axis])) / ends.length));
}

// A block's chip, as motion.js takes it.
function chipOf({ group, index, neurons }, place) {
  const cell = Math.floor(group / 3);
  const letter = KINDS[group % 3];
  const node = svg(
    "g",
    { class: "chip", "data-block": [group, index] },
    svg("title", {}, `${letter} block ${index + 1} of cell ${cell + 1}`),
    svg("circle", { r: CHIP.radius, class: "body", fill: colours[cell] }),
    svg("text", {}, letter),
  );
  return { group, place, node: placed(node, place), identity: JSON.stringify([group, neurons]) };
}

// The chips of those blocks that have room for one near their middle.
function chipsOf(blocks) {
  const shown = blocks.filter(middleOf);
  const places = scatter(shown.map(middleOf), CHIP.room);
  return shown.flatMap((block, k) => (places[k] ? [chipOf(block, places[k])] : []));
}

// The blocks that are to be shown and have `edges` in the disk.
function outlinedBlocks({ architecture, weights }, onlyCell) {
  return freeBlocks(plainCells(architecture), weights)
    .filter(({ group }) => showsGroup(onlyCell, group))
    .map((block) => ({ ...block, edges: edgesOf(block.neurons) }))
    .filter(({ edges }) => edges.length);
}

export function drawOutlines() {
  let drawn = { chips: [], state: null };
  watch(
    (state, onlyCell, isShown) => {
      const blocks = isShown && state?.weights ? outlinedBlocks(state, onlyCell) : [];
      const chips = chipsOf(blocks);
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
