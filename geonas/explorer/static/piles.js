// Finding each handle a place of its own, in rings around the disk.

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
