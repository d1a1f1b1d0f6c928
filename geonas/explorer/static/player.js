// Playing a search: the buttons, the scrubber and the curve.

import { $, clamp, counted, grouped, on, set, svg } from "./dom.js";
import { bindView, fieldsAreSound } from "./fields.js";
import { showFrame, stateOf } from "./intent.js";
import { run, runOf, scene, unreachable } from "./replies.js";
import { change, intent, say, watch } from "./store.js";

// How long a frame stays, in milliseconds, and how many frames a move takes.
export const SPEEDS = { slow: [1000, 1], normal: [350, 1], fast: [60, 1], fastest: [60, 10] };
const END = Number.MAX_SAFE_INTEGER;
const STOPS = {
  optimum: "the optimum",
  budget: "the budget is spent",
  time: "cut short for time; geonas search runs on",
  frames: "cut short for length; geonas search runs on",
  blocks: "cut short, as the cells outgrow this page",
};

const validation = ({ validated }) => (validated === null ? "" : `: ${(100 * validated).toFixed(2)}% of the points`);
const lastOf = (now) => (runOf(now)?.frames.length ?? Infinity) - 1;

// Moves to the frame that `target(intent)` names. Back undoes the move that starts a search.
function go(target, playing = false) {
  if (!fieldsAreSound()) return;
  const byHand = intent.placement === "custom";
  change((now) => ({ step: clamp(target(now), 0, lastOf(now)), playing }), intent.step === null ? {} : null);
  if (byHand) say("A search places its own blocks, by the paper placement.");
}

// Takes the counts from the frame asked for. It runs before any request is made for them.
export function followFrames() {
  watch((step, reply, refused) => {
    if (refused) change({ playing: false });
    if (step === null || !reply) return;
    const last = reply.frames.length - 1;
    change((now) => (now.step === step && runOf(now) === reply
      ? { ...showFrame(Math.min(step, last), reply.frames[Math.min(step, last)])(now), playing: now.playing && step < last }
      : {}));
  }, () => [intent.step, runOf(intent), run.refusal && intent.playing, intent.playing, intent.cells]);
}

function bindButtons() {
  on("play", "click", () => {
    if (intent.playing) return change({ playing: false });
    go((now) => (now.step === null || now.step >= lastOf(now) ? 0 : now.step), true);
  });
  // A frame that the server could not draw has not been seen, and is not stepped over.
  const stepBy = (by) => () => go((now) => (now.step === null ? 0 : now.step + (unreachable() ? 0 : by)));
  on("step", "click", stepBy(1));
  on("step-back", "click", stepBy(-1));
  on("restart", "click", () => go(() => 0));
  on("end", "click", () => go(() => END));
  on("scrubber", "input", () => {
    const step = $("scrubber").valueAsNumber;
    go(() => step);
  });
  bindView("speed");

  let timer;
  watch((playing, drawn, speed) => {
    $("play").textContent = playing ? "Pause" : "Play";
    clearTimeout(timer);
    const [stay, stride] = SPEEDS[speed];
    if (playing && drawn) timer = setTimeout(change, stay, (now) => (now.playing ? { step: now.step + stride } : {}));
  }, () => [intent.playing, Boolean(runOf(intent)) && scene.answers(stateOf(intent)), intent.speed, intent.step]);
}

function drawCurve(reply, step) {
  const frames = reply?.frames ?? [];
  const now = step === null ? undefined : frames[step];
  set($("scrubber"), { max: Math.max(0, frames.length - 1), "aria-valuetext": now ? `Generation ${now.generation}` : "No search" });
  $("scrubber").value = now ? step : 0;
  $("scrubber").disabled = !reply;
  $("progress").textContent = !now ? "" :
    `Generation ${grouped(now.generation)}${now === frames.at(-1) ? `: ${STOPS[reply.stop]}` : validation(now)}`;
  $("curve").classList.toggle("empty", !reply);
  const [width, height] = [$("curve").clientWidth, $("curve").clientHeight];
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  if (!reply) return $("curve").replaceChildren(text(width / 2, height / 2 + 3, "middle", "Play evolves the counts from a random start"));

  const validated = frames.filter((frame) => frame.validated !== null);
  const accuracies = frames.flatMap((frame) => [frame.accuracy, frame.validated ?? frame.accuracy]);
  const [low, high] = [Math.min(...accuracies), Math.max(...accuracies)];
  const x = (generation) => 42 + ((width - 50) * generation) / (reply.generations || 1);
  const y = (accuracy) => 7 + ((height - 26) * (high - accuracy)) / (high - low || 1);
  const stairs = (part, key = "accuracy") =>
    `M${x(0)} ${y(part[0][key])}${part.map((frame) => `H${x(frame.generation)}V${y(frame[key])}`).join("")}`;
  $("curve").replaceChildren(
    ...(validated.length ? [
      svg("path", { d: stairs(validated, "validated"), class: "validated" }),
      set(text(58, height - 3, "start", "on the validation points"), { class: "validated" }),
    ] : []),
    svg("path", { d: `${stairs(frames)}H${x(reply.generations)}` }),
    ...[...new Set([low, high])].map((accuracy) => text(35, y(accuracy) + 3, "end", accuracy.toFixed(3))),
    text(42, height - 3, "start", "0"),
    text(width - 6, height - 3, "end", counted(reply.generations, "generation")),
    ...(now ? [
      svg("path", { d: stairs(frames.slice(0, step + 1)), class: "done" }),
      svg("circle", { cx: x(now.generation), cy: y(now.accuracy), r: 4 }),
    ] : []),
  );
}

export function bindPlayer() {
  bindButtons();
  watch(drawCurve, () => [runOf(intent), intent.step]);
  new ResizeObserver(() => drawCurve(runOf(intent), intent.step)).observe($("curve"));
}
