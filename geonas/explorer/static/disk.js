// Drawing the disk: its regions, its mistakes, the traced point and the block that is lit.

import { background, colours } from "./api.js";
import { classColour } from "./classes.js";
import { $, placed, range, set, svg, write } from "./dom.js";
import { bindView } from "./fields.js";
import { KINDS, angleOf, labelsOf, plainCells, showsLabels, wedgesOf, zoomOf } from "./intent.js";
import { firingPieces, freeBlocks } from "./neurons.js";
import { readPoints } from "./points.js";
import { bisector, facePiece, projection, ringsPath } from "./projection.js";
import { scene } from "./replies.js";
import { readShapes } from "./shapes.js";
import { hand, intent, watch } from "./store.js";

const WEDGES_IN_A_PATH = 60; // so that a small change repaints a small part of the disk
const NARROW_WEDGE = 5; // units at the rim, below which a wedge has no room for an outline or stripes
const HALF_SIDE = { withHandles: 145, bare: 116 }; // of the picture; only wedges need room beyond the rim
const MOST_LARGE_MARKS = 30;
const WEDGE_FOR_TWO_MARKS = 12; // units at the rim
const MARKS_BEYOND_RIM = { both: 4.2, triangles: 3.1, segments: 8.1 }; // units
const AROUND_THE_DISK = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];

export let view = null; // the projection that is on the screen

const stripesId = (colour) => `stripes-${colour.slice(1)}`;
const solid = (label) => classColour(scene.asked, label);
const striped = (label) => `url(#${stripesId(solid(label))})`;

// Makes a group hold these paths, each { key, label, d }, and leaves alone those that it has already.
function fillGroup(group, paths, fillOf) {
  const old = new Map([...group.children].map((node) => [node.dataset.key, node]));
  for (const { key, label, d } of paths.filter((path) => path.d)) {
    const node = old.get(key) ?? group.appendChild(svg("path", { "data-key": key, "data-class": label }));
    set(node, { d, fill: fillOf(label) });
    old.delete(key);
  }
  for (const node of old.values()) node.remove();
}

function pathsOfPieces(pieces, classOf) {
  const paths = new Map();
  for (const piece of pieces) {
    const label = classOf(piece);
    const key = `${Math.floor((piece.face % view.n) / WEDGES_IN_A_PATH)} ${label}`;
    paths.set(key, { key, label, d: (paths.get(key)?.d ?? "") + view.path([piece]) });
  }
  return [...paths.values()];
}

const pathsOfRings = (ringsByClass) =>
  ringsByClass.map((rings, k) => ({ key: `rings ${k + 1}`, label: k + 1, d: ringsPath(rings) }));

// Every wedge is numbered, or on a crowded disk about 16 that are evenly spaced.
function numberedWedges() {
  const { n, wedges, zoom } = view;
  if (zoom || n <= 32) return wedges;
  const every = range(n).find((k) => k >= n / 16 && (n % k === 0 || k >= n / 10));
  return wedges.filter((wedge) => (wedge - 1) % every === 0);
}

// The borders of the faces and the wedges' numbers, or the borders of the shapes.
function drawFrame(shapes) {
  const { n, wedges, zoom } = view;
  // Where wedges are narrow, one ring parts the triangles from the segments, and wrong faces are plain red.
  const narrow = n > 0 && view.wedgeWidth < NARROW_WEDGE;
  $("disk").classList.toggle("narrow", narrow);
  $("disk").classList.toggle("of-shapes", n === 0);
  const faces = narrow ? [] : wedges.flatMap((wedge) => [wedge - 1, wedge - 1 + n]);
  set($("grid"), {
    d: shapes
      ? ringsPath(readShapes(shapes).rings.flat())
      : view.path(faces.map((face) => facePiece(face, n))),
  });
  set($("band"), { r: view.band, visibility: narrow && intent.rim ? "visible" : "hidden" });
  if (n === 0) set($("areas"), { "clip-path": "url(#circle)" });
  else $("areas").removeAttribute("clip-path");
  const number = (wedge) =>
    placed(
      svg("text", {}, zoom ? `wedge ${wedge}` : wedge),
      view.beyond(zoom ? 13.5 : 11.5, bisector(wedge, n)),
    );
  $("numbers").replaceChildren(...numberedWedges().map(number));
}

