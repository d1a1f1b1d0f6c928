// What the pointer does on the disk: it traces and pins a point, drags a block, or uses a tool.

import { view } from "./disk.js";
import { $, on, placeIn, range } from "./dom.js";
import { blockAt, moveBlock } from "./handles.js";
import { adjust, hand, hold } from "./store.js";
import { addCorner, paintAlong } from "./tools.js";

const SLIP = 4; // pixels that a click may move, and still be no drag

const placeOf = (event) => placeIn("disk", event);

// The pointer while it is down: where it began, the handle that it took, its latest place, and whether it has moved.
// It is also the gesture of the edits that it makes.
let press = null;

// The point under a place, to the fewest decimals that keep it there and in its face; or null beside the disk.
function pointAt(place) {
  const { point, face } = view.fromScreen(place);
  if (face === null) return null;
  function staysInPlace(rounded) {
    const seen = view.toScreen(rounded);
    return (
      seen && Math.hypot(seen[0] - place[0], seen[1] - place[1]) < 0.5 && view.fromScreen(seen).face === face
    );
  }
  const roundings = range(12).map((k) => point.map((value) => Number(value.toFixed(k + 3))));
  return roundings.find(staysInPlace) ?? point;
}

// A finger scrolls the page, unless it lands on a handle or paints.
function onTouch(event) {
  const paints = hand.tool === "paint" && view.fromScreen(placeOf(event.touches[0])).face !== null;
  if (paints || event.target.closest(".block")) event.preventDefault();
}

function onDown(event) {
  if (event.button !== 0 || !event.isPrimary) return;
  press = { start: event, handle: event.target.closest(".block"), place: placeOf(event), moved: false };
  $("disk").setPointerCapture(event.pointerId);
  if (press.handle) press.handle.focus({ preventScroll: true });
  else if (hand.tool === "paint") paintAlong(press.place, press.place, press);
}

function onMove(event) {
  if (!event.isPrimary) return;
  const place = placeOf(event);
  if (press)
    press.moved ||=
      Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY) > SLIP;
  if (press?.handle) {
    const { angle } = view.fromScreen(place);
    if (press.moved) moveBlock(blockAt(press.handle), () => angle, press);
  } else if (press && hand.tool === "paint") {
    paintAlong(press.place, place, press);
    press.place = place;
  } else if (event.pointerType !== "touch") {
    hold({ point: hand.tool ? null : pointAt(place), lit: blockAt(event.target) });
  }
}

function onUp(event) {
  if (!press || press.handle) return;
  if (hand.tool === "draw") return addCorner(placeOf(event), event.pointerType);
  const point = hand.tool || press.moved ? null : pointAt(placeOf(event));
  if (point) adjust({ point });
}

export function bindPointer() {
  $("disk").addEventListener("touchstart", onTouch, { passive: false });
  on("disk", "pointerdown", onDown);
  on("disk", "pointermove", onMove);
  on("disk", "pointerup", onUp);
  on("disk", "lostpointercapture", () => (press = null));
  on("disk", "pointerleave", () => hold({ point: null, lit: null }));
}
