// Making a problem: painting the faces of wedges, or drawing polygons by their corners.

import { ask, colours, limits } from "./api.js";
import { view } from "./disk.js";
import { $, html, on, range, set, svg, swatch } from "./dom.js";
import { paintFaces, setProblem } from "./edits.js";
import { RADIUS, toScale } from "./projection.js";
import { scene, trace } from "./replies.js";
import { adjust, edit, hand, hold, intent, warn, watch } from "./store.js";

const NEW_CLASS = 0; // as a brush
const REACH = { mouse: 7, touch: 14 }; // pixels within which a click means a corner

function paintWithBrush(faces, gesture) {
  const { brush } = hand;
  edit((now) => paintFaces(now, scene.reply, faces, brush), { gesture });
}

// Paints every face between two places, as a quick stroke reports few.
export function paintAlong(from, to, gesture) {
  const steps = Math.ceil(2 * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
  const places = range(steps + 1).map((k) =>
    from.map((start, axis) => start + ((to[axis] - start) * k) / steps),
  );
  paintWithBrush([...new Set(places.map((place) => view.fromScreen(place).face))], gesture);
}

// Adds a corner at a place on the screen. A click on the first or the last corner closes the polygon.
export function addCorner([left, top], pointerType) {
  const { corners } = hand;
  const reach = (REACH[pointerType] ?? REACH.mouse) / $("disk").getScreenCTM().a;
  const isNear = (corner) =>
    corner && Math.hypot(toScale(corner)[0] - left, toScale(corner)[1] - top) < reach;
  if (isNear(corners[0]) || isNear(corners.at(-1))) return closePolygon();
  if (corners.length === limits.corners)
    return warn(`A polygon may have ${limits.corners} corners. Close this one, and draw another.`);
  hold({ corners: [...corners, [left, -top].map((units) => Number((units / RADIUS).toFixed(3)))] });
}

export const canClosePolygon = () => hand.corners.length >= 3;

// Gives the polygon that is being drawn to the brush's class. If it is refused, its corners come back.
export function closePolygon() {
  if (!canClosePolygon()) return;
  const { corners, brush } = hand;
  function failed({ message }) {
    if (hand.tool === "draw" && !hand.corners.length) hold({ corners });
    warn(message);
  }
  hold({ corners: [] });
  edit(
    async (now) => {
      const isNew = brush === NEW_CLASS || !now.shapes;
      const { shapes, classes } = await ask("draw", {
        shapes: now.shapes,
        corners,
        label: isNew ? null : brush,
      });
      if (isNew) hold({ brush: classes - 1 });
      return setProblem(now, { shapes, classes, problem: null });
    },
    { replaces: true, failed },
  );
}

function drawDraft(isDrawing, corners, brush) {
  if (!isDrawing) return $("draft").replaceChildren();
  const places = corners.map(toScale);
  const label = intent.shapes ? brush || intent.classes : 1;
  $("draft").replaceChildren(
    // The first polygon begins a new problem, so the wedges are hidden behind an empty disk.
    ...(intent.shapes ? [] : [svg("circle", { r: RADIUS, class: "blank", fill: colours[1] })]),
    svg("polygon", { points: places.join(" "), fill: colours[label - 1] }),
    ...places.map(([cx, cy], k) => svg("circle", { cx, cy, r: k ? 1.6 : 2.8, class: "corner" })),
  );
}

function toggle(tool) {
  hold({ tool: hand.tool === tool ? null : tool, brush: 1, corners: [], point: null });
  if (hand.tool === "draw") adjust({ wedge: 0 });
  if (hand.tool) adjust({ playing: false });
}

function bindBrushes() {
  const brushes = colours.map((colour, k) =>
    html("button", { "aria-label": `Paint class ${k + 1}` }, swatch(colour), k + 1),
  );
  brushes.forEach((button, k) => button.addEventListener("click", () => hold({ brush: k + 1 })));
  on("new-class", "click", () => hold({ brush: NEW_CLASS }));
  $("brushes").append(...brushes);
  watch(
    (tool, brush, classes, onShapes) => {
      if (tool === "paint" && onShapes) return hold({ tool: null });
      const offered = tool === "draw" && !onShapes ? 1 : classes;
      if (brush > offered) return hold({ brush: offered });
      for (const name of ["paint", "draw"]) {
        set($(name), { "aria-pressed": tool === name });
        document.body.classList.toggle(`${name}ing`, tool === name);
      }
      brushes.forEach((button, k) => {
        button.hidden = k >= offered;
        set(button, { "aria-pressed": k + 1 === brush });
      });
      $("new-class").hidden = tool !== "draw" || !onShapes || classes === limits.classes;
      set($("new-class"), { "aria-pressed": brush === NEW_CLASS });
    },
    () => [hand.tool, hand.brush, intent.classes, Boolean(intent.shapes)],
  );
}

function onKey({ key, target }) {
  if (!hand.corners.length || target.matches("input, textarea, select")) return;
  if (key === "Escape") hold({ corners: [] });
  if (key === "Enter") closePolygon();
}

export function bindTools() {
  on("paint", "click", () => toggle("paint"));
  on("draw", "click", () => toggle("draw"));
  on("paint-point", "click", () => trace.fresh && paintWithBrush([trace.reply.face]));
  on("close-polygon", "click", closePolygon);
  document.addEventListener("keydown", onKey);
  bindBrushes();
  watch(drawDraft, () => [hand.tool === "draw", hand.corners, hand.brush, intent.shapes]);
  watch(
    (canClose) => ($("close-polygon").disabled = !canClose),
    () => [canClosePolygon()],
  );
}
