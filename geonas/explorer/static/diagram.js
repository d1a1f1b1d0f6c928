// The network itself, a row for each class, with what fires for the traced point.
//
// A cell's blocks and neurons are four paths, and not an element each: there may be thousands.

import { colours } from "./api.js";
import { $, clamp, on, placeIn, range, same, set, svg, write } from "./dom.js";
import { KINDS } from "./intent.js";
import { trace } from "./replies.js";
import { classColour } from "./classes.js";
import { hand, hold, watch } from "./store.js";

const X = { blocks: 22, gate: 208, hidden: 254, bar: 274, end: 340 };
const ROOM = X.gate - 12 - X.blocks;
const TOP = 16;

let units = []; // each block's place, and its neurons'

// The layout for cells with so many blocks: a block's `width` and `height`, how many go `across`, the
// height of a `line` of them, the `top` and the middle `y` of each of the `rows`, the gates' `radius`,
// and whether a block is `roomy` enough for its letter.
function layOut(sizes) {
  const width = clamp(Math.floor(ROOM / Math.max(...sizes) / 1.25) * 1.25, 5, 25);
  const across = Math.floor(ROOM / width);
  const line = clamp(300 / (sizes.length + 1), 15.5, 36);
  let bottom = TOP;
  const rows = [...sizes, 0].map((size) => {
    const top = bottom;
    bottom += line * (Math.ceil(size / across) || 1);
    return { top, y: (top + bottom) / 2 };
  });
  const height = line - (line > 20 ? 6 : 2.5);
  return {
    width,
    height,
    across,
    line,
    rows,
    bottom,
    roomy: width >= 15 && height >= 20,
    radius: Math.min(11, line / 2 - 1.2),
  };
}

// A block holds a dot for each of its neurons: under its letter where there is room, and else in a column.
function placeUnits(point, c, { width, height, across, line, rows, roomy }) {
  const blocks = point.neurons[c].flatMap((group, kind) =>
    group.map((bits, index) => ({ kind, index, bits })),
  );
  const r = roomy ? Math.min(2.6, width / 8.4) : Math.min(1.6, width / 4);
  const gap = roomy ? 1 : 0.4;
  return blocks.map(({ kind, index, bits }, k) => {
    const x = X.blocks + (k % across) * width;
    const y = rows[c].top + Math.floor(k / across) * line + (line - height) / 2;
    const dots = bits.map((fires, j) => {
      const offset = (j - (bits.length - 1) / 2) * (roomy ? 2.3 * r : Math.min(5, height / 3.3));
      return {
        fires,
        r,
        x: x + width / 2 + (roomy ? offset : 0),
        y: roomy ? y + height - 6 : y + height / 2 + offset,
      };
    });
    const fires = point.blocks[c][kind][index];
    return { group: 3 * c + kind, index, fires, dots, roomy, x: x + gap, y, width: width - 2 * gap, height };
  });
}

function frame({ x, y, width, height, roomy }) {
  if (!roomy) return `M${x} ${y}h${width}v${height}h${-width}z`;
  return `M${x + 4} ${y}h${width - 8}q4 0 4 4v${height - 8}q0 4-4 4h${8 - width}q-4 0-4-4v${8 - height}q0-4 4-4z`;
}

function dot({ x, y, r }) {
  if (r < 1.6) return `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`;
  return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
}

// A group of named elements, as its `node` and those names.
const withParts = (attributes, parts) => ({ node: svg("g", attributes, ...Object.values(parts)), ...parts });

