// An intent as the part of an address after #, and back.

import { limits, placements, problemExamples, settings } from "./api.js";
import { listed, range, same, sum } from "./dom.js";
import { wholeNumber } from "./fields.js";
import { readArchitecture, readText } from "./files.js";
import {
  BY_HAND,
  HIDDEN,
  NEW_CELL,
  OPENING,
  cellsOf,
  fromState,
  padded,
  placementOf,
  plainCells,
  problemFields,
  stateOf,
} from "./intent.js";
import { SPEEDS } from "./player.js";
import { parseSetting } from "./settings.js";
import { TOOLS } from "./tools.js";

const MOST_CHARACTERS = 1_000_000; // Firefox takes no longer address
const SPELLINGS = { shapes: "GeoJSON or WKT", points: "a table or a problem file" };

const numbers = (text) => text.split(",").map((item) => (item.trim() ? Number(item) : null));
const usable = (value) => value !== null && Math.abs(value) <= limits.number;

const oneOf = (name, values) => (text) => {
  const value = values.find((known) => String(known) === text);
  if (value === undefined) throw new Error(`${name} must be one of ${listed(values)}.`);
  return value;
};

function parsePoint(text) {
  const pair = numbers(text);
  if (pair.length !== 2 || !pair.every(usable)) throw new Error("It must be two numbers.");
  return pair;
}

function parseCorners(text) {
  const coordinates = numbers(text);
  const count = coordinates.length / 2;
  if (!Number.isInteger(count) || count > limits.corners || !coordinates.every(usable))
    throw new Error(`It must be up to ${limits.corners} pairs of numbers.`);
  return range(count).map((k) => coordinates.slice(2 * k, 2 * k + 2));
}

// How to read each field that is no part of the network or the search's settings.
const VIEW = {
  point: parsePoint,
  layer: oneOf("It", ["decisions", "labels"]),
  rim: oneOf("It", [true, false]),
  snap: oneOf("It", [true, false]),
  wedge: wholeNumber("It", 0, limits.wedges),
  handles: oneOf("It", [...range(limits.classes), HIDDEN]),
  speed: oneOf("It", Object.keys(SPEEDS)),
  step: wholeNumber("It", 0, Number.MAX_SAFE_INTEGER),
  member: wholeNumber("It", 0, Number.MAX_SAFE_INTEGER),
  tool: oneOf("It", Object.keys(TOOLS)),
  brush: wholeNumber("It", 0, limits.classes),
  corners: parseCorners,
};

const NETWORK = [
  "r",
  "triangles",
  "segments",
  "name",
  "example",
  "shapes",
  "points",
  "architecture",
  "spare",
  "placement",
  "angles",
  "weights",
];
const KNOWN = [...NETWORK, ...settings.map(({ name }) => name), ...Object.keys(VIEW)];

// Shapes or points go by their text, and an example by its name.
function textFields({ shapes, points }) {
  const example = problemExamples.find((known) => known.shapes === shapes && known.points === points);
  return example ? { example: example.name } : { shapes, points };
}

function spareCells(intent) {
  const spare = intent.cells.slice(cellsOf(intent).length);
  return spare.slice(0, spare.findLastIndex((cell) => !same(cell, NEW_CELL)) + 1).join(";");
}

// The address, or null if it would be too long.
export function addressOf(intent) {
  const { architecture, angles, weights } = stateOf(intent);
  const fields = { r: intent.r, architecture, placement: intent.placement, spare: spareCells(intent) };
  for (const { name, usual } of settings) {
    if (name === "seed" || intent.search[name] !== usual) fields[name] = intent.search[name];
  }
  for (const name in VIEW) {
    if (!same(intent[name], OPENING[name])) fields[name] = intent[name];
  }
  Object.assign(fields, intent.problem, textFields(intent), { angles, weights }); // the long ones go last
  const given = Object.entries(fields).filter(([, value]) => String(value ?? "") !== "");
  const address = `#${new URLSearchParams(given)}`.replace(/%2C|%3B|%3A|%5B|%5D/g, decodeURIComponent);
  return address.length <= MOST_CHARACTERS ? address : null;
}

function labellingIn(fields, classes) {
  const label = wholeNumber("A face's class", 1, classes);
  const [triangles, segments] = ["triangles", "segments"].map((name) =>
    (fields.get(name) ?? "").split(",").map(label),
  );
  const n = triangles.length;
  if (n !== segments.length || n < limits.fewestWedges || n > limits.wedges) {
    throw new Error(`It needs ${limits.fewestWedges} to ${limits.wedges} triangles, and as many segments.`);
  }
  return { triangles, segments, name: (fields.get("name") ?? "").slice(0, limits.name) };
}

