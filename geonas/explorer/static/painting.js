// The tool Paint, which gives faces of wedges another class.

import { view } from "./disk.js";
import { on, range } from "./dom.js";
import { paintFaces } from "./edits.js";
import { brushOf } from "./intent.js";
import { scene, trace } from "./replies.js";
import { edit } from "./store.js";

function paint(faces, gesture) {
  edit((now) => paintFaces(now, scene.reply, faces, brushOf(now)), { gesture });
}

// Paints every face between a press's last two places, as a quick stroke reports few.
function paintAlong(press) {
  const { previous: from, place: to } = press;
  const steps = Math.ceil(2 * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
  const places = range(steps + 1).map((k) =>
    from.map((start, axis) => start + ((to[axis] - start) * k) / steps),
  );
  paint([...new Set(places.map((place) => view.fromScreen(place).face))], press);
}

export const painting = {
  holdsFingerAt: (place) => view.fromScreen(place).face !== null,
  down: paintAlong,
  move: paintAlong,
};

export function bindPainting() {
  on("paint-point", "click", () => trace.fresh && paint([trace.reply.face]));
}
