// Reading and extending a problem of labelled points, which the intent holds as the text of its file.

import { limits } from "./api.js";
import { clamp, grouped, range } from "./dom.js";

const HELD_OUT = [3, 6, 9]; // the places, from 0, within every ten points that a class is given

const NO_POINTS = JSON.stringify({
  format: 3,
  name: "",
  columns: ["x", "y", "label"],
  class_names: ["1", "2"],
  transform: { centre: [0, 0], scale: [1, 1] },
  train: { x: [], y: [], class: [] },
  test: { x: [], y: [], class: [] },
});

const toDisk = ({ centre, scale }, pair) => pair.map((value, axis) => (value - centre[axis]) / scale[axis]);

// The pair in the problem's own units, with digits enough for a thousandth of the disk.
const fromDisk = ({ centre, scale }, place) =>
  place.map((value, axis) => {
    const decimals = clamp(3 - Math.floor(Math.log10(scale[axis])), 0, 100);
    return Number((centre[axis] + value * scale[axis]).toFixed(decimals));
  });

let latest = { text: null };

// A problem's `name`, `columns` and `classNames`, and its `training` and `heldOut` points.
// Each point has a `place` in the disk and a `label`.
export function readPoints(text) {
  if (text === latest.text) return latest;
  const { name, columns, class_names: classNames, transform, train, test } = JSON.parse(text);
  const [training, heldOut] = [train, test].map(({ x, y, class: labels }) =>
    labels.map((label, k) => ({ place: toDisk(transform, [x[k], y[k]]), label })),
  );
  latest = { text, name, columns, classNames, training, heldOut };
  return latest;
}

function unusedName(names) {
  const numbers = range(names.length + 1).map((k) => String(names.length + 1 + k));
  return numbers.find((name) => !names.includes(name));
}

// The `points` and `classes` with more points of a class, which may be a new one; or null if no place is near
// enough to the centre. `text` is null to begin a problem.
export function withPoints(text, places, label) {
  const file = JSON.parse(text ?? NO_POINTS);
  const { transform, train, test, class_names: names } = file;
  const pairs = places
    .map((place) => fromDisk(transform, place))
    .filter((pair) => Math.hypot(...toDisk(transform, pair)) < limits.pointRadius - 1e-9);
  if (!pairs.length) return null;
  const labels = [...train.class, ...test.class];
  if (labels.length + pairs.length > limits.points)
    throw new Error(`The explorer takes up to ${grouped(limits.points)} points.`);
  if (label > names.length) names.push(unusedName(names));
  const earlier = labels.filter((other) => other === label).length;
  pairs.forEach(([x, y], k) => {
    const set = HELD_OUT.includes((earlier + k) % 10) ? test : train;
    set.x.push(x);
    set.y.push(y);
    set.class.push(label);
  });
  return { points: JSON.stringify(file), classes: names.length };
}
