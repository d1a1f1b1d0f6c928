// The charts of a search: accuracy over the generations, and beside it the population or GSEMO's archive.

import { $, counted, grouped, html, offer, on, percent, svg } from "./dom.js";
import { isUnfinished, memberOf, runOf, shownStepOf } from "./replies.js";
import { adjust, intent, watch } from "./store.js";

const MARGIN = { left: 42, right: 8, top: 7, bottom: 19 }; // pixels
const CHARACTER = 6; // pixels that a label's characters take, at most
const LONG_RUN = 500; // generations, beyond which a linear axis would hide the early gains

const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
const key = (className, words) => html("span", { class: `key ${className}` }, words);

// The scales and the labels of a chart of `accuracies`. `x` takes a share of the width.
function axes(chart, accuracies, leftLabel, rightLabel) {
  const { width, height } = chart.getBoundingClientRect();
  const low = accuracies.reduce((one, other) => Math.min(one, other));
  const high = accuracies.reduce((one, other) => Math.max(one, other));
  const x = (share) => MARGIN.left + (width - MARGIN.left - MARGIN.right) * share;
  const y = (accuracy) =>
    MARGIN.top + ((height - MARGIN.top - MARGIN.bottom) * (high - accuracy)) / (high - low || 1);
  const cut = (accuracy) => (Math.floor(1000 * accuracy + 1e-9) / 1000).toFixed(3); // never rounded up to 1
  const bothFit = CHARACTER * (leftLabel.length + rightLabel.length) < x(1) - x(0);
  const labels = [
    ...[...new Set([low, high])].map((accuracy) =>
      text(MARGIN.left - 7, y(accuracy) + 3, "end", cut(accuracy)),
    ),
    text(x(0), height - 3, "start", bothFit ? leftLabel : ""),
    text(x(1), height - 3, "end", rightLabel),
  ];
  return { x, y, labels };
}

// A line that holds each point's height until the next.
function stairs(points, className) {
  const [first, ...rest] = points;
  return svg("path", {
    d: `M${first.join(" ")}${rest.map(([x, y]) => `H${x}V${y}`).join("")}`,
    class: className,
  });
}

// Returns the entries for the key.
function drawCurve(reply, step) {
  const { frames, generations, validatedAt } = reply;
  const validated = frames.filter((frame) => frame.validated !== null);
  if (validatedAt) validated.push({ generation: validatedAt.generation, validated: 1 }); // it need not have a frame
  validated.sort((one, other) => one.generation - other.generation);
  const tested = frames.filter((frame) => frame.heldOut !== null);
  const accuracies = [
    ...frames.map((frame) => frame.accuracy),
    ...validated.map((frame) => frame.validated),
    ...tested.map((frame) => frame.heldOut),
  ];
  const isLong = generations > LONG_RUN;
  const soFar = isUnfinished(reply) ? " so far" : "";
  const length = counted(generations, "generation") + soFar + (isLong ? ", log scale" : "");
  const { x, y, labels } = axes($("curve"), accuracies, "0", length);
  const stretched = isLong ? Math.log1p : Number;
  const xOf = (generation) => x(stretched(generation) / (stretched(generations) || 1));
  const points = frames.map((frame) => [xOf(frame.generation), y(frame.accuracy)]);

  const marks = [stairs(points, "whole")];
  const keys = [];
  const secondCurve = (some, field) =>
    stairs(
      some.map((frame) => [xOf(frame.generation), y(frame[field])]),
      "validated",
    );
  if (validated.length) {
    marks.push(secondCurve(validated, "validated"));
    keys.push(key("done", "true accuracy"), key("validated", "on the validation points"));
  }
  if (tested.length) {
    marks.push(secondCurve(tested, "heldOut"));
    keys.push(key("done", "training points"), key("validated", "held-out points"));
  }
  if (validatedAt) {
    marks.push(
      svg("path", {
        d: `M${xOf(validatedAt.generation)} 0V${y(Math.min(...accuracies)) + 4}`,
        class: "perfect",
      }),
    );
    keys.push(
      key(
        "perfect",
        `first 100% on the points: generation ${grouped(validatedAt.generation)}, truly ${percent(validatedAt.accuracy)}`,
      ),
    );
  }
  if (points[step]) {
    const [cx, cy] = points[step];
    marks.push(stairs(points.slice(0, step + 1), "done"), svg("circle", { cx, cy, r: 4, class: "present" }));
  }
  $("curve").replaceChildren(...marks, ...labels);
  return keys;
}

