// Playing a search: the buttons, the scrubber and the line that says where it stands.

import { unreachable } from "./api.js";
import { $, clamp, grouped, on, percent, same, set } from "./dom.js";
import { whenClosed } from "./drawing.js";
import { takeNetwork } from "./edits.js";
import { bindView, fieldsAreSound } from "./fields.js";
import { BY_HAND, searchPlacementOf, stateOf } from "./intent.js";
import { isUnfinished, run, runOf, scene, shownNetworkOf, shownStepOf } from "./replies.js";
import { adjust, edit, intent, say, watch } from "./store.js";

export const SPEEDS = {
  slow: { milliseconds: 1000, frames: 1 },
  normal: { milliseconds: 350, frames: 1 },
  fast: { milliseconds: 60, frames: 1 },
  fastest: { milliseconds: 60, frames: 10 },
};
const END = Number.MAX_SAFE_INTEGER;
const STOPS = {
  optimum: "the optimum",
  target: "the target is met",
  budget: "the budget is spent",
  time: "cut short for time; geonas search runs on",
  blocks: "cut short, as the cells outgrow this page",
};

function lastStepOf(now) {
  const reply = runOf(now);
  return !reply || isUnfinished(reply) ? END : reply.frames.length - 1;
}

const frameOf = (now) => runOf(now)?.frames[now.step];

// Moves to the frame that `target(intent)` names. The move that starts a search is an edit.
function go(target, playing = false) {
  whenClosed(() => {
    if (!fieldsAreSound("#controls")) return;
    adjust({ tool: null });
    if (run.refusal) run.retry();
    const move = { step: clamp(target(intent), 0, lastStepOf(intent)), playing };
    if (intent.step !== null) return adjust(move);
    const wasByHand = intent.placement === BY_HAND;
    edit(() => ({ ...move, layer: "decisions" }));
    if (wasByHand) say(`A search places its own blocks, by the ${searchPlacementOf(intent).name} placement.`);
  });
}

export const jumpToEnd = () => go(() => END);

// Takes the network from the frame asked for. It runs before any request is made for that network.
export function followFrames() {
  watch(
    (reply, refusal) => {
      if (refusal) adjust({ playing: false });
      if (intent.step === null || !reply) return;
      const last = lastStepOf(intent);
      const step = Math.min(intent.step, last);
      const network = takeNetwork(intent, shownNetworkOf(intent));
      if (!same(stateOf({ ...intent, ...network }), stateOf(intent))) adjust(network);
      adjust({ step, placement: network.placement, playing: intent.playing && step < last });
    },
    () => [runOf(intent), run.refusal, intent.step, intent.member, intent.playing, intent.cells],
  );
}

function bindButtons() {
  on("play", "click", () => {
    if (intent.playing) adjust({ playing: false });
    else go((now) => (now.step === null || now.step >= lastStepOf(now) ? 0 : now.step), true);
  });
  // A frame that the server could not draw has not been seen, and is not stepped over.
  const stepBy = (frames) => () =>
    go((now) => (now.step === null ? 0 : (shownStepOf(now) ?? now.step) + (unreachable() ? 0 : frames)));
  on("step", "click", stepBy(1));
  on("step-back", "click", stepBy(-1));
  on("restart", "click", () => go(() => 0));
  on("end", "click", jumpToEnd);
  on("scrubber", "input", () => {
    const step = $("scrubber").valueAsNumber;
    go(() => step);
  });
  bindView("speed");
}

// While playing, each frame stays for its time after it has been drawn.
function keepPlaying() {
  let timer;
  watch(
    (playing, isDrawn, speed, step) => {
      $("play").textContent = playing ? "Pause" : "Play";
      clearTimeout(timer);
      const { milliseconds, frames } = SPEEDS[speed];
      if (playing && isDrawn) timer = setTimeout(adjust, milliseconds, { step: step + frames });
    },
    () => [
      intent.playing,
      Boolean(frameOf(intent)) && scene.answers(stateOf(intent)),
      intent.speed,
      intent.step,
    ],
  );
}

function describe(reply, frame) {
  const generation = `Generation ${grouped(frame.generation)}`;
  if (frame === reply.frames.at(-1) && !isUnfinished(reply)) {
    const wholeFront = reply.size && reply.stop === "optimum";
    return `${generation}: ${wholeFront ? "the whole exact front" : STOPS[reply.stop]}`;
  }
  return frame.validated === null ? generation : `${generation}: ${percent(frame.validated)} of the points`;
}

function showProgress(reply, step, isAwaited) {
  const frame = reply?.frames[step];
  const scrubber = $("scrubber");
  set(scrubber, {
    max: reply ? reply.frames.length - 1 : 0,
    "aria-valuetext": frame ? `Generation ${frame.generation}` : "No search",
  });
  scrubber.value = step ?? 0;
  scrubber.disabled = !reply;
  const words = [frame && describe(reply, frame), isAwaited && "Searching…"];
  $("progress").textContent = words.filter(Boolean).join(". ");
}

export function bindPlayer() {
  bindButtons();
  keepPlaying();
  watch(showProgress, () => [runOf(intent), shownStepOf(intent), run.waiting && !frameOf(intent)]);
}