// Draws what does not depend on the point.
function build({ rows, bottom, radius }) {
  const heading = (x, y, words, anchor = "") => svg("text", { x, y, class: `heading ${anchor}` }, words);
  const cells = rows.slice(0, -1).map(({ y }, c) => {
    const wireTo = (row) => (row ? `M${X.gate} ${y}L${X.hidden - 14} ${row.y}` : "");
    return withParts(
      { class: "cell", color: colours[c] },
      {
        sideWires: svg("path", { class: "wire", d: wireTo(rows[c - 1]) + wireTo(rows[c + 1]) }),
        wire: svg("path", { class: "wire own" }),
        idleFrames: svg("path", { class: "frames" }),
        firingFrames: svg("path", { class: "frames fires" }),
        idleDots: svg("path", { class: "dots" }),
        firingDots: svg("path", { class: "dots fires" }),
        letters: svg("text", { class: "letters" }),
        gate: svg("circle", { class: "gate", cx: X.gate, cy: y, r: radius }),
        bit: svg("text", { class: "bit", x: X.gate, y }),
      },
    );
  });
  const outputs = rows.map(({ y }, c) =>
    withParts(
      { class: "output", "data-class": c + 1 },
      {
        halo: svg("rect", {
          class: "halo",
          x: X.hidden - 14,
          y: y - radius - 0.5,
          width: X.end - X.hidden + 13,
          height: 2 * radius + 1,
          rx: 5,
        }),
        hidden: svg("text", { x: X.hidden, y }),
        bar: svg("rect", { class: "bar", x: X.bar, y: y - 4.5, height: 9, rx: 1.5 }),
        chance: svg("text", { class: "chance", x: X.end - 5, y }),
      },
    ),
  );
  set($("network"), { viewBox: `0 0 ${X.end} ${bottom + 2}` }).replaceChildren(
    heading(X.blocks, 6, "neurons in blocks (AND)", "start"),
    heading(X.gate - 6, 6, "cell (OR)"),
    heading(X.hidden + 2, 6, "hidden"),
    heading(X.end - 3, 6, "softmax", "end"),
    heading(X.blocks + 1, rows.at(-1).y, "no cell: wins when none fires", "start"),
    ...rows.map(({ y }, c) => svg("text", { class: "name", x: 9, y }, c + 1)),
    ...[...cells, ...outputs].map(({ node }) => node),
    svg("path", { id: "pointed" }),
  );
  return { rows, cells, outputs };
}

// Draws what fires for a point.
function light(point, layout, { cells, outputs }) {
  units = range(cells.length).flatMap((c) => {
    const { node, wire, idleFrames, firingFrames, idleDots, firingDots, letters, bit } = cells[c];
    const own = placeUnits(point, c, layout);
    set(wire, {
      d: `M${X.blocks + Math.min(own.length, layout.across) * layout.width} ${layout.rows[c].y}H${X.hidden - 14}`,
    });
    const dots = own.flatMap((unit) => unit.dots);
    set(idleFrames, {
      d: own
        .filter(({ fires }) => !fires)
        .map(frame)
        .join(""),
    });
    set(firingFrames, {
      d: own
        .filter(({ fires }) => fires)
        .map(frame)
        .join(""),
    });
    set(idleDots, {
      d: dots
        .filter(({ fires }) => !fires)
        .map(dot)
        .join(""),
    });
    set(firingDots, {
      d: dots
        .filter(({ fires }) => fires)
        .map(dot)
        .join(""),
    });
    const named = layout.roomy ? own : [];
    if (named.length)
      set(letters, {
        x: named.map(({ x, width }) => x + width / 2),
        y: named.map(({ y, height }) => y + height / 2 - 3),
      });
    write(letters, named.map(({ group }) => KINDS[group % 3]).join(""));
    write(bit, point.cells[c]);
    node.classList.toggle("fires", point.cells[c] === 1);
    return own;
  });
  const most = Math.max(...point.probabilities);
  outputs.forEach(({ node, hidden, bar, chance }, c) => {
    set(node, { color: classColour(trace.asked.state, c + 1) });
    node.classList.toggle("won", c + 1 === point.predicted);
    write(hidden, point.hidden[c].toFixed(1));
    write(chance, point.probabilities[c].toFixed(2));
    set(bar, { width: (27 * point.probabilities[c]) / most });
  });
}

// The block under the pointer, and the neuron too if it is on a dot.
function pointedAt(event) {
  const [left, top] = placeIn("network", event);
  const unit = units.find(
    ({ x, y, width, height }) => x <= left && left <= x + width && y <= top && top <= y + height,
  );
  if (!unit) return null;
  const neuron = unit.dots.findIndex(({ x, y, r }) => Math.hypot(x - left, y - top) <= 1.15 * r);
  return { group: unit.group, index: unit.index, neuron: neuron < 0 ? undefined : neuron };
}

function outlineOf(lit) {
  const unit = lit && units.find(({ group, index }) => group === lit.group && index === lit.index);
  if (!unit) return "";
  return lit.neuron === undefined ? frame(unit) : dot(unit.dots[lit.neuron]);
}

export function drawDiagram() {
  let built = null;
  watch(
    (point, lit) => {
      if (!point) return;
      const layout = layOut(point.blocks.map((cell) => cell.flat().length));
      if (!same(layout.rows, built?.rows)) built = build(layout);
      light(point, layout, built);
      set($("pointed"), { d: outlineOf(lit) });
    },
    () => [trace.reply, hand.lit],
  );

  for (const name of ["pointermove", "pointerdown"])
    on("network", name, (event) => hold({ lit: pointedAt(event) }));
  on("network", "pointerleave", (event) => event.pointerType !== "touch" && hold({ lit: null }));
}
