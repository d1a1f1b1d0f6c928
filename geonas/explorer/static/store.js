// The one store. Controls edit `intent`; requests, the address, downloads and the page all follow it.

import { same } from "./dom.js";
import { OPENING } from "./intent.js";

export let intent = OPENING;

// What passes with the moment, and is in no address: the hovered point and block, the brush, a message,
// the downloads under way, and whether the scene is late.
export let hand = { point: null, lit: null, brush: 0, notice: null, errands: 0, late: false };

export let loads = 0; // how often the whole intent was replaced; half-typed text does not outlive that

const NOTICE_MS = 6000;
const views = [];
let scheduled = false;
let lastGesture = null;
let pending = null;
let record = () => {};

// Runs `view` after every change; or, given `inputs`, only when one of them is no longer the same value.
export function watch(view, inputs) {
  let seen = null;
  views.push(() => {
    const now = inputs?.();
    if (!now || !seen || now.some((value, k) => value !== seen[k])) view(...(now ?? []));
    seen = now;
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

// Fields whose values are new. The others keep theirs, so that views can tell by identity what has changed.
const news = (fields, old) => Object.fromEntries(Object.entries(fields).filter(([name, value]) => !same(value, old[name])));

export function hold(fields) {
  hand = { ...hand, ...news(fields, hand) };
  refresh();
}

export function say(text) {
  const notice = { text, at: Date.now() };
  hold({ notice });
  setTimeout(() => hand.notice === notice && hold({ notice: null }), NOTICE_MS);
}
export const warn = (text) => hold({ notice: { text, alert: true } });

// `recorder(before, after, undoable)` hears of each change at once.
export const recordWith = (recorder) => (record = recorder);

// Applies an edit, or the fields given. Back undoes a change that names a `gesture`, together with those
// that follow under the same one. An edit may be a promise, which later ones wait for, so that they keep their order.
export function change(edit, gesture = null, failed = warn) {
  const attempt = (ready) => {
    try {
      if (ready instanceof Error) throw ready;
      apply(typeof ready === "function" ? ready(intent) : ready, gesture);
    } catch (error) {
      failed(error.message);
    }
  };
  if (!pending && !(edit instanceof Promise)) return attempt(edit);
  const mine = Promise.all([Promise.resolve(edit).catch((error) => error), pending]).then(([ready]) => {
    attempt(ready);
    if (pending === mine) pending = null;
    refresh();
  });
  pending = mine;
  refresh();
}

function apply({ load, ...fields }, gesture) {
  const [before, changed] = [intent, news(fields, intent)];
  if (!load && !Object.keys(changed).length) return;
  intent = { ...intent, ...changed };
  record(before, intent, gesture !== null && gesture !== lastGesture);
  if (load) loads += 1;
  if (load || gesture) [lastGesture, hand] = [gesture, { ...hand, notice: null }];
  refresh();
}

export const reading = () => pending !== null;

// The intent, once everything that the user has done so far is in it.
export const settled = () => new Promise((resolve) => change((now) => (resolve(now), {})));
