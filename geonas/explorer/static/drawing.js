// The tool Draw, which makes a problem of shapes from polygons.
//
// The open polygon's corners are in the document, so the address holds them and Undo restores them.
// Closing it hands it to the server, and its corners are then those of the shapes.

import { ask, background, colours, limits } from "./api.js";
import { $, clamp, on, same, svg } from "./dom.js";
import { takeProblem } from "./edits.js";
import { BACKGROUND, brushOf, zoomOf } from "./intent.js";
import { RADIUS, toScale } from "./projection.js";
import { readShapes } from "./shapes.js";
import { edit, inTurn, intent, reading, watch } from "./store.js";

const REACH = { mouse: 7, touch: 14 }; // pixels within which a press means a corner
const MOST_MOVABLE = 1000; // corners of the shapes; more would bury them

const pointAt = ([left, top]) => [left, -top].map((units) => Number((units / RADIUS).toFixed(3)));
const canClose = ({ corners }) => corners.length >= 3;

function movableCorners(shapes) {
  const corners = shapes ? readShapes(shapes).rings.flat(2) : [];
  return corners.length <= MOST_MOVABLE ? corners : [];
}

// The nearest of some corners that is within reach of a place on the screen, if any is.
function reached(corners, [left, top], pointerType) {
  const reach = (REACH[pointerType] ?? REACH.mouse) / $("disk").getScreenCTM().a;
  const distance = (corner) => Math.hypot(toScale(corner)[0] - left, toScale(corner)[1] - top);
  return corners
    .filter((corner) => distance(corner) < reach)
    .sort((one, other) => distance(one) - distance(other))[0];
}

function cornerAt(place, pointerType) {
  const open = reached(intent.corners, place, pointerType);
  return open ?? reached(movableCorners(intent.shapes), place, pointerType);
}

// Edits, as in edits.js. Those that need the server return a promise.

function closePolygon(now) {
  if (!canClose(now)) return {};
  const { shapes, classes, corners } = now;
  const brush = brushOf(now);
  const isNewClass = !shapes || brush === classes;
  const label = brush === BACKGROUND ? classes : brush;
  const drawn = ask("draw", { shapes, corners, label: isNewClass ? null : label });
  return drawn.then((reply) => ({ ...takeProblem(now, reply), corners: [], brush }));
}

// A click on the first or the last corner closes the polygon, and any other adds a corner.
function click(now, { place, pointerType }) {
  const { corners } = now;
  const ends = corners.length ? [corners[0], corners.at(-1)] : [];
  if (reached(ends, place, pointerType)) return closePolygon(now);
  if (corners.length === limits.corners)
    throw new Error(`A polygon may have ${limits.corners} corners. Close this one, and draw another.`);
  return { corners: [...corners, pointAt(place)] };
}

function moveCorner(now, corner, to) {
  const open = now.corners.findIndex((other) => same(other, corner));
  if (open >= 0) return { corners: now.corners.with(open, to) };
  if (!now.shapes) return {};
  return ask("corner", { shapes: now.shapes, corner, to }).then((reply) => takeProblem(now, reply));
}

// Each move starts from the shapes before the drag, so a corner leaves no trace where it has only passed.
function drag(press) {
  const to = pointAt(press.place).map((coordinate) => clamp(coordinate, -1, 1));
  edit((now) => moveCorner(now, press.corner, to), { gesture: press, afresh: true });
}

const isDrag = (press) => press.corner && press.moved;

export const drawing = {
  holdsFingerAt: (place) => Boolean(cornerAt(place, "touch")),
  down(press) {
    press.corner = cornerAt(press.place, press.pointerType);
  },
  move(press) {
    if (isDrag(press) && !reading()) drag(press); // moves do not queue up for the server
  },
  up(press) {
    if (isDrag(press)) drag(press);
    else edit((now) => click(now, press), { mayClose: true });
  },
};

const close = () => edit(closePolygon, { mayClose: true });
const discard = () => edit(() => ({ corners: [] }));

// Closes the open polygon, if it has corners enough, and then runs an action, unless the polygon was refused.
export function whenClosed(action) {
  close();
  inTurn(() => {
    if (!canClose(intent)) action();
  });
}

function onKey(event) {
  const action = { Enter: close, Escape: discard }[event.key];
  if (!action || intent.tool !== "draw" || !intent.corners.length) return;
  if (event.target.matches("input, textarea, select")) return;
  event.preventDefault(); // or Enter would also press the button that has the focus
  action();
}

function drawDraft(isDrawing, shapes, corners, brush, zoom) {
  const dot = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });
  const closed = isDrawing ? movableCorners(shapes).map(toScale) : [];
  const open = zoom ? [] : corners.map(toScale);
  $("draft").replaceChildren(
    ...closed.map((place) => dot(place, 1.3, "vertex")),
    svg("polygon", { points: open.join(" "), fill: brush === BACKGROUND ? background : colours[brush - 1] }),
    ...open.map((place, k) => dot(place, k ? 1.6 : 2.8, "corner")),
  );
}

export function bindDrawing() {
  on("close-polygon", "click", close);
  on("discard-polygon", "click", discard);
  document.addEventListener("keydown", onKey);
  watch(drawDraft, () => [
    intent.tool === "draw",
    intent.shapes,
    intent.corners,
    brushOf(intent),
    zoomOf(intent),
  ]);
  watch(
    (corners) => {
      $("close-polygon").disabled = !canClose(intent);
      $("discard-polygon").disabled = !corners.length;
    },
    () => [intent.corners],
  );
}
