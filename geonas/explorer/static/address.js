// The intent in the page's address, which also makes the browser's Back an undo.

import { limits, settings } from "./api.js";
import { $, on, same } from "./dom.js";
import { wholeNumber } from "./fields.js";
import { readArchitecture } from "./files.js";
import { NEW_CELL, OPENING, fromState, plainCells, stateOf } from "./intent.js";
import { SPEEDS } from "./player.js";
import { takes } from "./settings.js";
import { change, recordWith, warn, watch } from "./store.js";

const BURST = 25; // browsers refuse a page that writes its address more than about 100 times in 10 s
const WRITE_MS = 150;

const oneOf = (...values) => (text) => values.find((value) => String(value) === text);
const upTo = (most) => (text) => (/^\d+$/.test(text) && text <= most ? Number(text) : undefined);
const numbers = (text) => text.split(",").map((item) => (item.trim() ? Number(item) : null));
const usable = (value) => value !== null && Math.abs(value) <= 1e6;

// How to read each field that only says how the network is shown. One that cannot be read is ignored.
const VIEW = {
  point: (text) => [numbers(text)].find((pair) => pair.length === 2 && pair.every(usable)),
  layer: oneOf("decisions", "labels"),
  rim: oneOf(true, false),
  snap: oneOf(true, false),
  wedge: upTo(limits.wedges),
  handles: upTo(limits.classes),
  speed: oneOf(...Object.keys(SPEEDS)),
  step: (text) => Math.max(0, Math.trunc(Number(text)) || 0),
};

export function addressOf(intent) {
  const { r, problem, architecture, placement, angles } = stateOf(intent);
  const spare = intent.cells.slice(intent.classes - 1);
  const fields = { r, architecture, placement, angles, ...problem };
  if (spare.some((cell) => !same(cell, NEW_CELL))) fields.spare = spare.join(";");
  for (const { name, usual } of settings) {
    if (name === "seed" || intent.search[name] !== usual) fields[name] = intent.search[name];
  }
  for (const name in VIEW) if (!same(intent[name], OPENING[name])) fields[name] = intent[name];
  const given = Object.entries(fields).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(given)}`.replace(/%2C|%3B|%3A/g, decodeURIComponent);
}

function problemIn(fields, classes) {
  if (!fields.has("triangles")) return { r: wholeNumber("r", 2, limits.r)(fields.get("r") ?? "") };
  const label = wholeNumber("A face's class", 1, classes);
  const [triangles, segments] = ["triangles", "segments"].map((name) => (fields.get(name) ?? "").split(",").map(label));
  if (triangles.length !== segments.length || triangles.length < limits.fewestWedges || triangles.length > limits.wedges) {
    throw new Error(`It needs ${limits.fewestWedges} to ${limits.wedges} triangles, and as many segments.`);
  }
  return { problem: { triangles, segments, name: (fields.get("name") ?? "").slice(0, limits.name) } };
}

async function networkIn(fields) {
  const cells = await readArchitecture(fields.get("architecture"));
  const placement = oneOf("paper", "best", "trained", "custom")(fields.get("placement") ?? "paper");
  if (!placement) throw new Error("The placement must be paper, best, trained or custom.");
  const blocks = cells.flat().reduce((sum, count) => sum + count);
  let angles = null;
  if (fields.get("angles") || placement === "custom") {
    angles = blocks && fields.has("angles") ? numbers(fields.get("angles")) : [];
    if (angles.length !== blocks || !angles.every((angle) => angle === null || usable(angle))) {
      throw new Error(`The angles must be ${blocks} numbers, one for each block.`);
    }
  }
  const state = { ...problemIn(fields, cells.length + 1), architecture: cells.join(";"), placement, angles };
  return { ...fromState(state), cells: [...cells, ...(plainCells(fields.get("spare") ?? "") ?? [])] };
}

async function intentIn(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const read = (name, parse, usual) => (fields.has(name) ? parse(fields.get(name)) : undefined) ?? usual;
  const search = settings.map((setting) => [setting.name, read(setting.name, takes(setting), setting.usual)]);
  const view = Object.entries(VIEW).map(([name, parse]) => [name, read(name, parse, OPENING[name])]);
  const network = fields.has("architecture") ? await networkIn(fields) : {};
  return { ...OPENING, ...network, ...Object.fromEntries(view), search: Object.fromEntries(search), load: true };
}

export function keepInAddress() {
  let allowed = BURST;
  let unwritten = null;
  const depth = () => history.state?.depth ?? 0;
  const flush = () => {
    if (unwritten !== null && unwritten !== location.hash) {
      history.replaceState(history.state, "", unwritten);
      allowed -= 1;
    }
    unwritten = null;
  };
  setInterval(() => {
    allowed = Math.min(BURST, allowed + 1);
    flush();
  }, WRITE_MS);

  recordWith((before, after, undoable) => {
    const address = addressOf(after);
    if (undoable && address !== addressOf(before)) {
      flush();
      history.pushState({ depth: depth() + 1 }, "", address);
    } else {
      unwritten = address;
      if (allowed > 0) flush();
    }
  });

  const open = () => {
    unwritten = null;
    change(intentIn(location.hash), null, (message) => {
      change({ load: true });
      change(() => (warn(`The link cannot be opened. ${message}`), {}));
    });
  };
  window.addEventListener("popstate", open);
  open();
  on("undo", "click", () => history.back());
  watch(() => ($("undo").disabled = !depth()));
}
