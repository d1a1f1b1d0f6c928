// What the pointer does on the disk: it traces and pins a point, drags a block, paints and zooms.

import { colours } from "./api.js";
import { view } from "./disk.js";
import { $, html, on, placeIn, range, swatch } from "./dom.js";
import { bindView } from "./fields.js";
import { blockAt, moveBlock } from "./handles.js";
import { paintFace, wedgesOf, zoomOf } from "./intent.js";
import { modulo, wedgeAt } from "./projection.js";
import { scene, trace } from "./replies.js";
import { change, hand, hold, intent, watch } from "./store.js";

const SLIP = 4; // pixels that a click may move, and still be no drag

const placeOf = (event) => placeIn("disk", event);

// The point under a place, to the fewest decimals that keep it there and in its face; or null beside the disk.
function pointAt(place) {
  const { point, face } = view.fromScreen(place);
  if (face === null) return null;
  return range(12).map((k) => point.map((value) => Number(value.toFixed(k + 3)))).find((short) => {
    const seen = view.toScreen(short);
    return seen && Math.hypot(seen[0] - place[0], seen[1] - place[1]) < 0.5 && view.fromScreen(seen).face === face;
  }) ?? point;
}

// Paints every face between two places, as a quick stroke reports few.
function paint(from, to, gesture) {
  const steps = Math.ceil(2 * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
  const places = range(steps + 1).map((k) => from.map((start, axis) => start + ((to[axis] - start) * k) / steps));
  const faces = [...new Set(places.map((place) => view.fromScreen(place).face))].filter((face) => face !== null);
  const strokes = faces.map((face) => paintFace(scene.reply, face, hand.brush));
  change((now) => strokes.reduce((soFar, stroke) => ({ ...soFar, ...stroke({ ...now, ...soFar }) }), {}), gesture);
}

function bindDisk() {
  let press = null;
  const takes = (event) => blockAt(event.target) || (hand.brush && view.fromScreen(placeOf(event.touches[0])).face !== null);
  // A finger scrolls the page, unless it lands on a handle or paints.
  $("disk").addEventListener("touchstart", (event) => takes(event) && event.preventDefault(), { passive: false });

  on("disk", "pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { event, block: blockAt(event.target), place: placeOf(event), moved: false };
    $("disk").setPointerCapture(event.pointerId);
    if (press.block) event.target.closest(".block").focus({ preventScroll: true });
    else if (hand.brush) paint(press.place, press.place, press);
  });
  on("disk", "pointermove", (event) => {
    if (!event.isPrimary) return;
    const place = placeOf(event);
    if (press) press.moved ||= Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > SLIP;
    if (press?.block) {
      if (press.moved) moveBlock(press.block, () => view.fromScreen(place).angle, press);
    } else if (press && hand.brush) {
      paint(press.place, place, press);
      press.place = place;
    } else if (event.pointerType !== "touch") {
      hold({ point: hand.brush ? null : pointAt(place), lit: blockAt(event.target) });
    }
  });
  on("disk", "pointerup", (event) => {
    const point = press && !press.block && !press.moved && !hand.brush && pointAt(placeOf(event));
    if (point) change({ point });
  });
  on("disk", "lostpointercapture", () => (press = null));
  on("disk", "pointerleave", () => hold({ point: null, lit: null }));
  on("disk", "dblclick", (event) => {
    const { angle, face } = view.fromScreen(placeOf(event));
    if (face !== null && !hand.brush) change({ wedge: view.zoom ? 0 : wedgeAt(angle, view.n) });
  });
}

function bindZoom() {
  const turn = (by) => () => change((now) => ({ wedge: modulo(now.wedge - 1 + by, wedgesOf(now)) + 1 }));
  on("zoom", "click", () => change((now) =>
    ({ wedge: zoomOf(now) ? 0 : wedgeAt(Math.atan2(now.point[1], now.point[0]), wedgesOf(now)) })));
  on("wedge-left", "click", turn(1));
  on("wedge-right", "click", turn(-1));
  document.addEventListener("keydown", (event) => event.key === "Escape" && change({ wedge: 0 }));
  watch((zoom) => {
    $("zoom").textContent = zoom ? "Whole disk" : "Zoom in";
    $("wedge-left").hidden = $("wedge-right").hidden = !zoom;
  }, () => [zoomOf(intent)]);
}

function bindBrush() {
  on("paint", "click", () => hold({ brush: hand.brush ? 0 : 1, point: null }));
  on("paint-point", "click", () => {
    if (trace.fresh && trace.reply.face >= 0) change(paintFace(scene.reply, trace.reply.face, hand.brush), {});
  });
  const brushes = colours.map((colour, k) => {
    const button = html("button", { "aria-label": `Paint class ${k + 1}` }, swatch(colour), k + 1);
    button.addEventListener("click", () => hold({ brush: k + 1 }));
    return button;
  });
  $("brushes").append(...brushes);
  watch((brush, classes) => {
    if (brush > classes) hold({ brush: classes });
    $("paint").setAttribute("aria-pressed", brush > 0);
    document.body.classList.toggle("painting", brush > 0);
    brushes.forEach((button, k) => {
      button.hidden = k >= classes;
      button.setAttribute("aria-pressed", k + 1 === brush);
    });
  }, () => [hand.brush, intent.classes]);
}

export function bindPointer() {
  bindView("layer");
  bindView("rim");
  bindDisk();
  bindZoom();
  bindBrush();
}
