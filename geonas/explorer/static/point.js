// The traced point: its fields, and its way through the network in words.

import { $, counted, listed, range } from "./dom.js";
import { bindText } from "./fields.js";
import { KINDS } from "./intent.js";
import { trace } from "./replies.js";
import { hand, watch } from "./store.js";

function describe({ face, label, predicted, cells, blocks, onEdge, n }) {
  const where = face < 0 ? "Outside the disk, so no class." :
    `In the ${face < n ? "triangle" : "segment"} of wedge ${(face % n) + 1}, class ${label}.`;
  const firing = range(cells.length).filter((c) => cells[c]);
  const through = (c) => listed(KINDS.flatMap((kind, k) => {
    const count = blocks[c][k].filter(Boolean).length;
    return count ? counted(count, `${kind} block`) : [];
  }));
  const fired = ["No cell fires.", firing.length && `Cell ${firing[0] + 1} fires, by ${through(firing[0])}.`][firing.length] ??
    `Cells ${listed(firing.map((c) => c + 1))} fire.`;
  $("point-summary").textContent = `${where} ${fired}${onEdge ? " The point is on an edge, where rounding decides." : ""}`;
  $("winner").textContent = `Class ${predicted} wins${face < 0 ? "" : label === predicted ? ": right" : ": wrong"}`;
  $("winner").className = face < 0 ? "" : label === predicted ? "right" : "wrong";
}

export function bindPoint() {
  watch((point) => point && describe(point), () => [trace.reply]);
  watch((hovered) => ($("point-hint").textContent = hovered ? "click to pin" : "pinned"), () => [hand.point !== null]);
  ["x", "y"].forEach((name, axis) => bindText($(name), $("point-fault"), {
    get: (now) => now.point[axis],
    parse: (text) => {
      if (text !== "" && Math.abs(text) <= 1e6) return Number(text);
      throw new Error(`${name} must be a number, such as 0.25. The disk reaches from −1 to 1.`);
    },
    edit: (value) => (now) => ({ point: now.point.with(axis, value) }),
    undoable: false,
  }));
}
