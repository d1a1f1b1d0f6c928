// Where a point of the disk lies on the screen, and back. Lengths on the screen are the SVG's units.
//
// Along each ray, the triangle and the segment are stretched on their own. That turns a hairline
// segment into a band, and a zoom is the same with wider wedges. Every point stays in its face.
//
// A piece is the part of the disk between two `rays` and two straight edges. `inner` and `outer`
// are those edges' radii on the rays. If it is `onRim`, the circle takes the place of the outer edge.

import { clamp, range } from "./dom.js";

export const TAU = 2 * Math.PI;
export const RADIUS = 108; // of the whole disk
const ZOOMED = { radius: 212, centreY: 122, wedgeAngle: TAU / 14 };
const BAND = 0.8; // the share of the radius at which a magnified segment begins
const INSET = 1e-3; // a segment has no depth on its wedge's rays, so it is measured just inside them
const VERTICES_PER_UNIT = 0.6; // along the rim, in an outline

export const modulo = (value, base) => ((value % base) + base) % base;
export const wedgeAt = (angle, n) => (Math.floor(modulo(angle, TAU) / (TAU / n)) % n) + 1;
export const bisector = (wedge, n) => (wedge - 0.5) * (TAU / n);

// A point's place on the whole disk, unmagnified.
export const toScale = ([x, y]) => [RADIUS * x, -RADIUS * y];

export const ringsPath = (rings) =>
  rings
    .map(
      (ring) =>
        `M${ring
          .map((point) =>
            toScale(point)
              .map((units) => units.toFixed(2))
              .join(" "),
          )
          .join("L")}Z`,
    )
    .join("");

// Faces count from 0: the n triangles, and then the n segments.
export function facePiece(face, n) {
  const rays = [face % n, (face % n) + 1].map((k) => (k * TAU) / n);
  const onRim = face >= n;
  return { rays, inner: onRim ? [1, 1] : [0, 0], outer: [1, 1], onRim, face };
}

// The radius of a straight edge, a share `t` of the way between two rays where it has the given radii.
function radiusAlong([first, last], width, t) {
  if (Math.min(first, last) < 1e-12) return 0;
  return Math.sin(width) / (Math.sin((1 - t) * width) / first + Math.sin(t * width) / last);
}

// Maps the radii 0, `from` and 1 to 0, `to` and 1, and is linear between them.
function stretch(radius, from, to) {
  if (radius >= 1) return radius;
  if (radius <= from) return (radius / from) * to;
  return to + ((radius - from) / (1 - from)) * (1 - to);
}

// The whole disk of n wedges, or the wedge `zoom` and its two neighbours as a fan.
// Shapes have n = 0, and are always to scale.
//
// An `angle` is one of the disk, and a `direction` is one on the screen.
export function projection(n, rim, zoom) {
  if (!n) return { ...projection(4, false, 0), n, wedges: [] };
  const theta = TAU / n;
  const {
    radius: size,
    centreY,
    wedgeAngle,
  } = zoom ? ZOOMED : { radius: RADIUS, centreY: 0, wedgeAngle: theta };
  const middle = bisector(zoom, n);
  const fromMiddle = (angle) => modulo(angle - middle + Math.PI, TAU) - Math.PI;
  const directionOf = (angle) => (zoom ? Math.PI / 2 + (fromMiddle(angle) * wedgeAngle) / theta : angle);
  const shows = (angle) => !zoom || Math.abs(fromMiddle(angle)) < 1.5 * theta;

  // The radius at which a ray meets the chord of its wedge, if wedges are so wide.
  const chordAt = (angle, width) => Math.cos(width / 2) / Math.cos((modulo(angle / theta, 1) - 0.5) * width);
  const shownChord = (angle) => (rim ? BAND : chordAt(angle, wedgeAngle));
  const shownRadius = (radius, angle) => stretch(radius, chordAt(angle, theta), shownChord(angle));
  const towards = (length, direction) => [
    length * Math.cos(direction),
    centreY - length * Math.sin(direction),
  ];
  const at = (length, angle) => towards(length, directionOf(angle));

  function outline({ rays: [start, stop], inner, outer, onRim }) {
    if (!shows((start + stop) / 2)) return "";
    const width = stop - start;
    const steps = Math.ceil((width / theta) * wedgeAngle * size * VERTICES_PER_UNIT);
    function vertex(radii, k) {
      const t = clamp(k / steps, INSET, 1 - INSET);
      const radius = radii ? shownRadius(Math.min(radiusAlong(radii, width, t), 1), start + t * width) : 1;
      const [x, y] = at(size * radius, start + (k / steps) * width);
      return `${x.toFixed(2)} ${y.toFixed(2)}`;
    }
    const edge = (radii) => range(radii?.[0] === 0 ? 1 : steps + 1).map((k) => vertex(radii, k));
    return `M${[...edge(onRim ? null : outer), ...edge(inner).reverse()].join("L")}Z`;
  }

  // The angle, the point and the face (or null beside the disk) under a place on the screen.
  function fromScreen([left, top]) {
    const wedgesAside = zoom ? Math.atan2(-left, centreY - top) / wedgeAngle : 0;
    const angle = zoom ? middle + clamp(wedgesAside, -1.499, 1.499) * theta : Math.atan2(-top, left);
    const length = Math.hypot(left, centreY - top) / size;
    const radius = stretch(length, shownChord(angle), chordAt(angle, theta));
    const face = wedgeAt(angle, n) - 1 + (length > shownChord(angle) ? n : 0);
    const inside = length < 1 && Math.abs(wedgesAside) < 1.5;
    return { angle, point: [radius * Math.cos(angle), radius * Math.sin(angle)], face: inside ? face : null };
  }

  // A point's place on the screen, or null if the zoom does not show it.
  function toScreen([x, y]) {
    const angle = Math.atan2(y, x);
    return shows(angle) ? at(size * shownRadius(Math.hypot(x, y), angle), angle) : null;
  }

  // The middle of a face, as it is shown.
  function centre(face) {
    const angle = bisector((face % n) + 1, n);
    return at(size * (face < n ? 0.7 * shownChord(angle) : (1 + shownChord(angle)) / 2), angle);
  }

  return {
    n,
    zoom,
    size,
    shows,
    fromScreen,
    toScreen,
    centre,
    directionOf,
    towards,
    wedges: zoom ? [-2, -1, 0].map((k) => modulo(zoom + k, n) + 1) : range(n).map((k) => k + 1),
    wedgeWidth: wedgeAngle * size,
    directions: zoom ? [-1.5, 1.5].map((wedges) => Math.PI / 2 + wedges * wedgeAngle) : [0, TAU], // the first and the last
    band: BAND * size,
    path: (pieces) => pieces.map(outline).join(""),
    beyond: (units, angle) => at(size + units, angle), // a place so many units beyond the rim
  };
}