// A wedge's two marks stand side by side. Where wedges are too narrow for that, each kind has a ring of its own.
function placeOfMark(face, faces) {
  const { n, wedgeWidth } = view;
  const isTriangle = face < n;
  const wedge = (face % n) + 1;
  if (wedgeWidth <= WEDGE_FOR_TWO_MARKS)
    return view.beyond(MARKS_BEYOND_RIM[isTriangle ? "triangles" : "segments"], bisector(wedge, n));
  const hasBoth = faces.has(isTriangle ? face + n : face - n);
  const wedgesAside = hasBoth ? (isTriangle ? -3 : 3) / wedgeWidth : 0;
  return view.beyond(MARKS_BEYOND_RIM.both, bisector(wedge + wedgesAside, n));
}

// A triangle or a dot beyond the rim, for each wrong face.
function drawMarks(wrong) {
  const { n, wedgeWidth } = view;
  const faces = new Set(wrong.map(({ face }) => face));
  const scale = wedgeWidth < NARROW_WEDGE && faces.size > MOST_LARGE_MARKS ? 0.45 : 1;
  $("marks").replaceChildren(
    ...[...faces].map((face) => {
      const mark = face < n ? svg("path", { d: "M0-2.8L2.7 2H-2.7Z" }) : svg("circle", { r: 2.1 });
      const reach = svg("rect", { x: -2.5, y: -2.5, width: 5, height: 5, class: "reach" });
      const scaled = svg("g", { transform: `scale(${scale})` }, reach, mark);
      return placed(svg("g", { "data-face": face }, scaled), placeOfMark(face, faces));
    }),
  );
}

// In the zoom, each face says its class and any mistake.
function drawCaptions(labels, wrong) {
  const faces = view.zoom ? view.wedges.flatMap((wedge) => [wedge - 1, wedge - 1 + view.n]) : [];
  $("captions").replaceChildren(
    ...faces.map((face) => {
      const mistake = wrong.find((other) => other.face === face);
      const words = [];
      if (mistake) words.push(`predicted ${mistake.predicted}`);
      if (mistake?.share < 0.999) words.push("in part");
      const lines = words.map((line) => svg("tspan", { x: 0, dy: 8.5, class: "wrong" }, line));
      return placed(
        svg("text", { y: 3 - 4 * lines.length }, `class ${labels[face]}`, ...lines),
        view.centre(face),
      );
    }),
  );
}

function drawWedgeLabels(reply) {
  const own = labelsOf(intent, reply); // a stroke of the brush shows before the server has seen it
  const labels = own?.length === reply.labels.length ? own : reply.labels;
  const faces = range(2 * view.n).map((face) => facePiece(face, view.n));
  fillGroup(
    $("regions"),
    pathsOfPieces(faces, ({ face }) => labels[face]),
    solid,
  );
  fillGroup($("errors"), [], striped);
  drawMarks([]);
  drawCaptions(labels, []);
}

function drawWedgeDecisions({ pieces: rows, labels, wrong }) {
  const pieces = rows.map(([rays, inner, outer, onRim, face, predicted]) => ({
    rays,
    inner,
    outer,
    onRim,
    face,
    predicted,
  }));
  const mistaken = pieces.filter(({ face, predicted }) => labels[face] !== predicted);
  fillGroup(
    $("regions"),
    pathsOfPieces(pieces, ({ predicted }) => predicted),
    solid,
  );
  fillGroup(
    $("errors"),
    pathsOfPieces(mistaken, ({ face }) => labels[face]),
    striped,
  );
  const shown = wrong.filter(({ face }) => view.shows(bisector((face % view.n) + 1, view.n)));
  drawMarks(shown);
  drawCaptions(labels, shown);
}

