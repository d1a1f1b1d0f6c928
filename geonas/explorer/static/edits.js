// The edits. Each takes an intent, and returns the fields that change or throws an error for the user.

import { range } from "./dom.js";
import {
  BY_HAND,
  FREE_PLACEMENT,
  angleOf,
  anglesOf,
  byGroup,
  cellsOf,
  fromState,
  hasWedges,
  labelsOf,
  padded,
  placementOf,
  plainCells,
  problemFields,
  searchPlacementOf,
  wedgesOf,
} from "./intent.js";

// Whatever changes the network or the search's settings ends the search that is being shown.
const NO_SEARCH = { step: null, member: null, playing: false };

// A tool shows the labels in place of the decisions, so it goes when there is another network to see.
export const NO_TOOL = { tool: null, corners: [] };

// The blocks forget where they were. Without wedges nothing but a search can place one, so none is left.
function unplaced(intent) {
  const fields = { placement: searchPlacementOf(intent).name, angles: null, weights: null, seats: null };
  if (hasWedges(intent)) return fields;
  return { ...fields, weights: [], cells: padded(range(intent.classes - 1).map(() => [0, 0, 0])) };
}

// Sets any of `classes`, `r` and the `problemFields`. The blocks stay where they are, if they can.
export function setProblem(intent, fields) {
  const next = { ...intent, ...fields };
  const blocksFit = intent.weights ? next.classes === intent.classes : wedgesOf(next) === wedgesOf(intent);
  const placement = hasWedges(next) ? intent.placement : FREE_PLACEMENT.name;
  return { ...NO_SEARCH, ...fields, ...(blocksFit ? { placement } : unplaced(next)) };
}

// As `setProblem`, for a whole problem: its `classes`, and one of the `problemFields`.
export const takeProblem = (intent, problem) =>
  setProblem(intent, { classes: problem.classes, ...problemFields(problem) });

export function backToMcc(intent) {
  const mcc = problemFields({});
  if (hasWedges(intent)) return setProblem(intent, mcc);
  return { ...NO_SEARCH, ...mcc, ...unplaced({ placement: BY_HAND }), cells: padded([]) };
}

// A problem without wedges, and no block yet.
export function startProblem(problem) {
  return { ...NO_SEARCH, classes: problem.classes, ...problemFields(problem), ...unplaced(problem) };
}

export const setNetwork = (state) => ({ ...NO_SEARCH, ...fromState(state) });

// Sets the count of one kind of block, in one cell (from 0) or else in all.
export function setCount(intent, kind, count, only) {
  const cells = cellsOf(intent).map((cell, k) =>
    only === undefined || only === k ? cell.with(kind, count) : cell,
  );
  return { ...NO_SEARCH, cells: padded(cells, intent.cells) };
}

export function setArchitecture(intent, cells) {
  if (!hasWedges(intent))
    throw new Error(
      "Without wedges, blocks get their weights from a search. Press Play, or open a network file.",
    );
  if (intent.problem && cells.length !== intent.classes - 1) {
    throw new Error(
      `Your problem has M = ${intent.classes}, so it takes ${intent.classes - 1} cells, not ${cells.length}.`,
    );
  }
  return { ...NO_SEARCH, ...unplaced(intent), classes: cells.length + 1, cells: padded(cells, intent.cells) };
}

// A placement that inherits places nothing before its search begins, so the blocks stay.
export function setPlacement(intent, placement) {
  if (!placementOf({ placement }).inherits) return { ...NO_SEARCH, ...unplaced({ ...intent, placement }) };
  return { ...NO_SEARCH, placement, angles: placementOf(intent)?.fitted ? anglesOf(intent) : intent.angles };
}

export const setSetting = (intent, name, value) => ({
  ...NO_SEARCH,
  search: { ...intent.search, [name]: value },
});

// Turns a block to the direction that `turn(its angle)` gives.
export function turnBlock(intent, block, turn) {
  const angle = angleOf(intent, block);
  if (angle === null) return {};
  const angles = anglesOf(intent);
  angles[block.group][block.index] = turn(angle);
  return { ...NO_SEARCH, angles, placement: placementOf(intent)?.inherits ? intent.placement : BY_HAND };
}

export function paintFaces(intent, scene, faces, label) {
  const before = labelsOf(intent, scene);
  if (!before || label > intent.classes) return {};
  const labels = before.map((old, face) => (faces.includes(face) ? label : old));
  if (labels.every((now, face) => now === before[face])) return {};
  const n = wedgesOf(intent);
  const problem = {
    triangles: labels.slice(0, n),
    segments: labels.slice(n),
    name: intent.problem?.name ?? "",
  };
  return setProblem(intent, { problem });
}

// Takes one of a search's networks.
export function takeNetwork(intent, { architecture, angles, weights }) {
  const cells = plainCells(architecture);
  return {
    cells: padded(cells, intent.cells),
    placement: searchPlacementOf(intent).name,
    angles: angles ? byGroup(cells, angles) : null,
    weights: weights ?? null,
    seats: null,
  };
}
