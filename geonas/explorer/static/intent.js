// What the user has asked for, as plain data: its edits, and the requests that follow from it.
//
// An edit is a function from an intent to the fields that change. Blocks go by group: the A, B and C
// blocks of cell 1 are groups 0, 1 and 2.

import { limits, presets, settings } from "./api.js";
import { range } from "./dom.js";

export const KINDS = ["A", "B", "C"];
export const NEW_CELL = [1, 1, 1];

// The counts in `0,3,0;1,3,0` or `{(0,3,0),(1,3,0)}`. Any other notation is null, and the server's to read.
export function plainCells(text) {
  const plain = text.trim().replace(/^\{\((.*)\)\}$/, (_, inner) => inner.replaceAll("),(", ";"));
  if (!/^\d\d?,\d\d?,\d\d?(;\d\d?,\d\d?,\d\d?)*$/.test(plain)) return null;
  const cells = plain.split(";").map((cell) => cell.split(",").map(Number));
  return cells.length < limits.classes && Math.max(...cells.flat()) <= limits.count ? cells : null;
}

// The fields of an intent that stand for a state of the server's.
export function fromState({ r, problem, architecture, placement, angles }) {
  const cells = plainCells(architecture);
  const rest = [...(angles ?? [])];
  return {
    classes: cells.length + 1,
    r: r ?? 2,
    problem: problem ?? null,
    cells,
    placement: angles ? "custom" : placement,
    angles: angles ? cells.flat().map((count) => rest.splice(0, count)) : null,
  };
}

export const OPENING = {
  ...fromState(Object.values(presets)[0]), // `cells` may be longer than M needs, and so may a group of `angles`
  point: [0.45, 0.55], // its direction is no rational part of a turn, so it is on no wedge's edge
  layer: "decisions",
  rim: true,
  wedge: 0, // the wedge zoomed into, from 1
  handles: null, // the cell whose blocks are shown; 0 for all, null for as many as fit
  snap: true,
  search: Object.fromEntries(settings.map(({ name, usual }) => [name, usual])),
  step: null, // the frame of the search that the counts come from
  speed: "normal",
  playing: false,
};

export const cellsOf = ({ classes, cells }) => range(classes - 1).map((k) => cells[k] ?? NEW_CELL);
export const wedgesOf = ({ classes, r, problem }) => problem?.triangles.length ?? 2 * r * classes;
export const zoomOf = (intent) => (intent.wedge <= wedgesOf(intent) ? intent.wedge : 0);
export const handlesOf = ({ handles, classes, wedge }) =>
  handles !== null && handles < classes ? handles : Number(classes > 8 && !wedge);

const problemOf = ({ r, problem }) => (problem ? { problem } : { r });
const unplaced = ({ placement }) => ({ placement: placement === "custom" ? "paper" : placement, angles: null });

export function stateOf(intent) {
  const cells = cellsOf(intent);
  const angles = intent.angles &&
    cells.flat().flatMap((count, group) => range(count).map((k) => intent.angles[group]?.[k] ?? null));
  return { ...problemOf(intent), architecture: cells.join(";"), placement: intent.placement, angles };
}

export const applies = ({ needs }, intent) => !needs || intent.search[needs] !== null;

export function searchOf(intent) {
  const { placement } = unplaced(intent);
  const chosen = settings.filter((setting) => applies(setting, intent)).map(({ name }) => [name, intent.search[name]]);
  return { classes: intent.classes, ...problemOf(intent), placement, ...Object.fromEntries(chosen) };
}

// Each group's angles as the page shows them: the user's own, and else the latest scene's.
export function anglesOf(intent, scene) {
  if (scene?.n !== wedgesOf(intent)) return [];
  return cellsOf(intent).flat().map((count, group) =>
    range(count).map((k) => intent.angles?.[group]?.[k] ?? scene.angles[group]?.[k] ?? null));
}

// Edits

// Whatever changes the network or the search's settings ends the search that is being shown.
export const editing = (edit) => (intent) => ({ step: null, playing: false, ...edit(intent) });

// Blocks placed by hand stay where they are, for as long as the wedges do.
export const reshaping = (edit) => editing((intent) => {
  const fields = edit(intent);
  return wedgesOf({ ...intent, ...fields }) === wedgesOf(intent) ? fields : { ...unplaced(intent), ...fields };
});

export const withCells = (intent, cells) => ({ cells: [...cells, ...intent.cells.slice(cells.length)] });

export const setCount = (kind, count, only) => editing((intent) =>
  withCells(intent, cellsOf(intent).map((cell, k) => ((only ?? k) === k ? cell.with(kind, count) : cell))));

export const setArchitecture = (cells) => editing((intent) => {
  if (intent.problem && cells.length !== intent.classes - 1) {
    throw new Error(`Your problem has M = ${intent.classes}, so it takes ${intent.classes - 1} cells, not ${cells.length}.`);
  }
  return { classes: cells.length + 1, ...withCells(intent, cells), ...unplaced(intent) };
});

export const turnBlock = (scene, { group, index }, turn) => editing((intent) => {
  const angles = anglesOf(intent, scene);
  if (typeof angles[group]?.[index] !== "number") return {};
  angles[group][index] = turn(angles[group][index]);
  return { placement: "custom", angles };
});

export const showFrame = (step, frame) => (intent) =>
  ({ step, ...withCells(intent, plainCells(frame.architecture)), ...unplaced(intent) });

// Each face's class, triangles first. Mcc's are known only from a scene of it.
export function labelsOf(intent, scene) {
  if (intent.problem) return [...intent.problem.triangles, ...intent.problem.segments];
  return scene?.classes === intent.classes && scene.state.r === intent.r ? scene.labels : null;
}

export const paintFace = (scene, face, label) => (intent) => {
  const [before, n] = [labelsOf(intent, scene), wedgesOf(intent)];
  if (!before || before[face] === label || label > intent.classes || face >= 2 * n) return {};
  const labels = before.with(face, label);
  const problem = { triangles: labels.slice(0, n), segments: labels.slice(n), name: intent.problem?.name ?? "" };
  return editing(() => ({ problem }))(intent);
};
