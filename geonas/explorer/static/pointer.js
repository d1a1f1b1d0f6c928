// What the pointer does on the disk: it traces and pins a point, drags a block, or uses a tool.

import { view } from "./disk.js";
import { $, on, placeIn, range } from "./dom.js";
import { blockAt, moveBlock } from "./handles.js";
import { adjust, hold, intent } from "./store.js";
import { TOOLS } from "./tools.js";

const SLIP = 4; // pixels that a click may move, and still be no drag

const placeOf = (event) => placeIn("disk", event);
const tool = () => TOOLS[intent.tool];

// The pointer while it is down: the event of its `start`, its `pointerType`, the `handle` that it took, its
// `place` and its `previous` one, and whether it has `moved`. It is also the gesture of the edits that it makes.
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

// A finger scrolls the page, unless it lands on a handle or a tool holds it.
function onTouch(event) {
  const isHeld = event.target.closest(".block") || tool()?.holdsFingerAt(placeOf(event.touches[0]));
  if (isHeld) event.preventDefault();
}

function onDown(event) {
  if (event.button !== 0 || !event.isPrimary) return;
  const place = placeOf(event);
  const handle = event.target.closest(".block");
  press = { start: event, pointerType: event.pointerType, handle, place, previous: place, moved: false };
  $("disk").setPointerCapture(event.pointerId);
  if (handle) handle.focus({ preventScroll: true });
  else tool()?.down?.(press);
}

function follow(event) {
  press.previous = press.place;
  press.place = placeOf(event);
  press.moved ||= Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY) > SLIP;
}

function onMove(event) {
  if (!event.isPrimary) return;
  if (press) follow(event);
  if (press?.handle) {
    const { angle } = view.fromScreen(press.place);
    if (press.moved) moveBlock(blockAt(press.handle), () => angle, press);
  } else if (press && tool()) {
    tool().move?.(press);
  } else if (event.pointerType !== "touch") {
    hold({ point: tool() ? null : pointAt(placeOf(event)), lit: blockAt(event.target) });
  }
}

function onUp(event) {
  if (!press || press.handle || !event.isPrimary) return;
  if (tool()) return tool().up?.(press);
  const point = press.moved ? null : pointAt(press.place);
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