// GSEMO's members and the exact front are lists that begin with a size and an accuracy.
function drawArchive({ frames, front, size }, archive, chosen) {
  const all = [
    ...(front ?? []),
    ...frames.flatMap((frame) => (frame.archive ? [frame.archive[0], frame.archive.at(-1)] : [])),
  ];
  const largest = Math.max(1, ...all.map(([memberSize]) => memberSize));
  const { x, y, labels } = axes(
    $("members"),
    all.map(([, accuracy]) => accuracy),
    "0",
    `${largest} ${size}`,
  );
  const place = ([memberSize, accuracy]) => [x(memberSize / largest), y(accuracy)];
  const dots = archive.map((member) => {
    const [cx, cy] = place(member);
    const look = member === chosen ? { r: 4.5, class: "present" } : { r: archive.length > 60 ? 1.2 : 2.4 };
    return svg("circle", { cx, cy, "data-size": member[0], ...look });
  });
  $("members").replaceChildren(...(front ? [stairs(front.map(place), "front")] : []), ...dots, ...labels);
  const entries = archive.map(([own, accuracy]) => [own, `${own} ${size}: ${percent(accuracy)}`]);
  offer($("member"), [["", "the most accurate"], ...entries], intent.member === null ? "" : chosen?.[0]);
  const keys = [key("member", `the archive of ${grouped(archive.length)}; click a member to see it`)];
  return front ? [...keys, key("front", "the exact front")] : keys;
}

// The parents' accuracies are known only for the beginning of a long run.
function drawPopulation({ frames, parents }, population) {
  const accuracies = frames.flatMap((frame) => frame.population ?? []);
  const { x, y, labels } = axes($("members"), accuracies, "", counted(parents, "parent"));
  const falling = population.toSorted((one, other) => other - one);
  const dots = falling.map((accuracy, k) =>
    svg("circle", { cx: x((k + 0.5) / falling.length), cy: y(accuracy), r: 2.4 }),
  );
  $("members").replaceChildren(
    ...(dots.length ? [...dots, ...labels] : [text("50%", "50%", "middle", "not recorded this late")]),
  );
  return [key("member", `a population of ${parents}; the disk shows the one that scores best`)];
}

// `step` is null if the disk shows no frame of the run, and then no members are shown either.
function drawCharts(reply, step) {
  const hasMembers = step !== null && Boolean(reply.size || reply.parents > 1);
  $("members").toggleAttribute("hidden", !hasMembers);
  $("member-choice").hidden = !hasMembers || !reply.size;
  $("curve").classList.toggle("empty", !reply);
  if (!reply) {
    $("keys").replaceChildren();
    return $("curve").replaceChildren(
      text("50%", "54%", "middle", "Play evolves a network from a random start"),
    );
  }
  const keys = drawCurve(reply, step);
  if (hasMembers) {
    const frame = reply.frames[step];
    const archive = frame.archive ?? [];
    const chosen = memberOf(frame, intent) ?? archive.at(-1);
    keys.push(
      ...(reply.size ? drawArchive(reply, archive, chosen) : drawPopulation(reply, frame.population ?? [])),
    );
  }
  $("keys").replaceChildren(...keys);
}

// The members stand in the order of their sizes, so a click need only be above or below one.
function chooseNearestMember({ clientX }) {
  const distance = (dot) => {
    const { left, right } = dot.getBoundingClientRect();
    return Math.abs((left + right) / 2 - clientX);
  };
  const dots = [...$("members").querySelectorAll("[data-size]")];
  const [nearest] = dots.sort((one, other) => distance(one) - distance(other));
  if (nearest) adjust({ member: Number(nearest.dataset.size) });
}

export function drawSearch() {
  const inputs = () => [runOf(intent), shownStepOf(intent), intent.member];
  on("members", "click", chooseNearestMember);
  on("member", "change", () => adjust({ member: $("member").value ? Number($("member").value) : null }));
  watch(drawCharts, inputs);
  window.addEventListener("resize", () => drawCharts(...inputs()));
}