// The link's `shapes` or `points` and their `classes`, or null if its problem has wedges.
async function textIn(fields) {
  if (fields.has("example")) {
    const names = problemExamples.map((example) => example.name);
    const name = oneOf("The example", names)(fields.get("example"));
    return problemExamples[names.indexOf(name)];
  }
  const kind = ["shapes", "points"].find((name) => fields.has(name));
  if (!kind) return null;
  const found = await readText(fields.get(kind));
  if (found.kind !== "problem" || !found[kind]) throw new Error(`The ${kind} must be ${SPELLINGS[kind]}.`);
  if (found.fitted) throw new Error("The shapes are not to the scale of the unit disk.");
  return found;
}

async function cellsIn(fields, own) {
  if (!fields.has("architecture")) return own ? Array(own.classes - 1).fill([0, 0, 0]) : cellsOf(OPENING);
  const text = fields.get("architecture");
  const isPlaced = fields.has("angles") || fields.has("weights");
  const cells = (isPlaced && plainCells(text)) || (await readArchitecture(text));
  if (own && cells.length !== own.classes - 1)
    throw new Error(
      `Its ${own.shapes ? "shapes" : "points"} take ${own.classes - 1} cells, not ${cells.length}.`,
    );
  return cells;
}

function weightsIn(fields, cells) {
  const needed = 2 * sum(cells.map(([a, b, c]) => a + 2 * b + 3 * c));
  const weights = fields.get("weights") ? numbers(fields.get("weights")) : [];
  if (weights.length !== needed || !weights.every(usable))
    throw new Error(`The weights must be ${needed} numbers, two for each neuron.`);
  return weights;
}

function anglesIn(fields, cells) {
  const blocks = sum(cells.flat());
  const angles = blocks ? numbers(fields.get("angles") ?? "") : [];
  if (angles.length !== blocks || !angles.every((angle) => angle === null || usable(angle))) {
    throw new Error(`The angles must be ${blocks} numbers, one for each block.`);
  }
  return angles;
}

async function networkIn(fields) {
  const own = await textIn(fields);
  const cells = await cellsIn(fields, own);
  const names = [...placements.map(({ name }) => name), BY_HAND];
  const placement = oneOf("The placement", names)(fields.get("placement") ?? names[0]);
  const state = { architecture: cells.join(";"), placement };
  if (own) Object.assign(state, problemFields(own));
  else if (fields.has("triangles")) state.problem = labellingIn(fields, cells.length + 1);
  state.r = wholeNumber("r", 2, limits.r)(fields.get("r") ?? String(OPENING.r));
  if (own && !placementOf(state)?.takesShapes) state.placement = BY_HAND;
  if (own || fields.has("weights")) state.weights = weightsIn(fields, cells);
  else if (fields.get("angles") || placement === BY_HAND) state.angles = anglesIn(fields, cells);
  const spare = plainCells(fields.get("spare") ?? "") ?? [];
  return { ...fromState(state), cells: padded([...cells, ...spare]) };
}

// The `whole` intent of an address, and `complaints` about the fields that it had to leave out.
// It throws if the network cannot be read.
export async function readAddress(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const complaints = [];
  function read(name, parse, usual) {
    try {
      return fields.has(name) ? parse(fields.get(name)) : usual;
    } catch (error) {
      complaints.push(`${name}=${fields.get(name).slice(0, 40)}: ${error.message}`);
      return usual;
    }
  }

  const search = settings.map((setting) => [
    setting.name,
    read(setting.name, (text) => parseSetting(setting, text), setting.usual),
  ]);
  const unknown = [...fields]
    .filter(([name, value]) => value && !KNOWN.includes(name))
    .map(([name]) => name.slice(0, 40));
  if (unknown.length) complaints.push(`The explorer does not know ${listed(unknown.slice(0, 5))}.`);
  if (complaints.length) fields.delete("step"); // or it would show a frame of another run than the link's
  const view = Object.entries(VIEW).map(([name, parse]) => [name, read(name, parse, OPENING[name])]);
  const network = NETWORK.some((name) => fields.has(name)) ? await networkIn(fields) : {};
  return {
    whole: { ...OPENING, ...network, ...Object.fromEntries(view), search: Object.fromEntries(search) },
    complaints,
  };
}
