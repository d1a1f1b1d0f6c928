// The one store. Controls change `intent`; requests, the address, downloads and the page all follow it.

import { pick, same } from "./dom.js";
import { EditHistory } from "./history.js";
import { DOCUMENT_FIELDS, OPENING } from "./intent.js";

export let intent = OPENING;
export let edits = new EditHistory();

// What passes with the moment, and is in no address.
export let hand = {
  point: null, // the point under the pointer
  lit: null, // the block or neuron whose region is shown
  focused: null, // the block whose handle has the focus
  notice: null, // a message about the latest action
  downloads: 0, // how many are under way
};

// How often the document was replaced as a whole. Half-typed text does not outlive that.
export let replacements = 0;

// Views

const views = [];
let scheduled = false;

// Runs `view` after every change; or, given `inputs`, only when one of them is no longer the same value.
export function watch(view, inputs) {
  let seen = null;
  views.push(() => {
    if (!inputs) return view();
    const values = inputs();
    const changed = !seen || values.some((value, k) => value !== seen[k]);
    seen = values;
    if (changed) view(...values);
  });
  refresh();
}

export function refresh() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    for (const view of views) view();
  });
}

// `old` with the fields whose values are new. The others keep theirs, so that views can tell by identity what has changed.
function updated(old, fields) {
  const changed = Object.entries(fields).filter(([name, value]) => !same(value, old[name]));
  if (!changed.length) return old;
  refresh();
  return { ...old, ...Object.fromEntries(changed) };
}

export function hold(fields) {
  hand = updated(hand, fields);
}

// Changes the intent without an edit to undo: for how it is shown, and for what follows from the server's replies.
export function adjust(fields) {
  intent = updated(intent, fields);
}

// Notices

const CONFIRMATION_MS = 6000;

export function say(text) {
  hold({ notice: { kind: "confirmation", text, at: Date.now() } });
  const shown = hand.notice;
  setTimeout(() => hand.notice === shown && hold({ notice: null }), CONFIRMATION_MS);
}

export const mention = (text) => hold({ notice: { kind: "note", text, at: Date.now() } });

// `remedy` is perhaps a button's `label`, and what to `run` when it is pressed.
export const warn = (text, remedy = null) =>
  hold({ notice: { kind: "error", text, remedy, at: Date.now() } });

// Taking turns

const turns = []; // the first is running

export const reading = () => turns.length > 0;

// Runs a task once those before it are done. One that returns a promise, as to read a file, makes later ones wait.
export function inTurn(task) {
  turns.push(task);
  if (turns.length === 1) takeTurns();
}

async function takeTurns() {
  while (turns.length) {
    try {
      const outcome = turns[0]();
      refresh();
      if (outcome instanceof Promise) await outcome;
    } catch (error) {
      reportError(error);
    }
    turns.shift();
  }
  refresh();
}

// The intent, once everything that the user has done so far is in it.
export const settled = () => new Promise((resolve) => inTurn(() => resolve(intent)));

// Edits

const documentOf = (whole) => pick(whole, DOCUMENT_FIELDS);

// Makes an edit that can be undone. `fieldsFor(intent)` gives the fields that change, or a promise of them.
//
// gesture: see history.js.
// afresh: whether the edit takes the place of the gesture's earlier ones, as 25 does of the 2 that was typed first.
// replaces: whether it replaces the document as a whole.
// mayClose: whether it may close the open polygon, which Undo then takes back whole.
// failed: is given the error, if there is one.
export function edit(
  fieldsFor,
  {
    gesture = {},
    afresh = false,
    replaces = false,
    mayClose = false,
    failed = (error) => warn(error.message),
  } = {},
) {
  hold({ notice: null });
  inTurn(() => {
    const start = afresh ? edits.before(gesture, documentOf(intent)) : {};
    function commit(fields) {
      const next = updated(intent, { ...start, ...fields });
      edits.record(gesture, documentOf(intent), documentOf(next));
      if (mayClose && intent.corners.length && !next.corners.length) edits.absorbCorners();
      intent = next;
      if (replaces) replacements += 1;
    }
    try {
      const fields = fieldsFor({ ...intent, ...start });
      return fields instanceof Promise ? fields.then(commit).catch(failed) : commit(fields);
    } catch (error) {
      return failed(error);
    }
  });
}

// Redoes so many edits, or undoes them if the number is negative. With 0 it only drops half-typed text.
export function travel(steps) {
  inTurn(() => {
    adjust({ ...edits.travel(steps, documentOf(intent)), playing: false });
    hold({ notice: null });
    replacements += 1;
  });
}

// Begins anew, with an empty history.
export function startOver(whole) {
  adjust(whole);
  hold({ notice: null });
  edits = new EditHistory();
  replacements += 1;
  refresh();
}
