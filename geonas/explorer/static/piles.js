// Finding each block's letter a place of its own: a handle in rings around the disk, and a chip on it.

import { range } from "./dom.js";
import { TAU, modulo } from "./projection.js";

export const FULL_DIAMETER = 10;
const DEPTH = 2 * FULL_DIAMETER; // of all rings together
const BINS = 4; // to a diameter, in which a ring's room is counted

// Places for handles that want to lie in the given `directions`, in rings that begin at `radius` and
// reach from the direction `first` to `last`. One whose place is taken moves outward, and then aside.
//
// Returns the handles' `diameter`, and for each its `length` from the centre and its `direction`.
export function spread(directions, radius, [first, last]) {
  // A handle keeps others from up to two diameters of its ring. Crowded handles shrink, and get more rings.
  const room = (rings) => (rings * radius * (last - first)) / ((2 * DEPTH) / rings);
  let rings = DEPTH / FULL_DIAMETER;
  while (room(rings) < directions.length) rings += 1;
  const diameter = DEPTH / rings;

  const bins = Math.floor((TAU * radius * BINS) / diameter);
  const binAngle = TAU / bins;
  const isOutside = (bin) => (bin + 1) * binAngle < first || bin * binAngle > last;
  const taken = range(rings).map(() => range(bins).map(isOutside));

  function takePlace(direction) {
    const wanted = Math.floor(direction / binAngle);
    for (let distance = 0; distance < bins; distance += 1) {
      for (const shift of [distance, -distance]) {
        const ring = taken.findIndex((ringBins) => !ringBins[modulo(wanted + shift, bins)]);
        if (ring < 0) continue;
        for (let bin = -BINS; bin <= BINS; bin += 1) taken[ring][modulo(wanted + shift + bin, bins)] = true;
        return { length: radius + (ring + 0.5) * diameter, direction: direction + shift * binAngle };
      }
    }
    return { length: radius + diameter / 2, direction };
  }

  return { diameter, places: directions.map(takePlace) };
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL = 60; // the places that are tried for a chip
const FARTHEST_SHIFT = 3; // diameters

// Places for chips that want to lie at the `wanted` ones. One whose place is taken moves along a spiral
// to the first that is free, and gets null if there is none nearby.
export function scatter(wanted, diameter) {
  const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
  const shifts = range(SPIRAL).map((k) => {
    const length = FARTHEST_SHIFT * diameter * Math.sqrt(k / SPIRAL);
    return [length * Math.cos(k * GOLDEN_ANGLE), length * Math.sin(k * GOLDEN_ANGLE)];
  });
  const taken = [];
  return wanted.map(([x, y]) => {
    const nearby = taken.filter((other) => distance(other, [x, y]) < (FARTHEST_SHIFT + 1) * diameter);
    const isFree = (place) => nearby.every((other) => distance(other, place) >= diameter);
    const place = shifts.map(([right, down]) => [x + right, y + down]).find(isFree);
    if (place) taken.push(place);
    return place ?? null;
  });
}
