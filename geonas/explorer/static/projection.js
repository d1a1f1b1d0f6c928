// Where a point of the disk lies on the screen, and back.
//
// Along each ray, the triangle and the segment are stretched on their own. That turns a hairline
// segment into a band, and a zoom is the same with wider wedges. Every point stays in its face.

import { clamp, range } from "./dom.js";

export const TAU = 2 * Math.PI;
const BAND = 0.8; // where a magnified segment begins
const FAN = TAU / 14; // a wedge's angle in the zoom
const INSET = 1e-3; // a segment has no depth on its wedge's rays, so it is measured just inside them

export const modulo = (value, base) => ((value % base) + base) % base;
export const wedgeAt = (angle, n) => (Math.floor(modulo(angle, TAU) / (TAU / n)) % n) + 1;
export const bisector = (wedge, n) => (wedge - 0.5) * (TAU / n);

// The radius of a straight edge, a share `t` of the way between two rays where it has the radii `ends`.
function along([first, last], width, t) {
  if (Math.min(first, last) < 1e-12) return 0;
  return Math.sin(width) / (Math.sin((1 - t) * width) / first + Math.sin(t * width) / last);
}

// A piece is [its two rays, the inner edge's radii on them, the outer edge's, whether that is the rim],
// and then perhaps its face and the class predicted there.
export function facePiece(face, n) {
  const rays = [face % n, (face % n) + 1].map((k) => (k * TAU) / n);
  return face < n ? [rays, [0, 0], [1, 1], false, face] : [rays, [1, 1], [1, 1], true, face];
}

// The pieces in which all the neurons of a block at `angle` fire. A neuron is [its offset, its bias].
export function firingPieces(neurons, angle, n) {
  const edges = [-1, 1].flatMap((side) => [0, Math.PI].map((far) => modulo(angle + (side * Math.PI) / n + far, TAU)));
  const cuts = [...range(n + 1).map((k) => (k * TAU) / n), ...edges].sort((a, b) => a - b);
  return cuts.slice(1).flatMap((stop, k) => {
    const rays = [cuts[k], stop];
    const piece = [rays, [0, 0], [1, 1], true];
    for (const [offset, bias] of neurons) {
      const facing = (ray) => Math.cos(ray - angle - offset);
      const [middle, line] = [facing((cuts[k] + stop) / 2), rays.map((ray) => Math.min(1, bias / facing(ray)))];
      if (bias >= 0 && middle < bias) return [];
      if (bias > 0) piece[1] = line;
      if (bias < 0 && middle < bias) piece.splice(2, 2, line, false);
    }
    return stop - cuts[k] > 1e-9 ? [piece] : [];
  });
}

// The whole disk of n wedges, or `zoom` and its two neighbours as a fan. Lengths are the SVG's units.
export function projection(n, rim, zoom) {
  const theta = TAU / n;
  const [width, size, base] = zoom ? [FAN, 212, 122] : [theta, 108, 0];
  const middle = bisector(zoom, n);
  const fromMiddle = (angle) => modulo(angle - middle + Math.PI, TAU) - Math.PI;
  const turned = (angle) => (zoom ? Math.PI / 2 + (fromMiddle(angle) * width) / theta : angle);
  const chordAt = (angle, wide) => Math.cos(wide / 2) / Math.cos((modulo(angle / theta, 1) - 0.5) * wide);
  const shownChord = (angle) => (rim ? BAND : chordAt(angle, width));
  const stretch = (radius, from, to) => {
    if (radius >= 1) return radius;
    return radius <= from ? (radius / from) * to : to + ((radius - from) / (1 - from)) * (1 - to);
  };
  const shown = (radius, angle) => stretch(radius, chordAt(angle, theta), shownChord(angle));
  const at = (length, angle) => [length * Math.cos(turned(angle)), base - length * Math.sin(turned(angle))];
  const shows = (angle) => !zoom || Math.abs(fromMiddle(angle)) < 1.5 * theta;

  function outline([[start, stop], inner, outer, onRim]) {
    if (!shows((start + stop) / 2)) return "";
    const steps = Math.ceil(((stop - start) / theta) * width * size * 0.6);
    const edge = (ends) => range(ends?.[0] === 0 ? 1 : steps + 1).map((k) => {
      const t = clamp(k / steps, INSET, 1 - INSET);
      const radius = ends ? shown(Math.min(along(ends, stop - start, t), 1), start + t * (stop - start)) : 1;
      const [x, y] = at(size * radius, start + (k / steps) * (stop - start));
      return `${x.toFixed(2)} ${y.toFixed(2)}`;
    });
    return `M${[...edge(onRim ? null : outer), ...edge(inner).reverse()].join("L")}Z`;
  }

  return {
    n,
    zoom,
    shows,
    wedges: zoom ? [-2, -1, 0].map((k) => modulo(zoom + k, n) + 1) : range(n).map((k) => k + 1),
    wedgeWidth: width * size,
    band: BAND * size,
    path: (pieces) => pieces.map(outline).join(""),
    // A place so many units beyond the rim.
    beyond: (units, angle) => at(size + units, angle),
    // The middle of a face, as it is shown.
    centre: (face) => {
      const angle = bisector((face % n) + 1, n);
      return at(size * (face < n ? 0.7 * shownChord(angle) : (1 + shownChord(angle)) / 2), angle);
    },
    toScreen: ([x, y]) => {
      const angle = Math.atan2(y, x);
      return shows(angle) ? at(size * shown(Math.hypot(x, y), angle), angle) : null;
    },
    // The direction, the point and the face (or null beside the disk) under a place on the screen.
    fromScreen: ([left, top]) => {
      const seen = zoom ? Math.atan2(-left, base - top) / width : 0;
      const angle = zoom ? middle + clamp(seen, -1.499, 1.499) * theta : Math.atan2(-top, left);
      const length = Math.hypot(left, base - top) / size;
      const radius = stretch(length, shownChord(angle), chordAt(angle, theta));
      const face = wedgeAt(angle, n) - 1 + (length > shownChord(angle) ? n : 0);
      const inside = length < 1 && Math.abs(seen) < 1.5;
      return { angle, point: [radius * Math.cos(angle), radius * Math.sin(angle)], face: inside ? face : null };
    },
  };
}
