// What the user has asked for, as plain data, and all that follows from it.
//
// Blocks go by group: the A, B and C blocks of cell 1 are groups 0, 1 and 2.

import { limits, placements, presets, settings } from "./api.js";
import { clamp, pick, range, sum } from "./dom.js";

export const KINDS = ["A", "B", "C"];
export const NEW_CELL = [1, 1, 1];
export const BY_HAND = "custom"; // in place of a placement, once the user has moved a block
export const HIDDEN = "hidden"; // in place of the cell whose blocks are shown
export const BACKGROUND = 0; // as a brush: the last class of shapes, whatever its number

const USUAL_PLACEMENT = placements[0];
export const FREE_PLACEMENT = placements.find(({ takesShapes }) => takesShapes);

// The counts in `0,3,0;1,3,0` or `{(0,3,0),(1,3,0)}`. Any other notation is null, and the server's to read.
export function plainCells(text) {
  const plain = text.trim().replace(/^\{\((.*)\)\}$/, (_, inner) => inner.replaceAll("),(", ";"));
  if (!/^\d+,\d+,\d+(;\d+,\d+,\d+)*$/.test(plain)) return null;
  const cells = plain.split(";").map((cell) => cell.split(",").map(Number));
  return cells.length < limits.classes && sum(cells.flat()) <= limits.blocks ? cells : null;
}

// Counts for the most cells that there can be: those given, and then the `spare` ones.
export const padded = (cells, spare = []) =>
  range(limits.classes - 1).map((k) => cells[k] ?? spare[k] ?? NEW_CELL);

// A value for each block, as a list for each group.
export function byGroup(cells, values) {
  const remaining = [...values];
  return cells.flat().map((count) => remaining.splice(0, count));
}

// The problem is Mcc, unless one of these fields holds the user's own. The server has the same names for them.
const OWN_PROBLEMS = ["problem", "shapes", "points"];

// Those fields as `source` has them, with null for the others.
export const problemFields = (source) =>
  Object.fromEntries(OWN_PROBLEMS.map((name) => [name, source[name] ?? null]));

const ownFieldOf = (intent) => OWN_PROBLEMS.find((name) => intent[name]);

export const ownProblemOf = (intent) => intent[ownFieldOf(intent)] ?? null;

// Without wedges, every block has free weights, which only a search or a file can give it.
export const hasWedges = ({ shapes, points }) => !shapes && !points;

// The fields of an intent that stand for a state of the server's.
export function fromState(state) {
  const { r, architecture, placement, angles, weights } = state;
  const cells = plainCells(architecture);
  const fields = {
    classes: cells.length + 1,
    r: r ?? 2,
    ...problemFields(state),
    cells: padded(cells),
    placement,
    angles: angles ? byGroup(cells, angles) : null,
    weights: weights ?? null,
    seats: null,
  };
  if (placementOf(fields)?.inherits) return fields;
  if (weights) return { ...fields, placement: FREE_PLACEMENT.name };
  return angles ? { ...fields, placement: BY_HAND } : fields;
}

// What edits change, and so what Undo restores.
const OPENING_DOCUMENT = {
  // classes: M.
  // r, problem, shapes, points: Mcc's r, unless there is a labelling of wedges, or the text of a problem file.
  // cells: the counts, also of the cells beyond M, which come back when M rises.
  // placement: its name, or BY_HAND.
  // angles: each group's directions, if they were set by hand or inherited. A group may have too many or too few.
  // weights: in place of angles, the angle and the bias of every neuron.
  // seats: each group's directions as the server has placed them, or null until it has.
  ...fromState(Object.values(presets)[0]),
  search: Object.fromEntries(settings.map(({ name, usual }) => [name, usual])),
  corners: [], // of the polygon that is being drawn
  step: null, // the frame of the search that the network comes from
  member: null, // under GSEMO, the size of the archive member that is shown; null for the most accurate
};

// How the document is shown. Undo leaves this alone.
const OPENING_VIEW = {
  point: [0.45, 0.55], // its direction is no rational part of a turn, so it is on no wedge's edge
  layer: "decisions",
  rim: true,
  wedge: 0, // the wedge zoomed into, from 1
  handles: null, // the cell whose blocks are shown; 0 for all, HIDDEN for none, null for as many as fit
  snap: true,
  speed: "normal",
  playing: false,
  tool: null, // the name of the one in use; see tools.js
  brush: 1, // the class that the tool gives, or BACKGROUND
};

export const OPENING = { ...OPENING_DOCUMENT, ...OPENING_VIEW };
export const DOCUMENT_FIELDS = Object.keys(OPENING_DOCUMENT);

export const cellsOf = ({ classes, cells }) => cells.slice(0, classes - 1);

export function wedgesOf(intent) {
  if (!hasWedges(intent)) return 0;
  return intent.problem ? intent.problem.triangles.length : 2 * intent.r * intent.classes;
}

