// The geometry of a block, for drawing only. A neuron { angle, bias } fires where x · (cos angle, sin angle) ≥ bias.

import { range } from "./dom.js";
import { TAU, modulo } from "./projection.js";

const NARROWEST = 1e-9; // radians between two rays that are worth a piece

// Each block of a state that has `weights`, as its group, its index and its neurons.
export function freeBlocks(cells, weights) {
  let position = 0;
  function nextNeuron() {
    position += 2;
    return { angle: weights[position - 2], bias: weights[position - 1] };
  }
  return cells
    .flat()
    .flatMap((count, group) =>
      range(count).map((index) => ({ group, index, neurons: range((group % 3) + 1).map(nextNeuron) })),
    );
}

// The part of a neuron's line that bounds its block inside the disk, as two points; or null if none does.
function edgeOf(neuron, block) {
  const { angle, bias } = neuron;
  if (Math.abs(bias) >= 1) return null;
  // The line is bias · normal + t · tangent.
  let last = Math.sqrt(1 - bias ** 2);
  let first = -last;
  for (const other of block.filter((any) => any !== neuron)) {
    const slope = Math.sin(other.angle - angle);
    const needed = other.bias - bias * Math.cos(other.angle - angle); // the other fires where t · slope ≥ needed
    if (slope > 0) first = Math.max(first, needed / slope);
    else if (slope < 0) last = Math.min(last, needed / slope);
    else if (needed > 0) return null;
  }
  const pointAt = (t) => [
    bias * Math.cos(angle) - t * Math.sin(angle),
    bias * Math.sin(angle) + t * Math.cos(angle),
  ];
  return first < last ? [pointAt(first), pointAt(last)] : null;
}

export const edgesOf = (neurons) => neurons.map((neuron) => edgeOf(neuron, neurons)).filter(Boolean);

// The piece between two rays in which all the neurons fire, or null. No edge may end between the rays.
function pieceBetween(rays, neurons) {
  const middle = (rays[0] + rays[1]) / 2;
  const piece = { rays, inner: [0, 0], outer: [1, 1], onRim: true };
  let innermost = 0; // the piece's radii on the middle ray
  let outermost = 1;
  for (const { angle, bias } of neurons) {
    const facing = Math.cos(middle - angle);
    if (bias >= 0 && facing < bias) return null;
    const crossing = bias / facing;
    const radii = rays.map((ray) => Math.min(1, Math.abs(bias / Math.cos(ray - angle))));
    if (bias > 0 && crossing > innermost) {
      innermost = crossing;
      piece.inner = radii;
    } else if (bias < 0 && facing < 0 && crossing < outermost) {
      outermost = crossing;
      piece.outer = radii;
      piece.onRim = false;
    }
  }
  return innermost < outermost ? piece : null;
}

// The pieces in which all the neurons fire, on a disk of n wedges. See projection.js for pieces.
export function firingPieces(neurons, n) {
  const wedgeRays = range(n + 1).map((k) => (k * TAU) / n);
  const cornerRays = edgesOf(neurons)
    .flat()
    .map(([x, y]) => modulo(Math.atan2(y, x), TAU));
  const cuts = [...wedgeRays, ...cornerRays].sort((one, other) => one - other);
  const slabs = cuts
    .slice(1)
    .map((stop, k) => [cuts[k], stop])
    .filter(([start, stop]) => stop - start > NARROWEST);
  return slabs.map((rays) => pieceBetween(rays, neurons)).filter(Boolean);
}
