// Drawing the disk: its regions, its wrong faces, the traced point and the block that is lit.

import { colours } from "./api.js";
import { $, range, set, svg } from "./dom.js";
import { anglesOf, KINDS, labelsOf, wedgesOf, zoomOf } from "./intent.js";
import { bisector, facePiece, firingPieces, projection } from "./projection.js";
import { scene } from "./replies.js";
import { hand, intent, watch } from "./store.js";

const STRETCH = 60;

export let view = null; // the projection that is on the screen

const translated = ([x, y]) => `translate(${x.toFixed(2)} ${y.toFixed(2)})`;
export const placed = (node, place) => set(node, { transform: translated(place) });

// A path for each class in each stretch of wedges, so that a small change repaints a small part of the disk.
function fillByClass(group, pieces, classOf, fill) {
  const paths = new Map();
  for (const piece of pieces) {
    const key = `${Math.floor((piece[4] % view.n) / STRETCH)} ${classOf(piece)}`;
    paths.set(key, (paths.get(key) ?? "") + view.path([piece]));
  }
  const nodes = new Map([...group.children].map((node) => [node.dataset.key, node]));
  for (const [key, node] of nodes) if (!paths.get(key)) node.remove();
  for (const [key, d] of paths) {
    const label = key.split(" ")[1];
    if (d) set(nodes.get(key) ?? group.appendChild(svg("path", { "data-key": key, "data-class": label, fill: fill(label) })), { d });
  }
}

function drawFrame() {
  const { n, wedges, wedgeWidth } = view;
  // Where wedges are too narrow for outlines of their own, one ring parts the triangles from the segments,
  // and wrong faces are plain red.
  const narrow = wedgeWidth < 5;
  $("disk").classList.toggle("narrow", narrow);
  const faces = narrow ? [] : wedges.flatMap((wedge) => [wedge - 1, wedge - 1 + n]);
  set($("grid"), { d: view.path(faces.map((face) => facePiece(face, n))) });
  set($("band"), { r: view.band, visibility: narrow && intent.rim ? "visible" : "hidden" });
  const every = view.zoom ? 1 : range(n).find((k) => k >= n / (n > 32 ? 16 : 32) && (n % k === 0 || k >= n / 10));
  $("numbers").replaceChildren(...wedges.filter((wedge) => (wedge - 1) % every === 0).map((wedge) =>
    placed(svg("text", {}, view.zoom ? `wedge ${wedge}` : wedge), view.beyond(view.zoom ? 13.5 : 11.5, bisector(wedge, n)))));
}

function drawRegions(reply, labels) {
  const { n } = view;
  const colour = (label) => colours[label - 1];
  const mistaken = labels ? [] : reply.pieces.filter(([, , , , face, predicted]) => reply.labels[face] !== predicted);
  if (labels) fillByClass($("regions"), range(2 * n).map((face) => facePiece(face, n)), (piece) => labels[piece[4]], colour);
  else fillByClass($("regions"), reply.pieces, (piece) => piece[5], colour);
  fillByClass($("errors"), mistaken, (piece) => reply.labels[piece[4]], (label) => `url(#stripes-${label})`);

  const wrong = labels ? [] : reply.wrong.filter(({ face }) => view.shows(bisector((face % n) + 1, n)));
  const both = (face) => wrong.some((other) => Math.abs(other.face - face) === n);
  $("marks").classList.toggle("crowded", wrong.length > 30);
  $("marks").replaceChildren(...wrong.map(({ face }) => {
    const aside = both(face) && view.wedgeWidth > 12 ? ((face < n ? -3 : 3) / view.wedgeWidth) : 0;
    const mark = face < n ? svg("path", { d: "M0-2.8L2.7 2H-2.7Z" }) : svg("circle", { r: 2.1 });
    return placed(svg("g", {}, mark), view.beyond(4.2, bisector((face % n) + 1 + aside, n)));
  }));
  $("captions").replaceChildren(...(view.zoom ? view.wedges : []).flatMap((wedge) => [wedge - 1, wedge - 1 + n]).map((face) => {
    const mistake = wrong.find((other) => other.face === face);
    const words = `class ${(labels ?? reply.labels)[face]}`;
    const more = mistake ? [`predicted ${mistake.predicted}`, ...(mistake.share < 0.999 ? ["in part"] : [])] : [];
    const lines = more.map((line) => svg("tspan", { x: 0, dy: 8.5, class: "wrong" }, line));
    return placed(svg("text", { y: 3 - 4 * lines.length }, words, ...lines), view.centre(face));
  }));
}

// Veils everything but the region of a block, or of one of its neurons.
function drawLit(lit, reply) {
  const angle = lit && anglesOf(intent, reply)[lit.group]?.[lit.index];
  if (typeof angle !== "number") return set($("lit"), { d: "" });
  const all = reply.neurons[KINDS[lit.group % 3]];
  const firing = firingPieces(lit.neuron === undefined ? all : [all[lit.neuron]], angle, view.n);
  return set($("lit"), { d: view.path([...firingPieces([], 0, view.n), ...firing]) });
}

function drawPoint(node, point) {
  const place = point && view.toScreen(point);
  set(node, { visibility: place ? "visible" : "hidden" });
  if (place) placed(node, place);
}

export function drawDisk() {
  $("patterns").append(...colours.map((fill, k) =>
    svg("pattern", { id: `stripes-${k + 1}`, width: 4.5, height: 4.5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect", { x: 1, width: 1.7, height: 4.5, fill }),
      svg("path", { d: "M1 0V4.5", stroke: "#22252a", "stroke-width": 0.3 }),
      svg("path", { d: "M2.8 0V4.5", stroke: "#fff", "stroke-width": 0.45 }))));

  watch((n, rim, zoom) => {
    view = projection(n, rim, zoom <= n ? zoom : 0);
    $("scale").textContent = rim ? "Rim magnified: not to scale" : view.zoom ? "Wedges widened: not to scale" : "To scale";
    drawFrame();
  }, () => [scene.reply?.n ?? wedgesOf(intent), intent.rim, zoomOf(intent)]);

  watch((reply, asLabels) => {
    if (!reply) return;
    const own = labelsOf(intent, reply); // a stroke of the brush shows before the server has seen it
    drawRegions(reply, asLabels ? (own?.length === reply.labels.length ? own : reply.labels) : null);
  }, () => [scene.reply, hand.brush > 0 || intent.layer === "labels", view, hand.brush && intent.problem]);

  watch(drawLit, () => [hand.lit, scene.reply, view, intent.angles]);
  watch((pinned, hovered) => {
    drawPoint($("marker"), pinned);
    drawPoint($("hovered"), hovered);
  }, () => [intent.point, hand.point, view]);
}