// The brush, among those that the tool now offers. One more than `classesFor` means a new class.
export function brushOf(intent) {
  const { tool, brush, shapes } = intent;
  const lowest = tool === "draw" && shapes ? BACKGROUND : 1;
  return clamp(brush, lowest, classesFor(intent) + Number(mayAddClass(intent)));
}

// How many numbered classes the tool offers. On another kind of problem than its own, it begins a new one.
export function classesFor({ tool, classes, shapes, points }) {
  if (tool === "paint") return classes;
  if (tool === "spray") return points ? classes : 2;
  return shapes ? classes - 1 : 1;
}

export function mayAddClass({ tool, classes, shapes, points }) {
  return tool !== "paint" && Boolean(tool === "spray" ? points : shapes) && classes < limits.classes;
}

// Whether the disk shows the labels in place of the decisions, as it does under any tool.
export const showsLabels = ({ tool, layer }) => tool !== null || layer === "labels";

export const zoomOf = (intent) => (intent.wedge <= wedgesOf(intent) ? intent.wedge : 0);

const MOST_CLASSES_WITH_ALL_HANDLES = 8;
const MOST_OUTLINED_BLOCKS = 30; // free blocks lie on the disk, and more would bury its regions

// The cell whose blocks are shown, or 0 for all, or HIDDEN.
export function handlesOf(intent) {
  const { handles, classes, weights } = intent;
  if (handles === HIDDEN || (handles !== null && handles < classes)) return handles;
  if (weights) return sum(cellsOf(intent).flat()) > MOST_OUTLINED_BLOCKS ? HIDDEN : 0;
  return classes > MOST_CLASSES_WITH_ALL_HANDLES && !zoomOf(intent) ? 1 : 0;
}

// Whether a group's blocks are among those that `handlesOf` names.
export const showsGroup = (handles, group) => handles === 0 || handles === Math.floor(group / 3) + 1;

// What the server has said of the chosen placement. It is undefined for blocks placed by hand.
export function placementOf({ placement }) {
  return placements.find(({ name }) => name === placement);
}

export function searchPlacementOf(intent) {
  return hasWedges(intent) ? (placementOf(intent) ?? USUAL_PLACEMENT) : FREE_PLACEMENT;
}

// Each group's directions, with null for a block that has no seat yet.
// The whole is null while the server is placing a new network, and where the weights are free.
export function anglesOf(intent) {
  const { angles, seats } = intent;
  if (!angles && !seats) return null;
  return cellsOf(intent)
    .flat()
    .map((count, group) => range(count).map((k) => angles?.[group]?.[k] ?? seats?.[group]?.[k] ?? null));
}

export const angleOf = (intent, { group, index }) => anglesOf(intent)?.[group]?.[index] ?? null;

const problemOf = (intent) => pick(intent, [ownFieldOf(intent) ?? "r"]);

// The request for the network.
export function stateOf(intent) {
  const cells = cellsOf(intent);
  const counts = { ...problemOf(intent), architecture: cells.join(";") };
  if (intent.weights) return { ...counts, placement: BY_HAND, weights: intent.weights };
  if (intent.angles) {
    const angles = cells
      .flat()
      .flatMap((count, group) => range(count).map((k) => intent.angles[group]?.[k] ?? null));
    return { ...counts, placement: BY_HAND, angles };
  }
  // Until a search has given them blocks to inherit, counts are shown under the usual placement.
  return { ...counts, placement: placementOf(intent).inherits ? USUAL_PLACEMENT.name : intent.placement };
}

// The part that a menu's setting names: `bit-wise:2` names `bit-wise`.
export const partOf = (setting, value) => setting.parts.find(({ name }) => name === value.split(":")[0]);

// What a setting may need.
export function factsOf(intent) {
  const { inherits } = searchPlacementOf(intent);
  const selection = settings.find(({ name }) => name === "selection");
  const hasAreas = !intent.points;
  const validates = hasAreas && intent.search.validation !== null;
  return {
    inherits,
    hasAreas,
    archives: partOf(selection, intent.search.selection).archives,
    validatesCounts: validates && !inherits,
    learnsPoints: inherits && (validates || !hasAreas),
  };
}

// Whether a setting counts.
export const applies = ({ needs }, intent) => !needs || factsOf(intent)[needs];

// The request for the search.
export function searchOf(intent) {
  const chosen = settings
    .filter((setting) => applies(setting, intent))
    .map(({ name }) => [name, intent.search[name]])
    .filter(([, value]) => value !== ""); // a menu that is left without a part
  return {
    classes: intent.classes,
    ...problemOf(intent),
    placement: searchPlacementOf(intent).name,
    ...Object.fromEntries(chosen),
  };
}

// Each face's class, triangles first. Mcc's are known only from a scene of it.
export function labelsOf(intent, scene) {
  if (!hasWedges(intent)) return null;
  if (intent.problem) return [...intent.problem.triangles, ...intent.problem.segments];
  return scene?.classes === intent.classes && scene.state.r === intent.r ? scene.labels : null;
}
