// The tool Points, which makes a problem of labelled points: a click adds one, and a drag sprays them.

import { range } from "./dom.js";
import { takeProblem } from "./edits.js";
import { brushOf } from "./intent.js";
import { withPoints } from "./points.js";
import { RADIUS } from "./projection.js";
import { edit } from "./store.js";

const SPACING = 0.025; // of the disk's radius: how far a drag goes for each point
const SPREAD = 0.1; // the same: how far from the drag's path a point may fall

const inDisk = ([left, top]) => [left / RADIUS, -top / RADIUS];

function withMore(now, places) {
  const more = withPoints(now.points, places, brushOf(now));
  return more && takeProblem(now, more);
}

function click(now, { place }) {
  const fields = withMore(now, [inDisk(place)]);
  if (!fields) throw new Error("Points must lie within the dashed circle.");
  return fields;
}

function scattered([x, y]) {
  const distance = SPREAD * Math.sqrt(Math.random());
  const angle = 2 * Math.PI * Math.random();
  return [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
}

// Sprays along the path since the press's last point, however few places the pointer has reported.
function spray(press) {
  const from = press.sprayedAt;
  const to = inDisk(press.place);
  const count = Math.floor(Math.hypot(to[0] - from[0], to[1] - from[1]) / SPACING);
  if (!count) return;
  const along = (k) => from.map((start, axis) => start + ((to[axis] - start) * (k + 1)) / count);
  const places = range(count).map(along).map(scattered);
  press.sprayedAt = to;
  press.hasSprayed = true;
  edit((now) => withMore(now, places) ?? {}, { gesture: press });
}

export const spraying = {
  holdsFingerAt: (place) => Math.hypot(...place) < RADIUS,
  down(press) {
    press.sprayedAt = inDisk(press.place);
  },
  move(press) {
    if (press.moved) spray(press);
  },
  up(press) {
    if (!press.hasSprayed) edit((now) => click(now, press));
  },
};
