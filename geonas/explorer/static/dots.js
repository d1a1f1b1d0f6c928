// Drawing labelled points: training points as dots, held-out ones as diamonds, and a ring around each mistake.

import { colours, limits } from "./api.js";
import { $, clamp, range, set, svg } from "./dom.js";
import { showsLabels } from "./intent.js";
import { RADIUS, toScale } from "./projection.js";
import { readPoints } from "./points.js";
import { scene } from "./replies.js";
import { intent, watch } from "./store.js";

const IN_SIGHT = 1.05; // held-out points may lie far outside the disk

const circle = (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const diamond = (r) => `m${-r} 0l${r} ${-r} ${r} ${r} ${-r} ${r}z`;

// One path with a mark at each of some places, since a browser is slow with thousands of elements.
function marks(places, outline) {
  const inSight = places.filter((place) => place.every((value) => Math.abs(value) < IN_SIGHT));
  const moveTo = (place) => `M${toScale(place).map((units) => units.toFixed(2))}`;
  return inSight.map((place) => moveTo(place) + outline).join("");
}

// Marks shrink as they crowd.
function sizeOf(text) {
  const { training, heldOut } = readPoints(text);
  return clamp(30 / Math.sqrt(training.length + heldOut.length), 0.5, 1.8);
}

function drawPoints(text) {
  if (!text) return $("dots").replaceChildren();
  const { classNames, training, heldOut } = readPoints(text);
  const size = sizeOf(text);
  const byClass = (points, kind, outline) =>
    range(classNames.length).map((k) => {
      const places = points.filter(({ label }) => label === k + 1).map(({ place }) => place);
      return svg("path", { d: marks(places, outline), fill: colours[k], class: kind });
    });
  set($("dots"), { "stroke-width": size / 5 }).replaceChildren(
    ...byClass(training, "training", circle(size)),
    ...byClass(heldOut, "held-out", diamond(1.3 * size)),
  );
}

function drawMistakes(reply, asLabels) {
  if (!reply?.mistakes || asLabels) return set($("mistakes"), { d: "" });
  const size = sizeOf(scene.asked.points);
  return set($("mistakes"), { d: marks(reply.mistakes, circle(1.9 * size)), "stroke-width": size / 2.5 });
}

export function drawDots() {
  set($("reach"), { r: RADIUS * limits.pointRadius });
  watch(drawPoints, () => [intent.points]);
  watch(drawMistakes, () => [scene.reply, showsLabels(intent)]);
}
