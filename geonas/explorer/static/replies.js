// The server's answers to the intent.

import { Follower, onConnectionChange } from "./api.js";
import { same } from "./dom.js";
import { anglesOf, placementOf, searchOf, stateOf } from "./intent.js";
import { adjust, hand, intent, refresh, watch } from "./store.js";

export const scene = new Follower("scene", refresh);
export const trace = new Follower("point", refresh);

// A search comes in two parts, so that a long one can be played while the server is still at it.
const beginning = new Follower("beginning", refresh);
const whole = new Follower("search", refresh);

export const run = {
  get waiting() {
    return beginning.waiting || whole.waiting;
  },
  get refusal() {
    return beginning.refusal ?? whole.refusal;
  },
  retry() {
    beginning.retry();
    whole.retry();
  },
};

// Whether a reply holds only the first frames of its search.
export const isUnfinished = (reply) => reply?.stop === "unfinished";

export const awaitingReplies = () => [scene, trace, run].some((follower) => follower.waiting);

// As much of the search of the present settings as has come, or null.
export function runOf(now) {
  const search = searchOf(now);
  return [whole, beginning].find((follower) => follower.answers(search))?.reply ?? null;
}

// The number of the frame that the disk shows, or null. While the one asked for is still to come, it is the last known.
export function shownStepOf(now) {
  const reply = runOf(now);
  return reply && now.step !== null ? Math.min(now.step, reply.frames.length - 1) : null;
}

// The member of a frame's archive that the disk shows: the most accurate that is small enough, or else the smallest.
// A member is its size, its accuracy and the index of its network.
export function memberOf({ archive }, { member }) {
  if (!archive || member === null) return null;
  return archive.findLast(([size]) => size <= member) ?? archive[0];
}

// The network that the disk shows of a search.
export function shownNetworkOf(now) {
  const { frames, networks } = runOf(now);
  const frame = frames[shownStepOf(now)];
  const member = memberOf(frame, now);
  if (!member) return networks[frame.network];
  const [, , network] = member;
  return networks[network];
}

function askForSearch() {
  const search = intent.step === null ? null : searchOf(intent);
  beginning.want(search);
  whole.want(beginning.fresh && isUnfinished(beginning.reply) ? search : null);
}

// The point whose way through the network is shown.
export const tracedPoint = () => hand.point ?? intent.point;

let unseatedActions = []; // each with the state that it was meant for

// Runs an action that needs the blocks' angles. If the server is still placing them, it waits for
// that, and is dropped if the network changes meanwhile.
export function whenSeated(action) {
  if (anglesOf(intent)) action();
  else unseatedActions.push({ action, state: stateOf(intent) });
}

function takeSeats(reply) {
  if (!reply) return;
  adjust({ seats: reply.angles });
  const due = unseatedActions.filter(({ state }) => same(state, scene.asked));
  unseatedActions = [];
  for (const { action } of due) action();
}

function askForPoint() {
  if (!scene.reply) return;
  const [x, y] = tracedPoint();
  // A fitted network goes by its angles, so that a restarted server need not fit it again for a point.
  const state = placementOf(scene.asked)?.fitted ? scene.reply.state : scene.asked;
  trace.want({ state, x, y });
}

export function askForIntent() {
  onConnectionChange(refresh);
  watch(() => {
    askForSearch();
    scene.want(stateOf(intent));
    askForPoint();
  });
  watch(takeSeats, () => [scene.fresh && scene.reply, intent.seats]);
}
