// The accuracy by each route and of each class, and the list of wrong faces.

import { colours } from "./api.js";
import { classColour, className } from "./classes.js";
import { $, counted, html, on, percent, swatch } from "./dom.js";
import { scene } from "./replies.js";
import { watch } from "./store.js";
import { zoomToWrongFace } from "./zoom.js";

const FIRST_FACES = 40; // of a long list, until all are asked for

const shareOrDash = (share) => (share === null ? "–" : percent(share));

function tally({ n, score, wrong, heldOut }) {
  if (heldOut !== undefined) return `of the training points\n${shareOrDash(heldOut)} of those held out`;
  if (!n) return "of the disk's area";
  if (score) return `${score[0]} of ${n} triangles\n${score[1]} of ${n} segments`;
  return `${2 * n - wrong.length} of ${2 * n} faces\nwholly right`;
}

function scoreRow([name, accuracy, pair], n) {
  const counts = (pair ?? []).map((count) => html("td", {}, `${count} of ${n}`));
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, name),
    html("td", pair ? {} : { colspan: 3 }, accuracy),
    ...counts,
  );
}

const sharesRow = (heading, shares) =>
  html(
    "tr",
    {},
    html("th", { scope: "row" }, ...heading),
    ...shares.map((share) => html("td", {}, shareOrDash(share))),
  );

function scoreRows({ n, scores, accuracy, heldOut, baselines }) {
  if (scores) return scores.map((row) => scoreRow(row, n));
  return [sharesRow(["The network"], [accuracy, heldOut]), sharesRow(["The commonest class"], baselines)];
}

function drawScores(reply) {
  const { n, accuracy, wrong, verdict } = reply;
  const isPerfect = n > 0 && wrong.length === 0;
  $("accuracy").textContent = percent(isPerfect ? 1 : accuracy);
  $("score").textContent = tally(reply);
  $("scores").tBodies[0].replaceChildren(...scoreRows(reply));
  $("verdict").textContent = verdict ?? "";
}

function drawByClass({ byClass }) {
  const heading = (label) => [swatch(classColour(scene.asked, label)), className(scene.asked, label)];
  $("by-class").tBodies[0].replaceChildren(...byClass.map((shares, k) => sharesRow(heading(k + 1), shares)));
}

// How much of a face is wrong, unless all of it is.
function wrongPart(share) {
  if (share >= 0.999) return "";
  return share < 0.01 ? "under 1% " : `${Math.min(99, Math.round(100 * share))}% `;
}

function wrongFaceItem({ face, predicted, share }, { n, labels }) {
  const name = html("b", {}, `${face < n ? "Triangle" : "Segment"} ${(face % n) + 1}`);
  const truth = [" is ", swatch(colours[labels[face] - 1]), `${labels[face]}, `];
  const prediction = [`${wrongPart(share)}predicted `, swatch(colours[predicted - 1]), predicted];
  return html(
    "li",
    {},
    html("button", { "data-face": face }, name, html("span", {}, ...truth, ...prediction)),
  );
}

function drawWrong(reply, showAll) {
  const { n, wrong } = reply;
  const focused = document.activeElement?.dataset.face;
  const triangles = wrong.filter(({ face }) => face < n).length;
  const segments = wrong.length - triangles;
  $("wrong-count").textContent = wrong.length
    ? `▲ ${counted(triangles, "triangle")}  ● ${counted(segments, "segment")}`
    : "none";
  $("wrong-count").classList.toggle("none", !wrong.length);
  const shown = showAll ? wrong : wrong.slice(0, FIRST_FACES);
  $("wrong").replaceChildren(...shown.map((item) => wrongFaceItem(item, reply)));
  $("more-wrong").hidden = shown.length === wrong.length;
  $("wrong").querySelector(`[data-face="${focused}"]`)?.focus({ preventScroll: true });
}

export function drawResults() {
  let showAll = false;
  watch(
    (reply) => {
      if (!reply) return;
      drawScores(reply);
      drawByClass(reply);
      drawWrong(reply, showAll);
    },
    () => [scene.reply],
  );
  on("more-wrong", "click", () => {
    showAll = true;
    drawWrong(scene.reply, showAll);
  });
  on("wrong", "click", (event) => zoomToWrongFace(event.target));
}
