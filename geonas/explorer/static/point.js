// The traced point: its fields, and its way through the network in words.

import { limits } from "./api.js";
import { className, contentOf } from "./classes.js";
import { $, counted, listed, range } from "./dom.js";
import { bindText } from "./fields.js";
import { KINDS } from "./intent.js";
import { trace, tracedPoint } from "./replies.js";
import { hand, hold, watch } from "./store.js";

function whereItIs({ face, label, n, inUnits }) {
  if (inUnits) {
    const { columns } = contentOf(trace.asked.state);
    const values = inUnits.map((value, axis) => `${columns[axis]} is ${Number(value.toPrecision(4))}`);
    return `In the points' own units, ${listed(values)}.`;
  }
  if (label === null) return "Outside the disk, so no class.";
  if (!n) return `In ${className(trace.asked.state, label)}.`;
  return `In the ${face < n ? "triangle" : "segment"} of wedge ${(face % n) + 1}, class ${label}.`;
}

function whatFires({ cells, blocks }) {
  const firing = range(cells.length).filter((cell) => cells[cell]);
  if (firing.length === 0) return "No cell fires.";
  if (firing.length > 1) return `Cells ${listed(firing.map((cell) => cell + 1))} fire.`;
  const counts = blocks[firing[0]].map((group) => group.filter(Boolean).length);
  const through = KINDS.flatMap((letter, kind) =>
    counts[kind] ? [counted(counts[kind], `${letter} block`)] : [],
  );
  return `Cell ${firing[0] + 1} fires, by ${listed(through)}.`;
}

function describe(point) {
  const { label, predicted, onEdge } = point;
  const caution = onEdge ? " The point is on an edge, where rounding decides." : "";
  $("point-summary").textContent = `${whereItIs(point)} ${whatFires(point)}${caution}`;
  const verdict = label === predicted ? "right" : "wrong";
  $("winner").textContent = `Class ${predicted} wins${label === null ? "" : `: ${verdict}`}`;
  $("winner").className = label === null ? "" : verdict;
}

// The fields always hold the traced point. Typing in one pins that point, and ends the hovering.
function bindCoordinate(name, axis) {
  bindText($(name), $("point-fault"), {
    get: () => tracedPoint()[axis],
    parse(text) {
      if (text !== "" && Math.abs(text) <= limits.number) return Number(text);
      throw new Error(`${name} must be a number, such as 0.25. The disk reaches from −1 to 1.`);
    },
    set(_, value) {
      const point = tracedPoint().with(axis, value);
      hold({ point: null });
      return { point };
    },
    undoable: false,
  });
}

export function bindPoint() {
  watch(
    (point) => point && describe(point),
    () => [trace.reply],
  );
  watch(
    (hovered) => ($("point-hint").textContent = hovered ? "click to pin" : "pinned"),
    () => [hand.point !== null],
  );
  ["x", "y"].forEach(bindCoordinate);
}