function drawShapes({ regions, missed }, asLabels) {
  const { rings } = readShapes(scene.asked.shapes);
  const theRest = [AROUND_THE_DISK, ...rings.flat()]; // a ring within a ring is a hole
  fillGroup($("regions"), pathsOfRings(asLabels ? [...rings, theRest] : regions), solid);
  fillGroup($("errors"), pathsOfRings(asLabels ? [] : missed), striped);
  drawMarks([]);
  drawCaptions([], []);
}

function drawBehindPoints({ regions }, asLabels) {
  fillGroup($("regions"), pathsOfRings(asLabels ? [] : regions), solid);
  fillGroup($("errors"), [], striped);
  drawMarks([]);
  drawCaptions([], []);
}

function drawRegions(reply, asLabels) {
  if (!reply) return;
  if (scene.asked.points) drawBehindPoints(reply, asLabels);
  else if (!reply.n) drawShapes(reply, asLabels);
  else if (asLabels) drawWedgeLabels(reply);
  else drawWedgeDecisions(reply);
}

// A block's neurons, or undefined if the scene has no such block.
function neuronsOf({ group, index }, reply) {
  const { architecture, weights } = reply.state;
  if (weights) {
    return freeBlocks(plainCells(architecture), weights).find(
      (block) => block.group === group && block.index === index,
    )?.neurons;
  }
  const direction = angleOf(intent, { group, index });
  if (direction === null) return undefined;
  return reply.neurons[KINDS[group % 3]].map(([offset, bias]) => ({ angle: direction + offset, bias }));
}

// Veils everything but the region of a block, or of one of its neurons.
function drawLit(lit, reply) {
  const all = lit && reply && neuronsOf(lit, reply);
  if (!all) return set($("lit"), { d: "" });
  const neurons = lit.neuron === undefined ? all : [all[lit.neuron]];
  const sectors = view.n || 4; // a piece must be narrower than half a turn
  set($("lit"), { d: view.path([...firingPieces([], sectors), ...firingPieces(neurons, sectors)]) });
}

function drawPoint(node, point) {
  const place = point && view.toScreen(point);
  set(node, { visibility: place ? "visible" : "hidden" });
  if (place) placed(node, place);
}

function stripes(fill) {
  return svg(
    "pattern",
    {
      id: stripesId(fill),
      width: 4.5,
      height: 4.5,
      patternUnits: "userSpaceOnUse",
      patternTransform: "rotate(45)",
    },
    svg("rect", { x: 1, width: 1.7, height: 4.5, fill }),
    svg("path", { d: "M1 0V4.5", stroke: "#22252a", "stroke-width": 0.3 }),
    svg("path", { d: "M2.8 0V4.5", stroke: "#fff", "stroke-width": 0.45 }),
  );
}

function scaleNote() {
  if (scene.asked?.points) {
    const [x, y] = readPoints(scene.asked.points).columns;
    return `→ ${x}\n↑ ${y}`;
  }
  if (view.n && intent.rim) return "Rim magnified: not to scale";
  return view.zoom ? "Wedges widened: not to scale" : "To scale";
}

export function drawDisk() {
  $("patterns").append(...[...colours, background].map(stripes));
  bindView("layer");
  bindView("rim");
  watch(
    (n, rim, zoom, shapes) => {
      view = projection(n, rim, zoom <= n ? zoom : 0);
      drawFrame(shapes);
    },
    () => [scene.reply?.n ?? wedgesOf(intent), intent.rim, zoomOf(intent), scene.asked?.shapes],
  );
  watch(
    () => write($("scale"), scaleNote()),
    () => [view, scene.asked],
  );
  watch(
    (hasHandles) => {
      const half = hasHandles ? HALF_SIDE.withHandles : HALF_SIDE.bare;
      set($("disk"), { viewBox: [-half, -half, 2 * half, 2 * half].join(" ") });
    },
    () => [view.n > 0 && [null, "paint"].includes(intent.tool)],
  );
  watch(drawRegions, () => [scene.reply, showsLabels(intent), view, intent.tool && intent.problem]);
  watch(drawLit, () => [hand.lit, scene.reply, view, intent.angles, intent.seats]);
  watch(
    (pinned, hovered) => {
      drawPoint($("marker"), pinned);
      drawPoint($("hovered"), hovered);
    },
    () => [intent.point, hand.point, view],
  );
}
