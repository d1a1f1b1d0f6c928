// The accuracy by each route, and the list of wrong faces.

import { colours } from "./api.js";
import { $, counted, html, on, swatch } from "./dom.js";
import { scene } from "./replies.js";
import { change, watch } from "./store.js";

const FIRST_FACES = 40; // of a long list, until all are asked for

// A percentage that reads 100 only if nothing is wrong.
function percent({ accuracy, wrong }) {
  if (!wrong.length) return "100%";
  return accuracy > 0.9999 ? ">99.99%" : `${(100 * accuracy).toFixed(2)}%`;
}

function drawScores(reply) {
  const { n, score, scores, verdict, wrong } = reply;
  $("accuracy").textContent = percent(reply);
  $("score").textContent = score
    ? `${score[0]} of ${n} triangles\n${score[1]} of ${n} segments`
    : `${2 * n - wrong.length} of ${2 * n} faces\nwholly right`;
  $("scores").tBodies[0].replaceChildren(...scores.map(([name, accuracy, pair]) =>
    html("tr", {}, html("th", { scope: "row" }, name), html("td", pair ? {} : { colspan: 3 }, accuracy),
      ...(pair ?? []).map((count) => html("td", {}, `${count} of ${n}`)))));
  $("verdict").textContent = verdict;
}

function drawWrong({ n, wrong, labels }, all) {
  const focused = document.activeElement?.dataset.face;
  const triangles = wrong.filter(({ face }) => face < n).length;
  $("wrong-count").textContent = wrong.length
    ? `▲ ${counted(triangles, "triangle")}  ● ${counted(wrong.length - triangles, "segment")}` : "none";
  $("wrong").replaceChildren(...wrong.slice(0, all ? undefined : FIRST_FACES).map(({ face, predicted, share }) => {
    const part = share < 0.999 ? `${share < 0.01 ? "under 1" : Math.min(99, Math.round(100 * share))}% ` : "";
    return html("li", {}, html("button", { "data-face": face },
      html("b", {}, `${face < n ? "Triangle" : "Segment"} ${(face % n) + 1}`),
      html("span", {}, " is ", swatch(colours[labels[face] - 1]), `${labels[face]}, ${part}predicted `, swatch(colours[predicted - 1]), predicted)));
  }));
  $("more-wrong").hidden = all || wrong.length <= FIRST_FACES;
  $("wrong").querySelector(`[data-face="${focused}"]`)?.focus({ preventScroll: true });
}

export function drawResults() {
  let all = false;
  watch((reply) => reply && drawScores(reply), () => [scene.reply]);
  watch((reply) => reply && drawWrong(reply, all), () => [scene.reply]);
  on("more-wrong", "click", () => drawWrong(scene.reply, (all = true)));
  on("wrong", "click", (event) => {
    const face = event.target.closest("[data-face]")?.dataset.face;
    const { n, wrong } = scene.reply;
    if (face) change({ wedge: (face % n) + 1, layer: "decisions", point: wrong.find((item) => item.face === Number(face)).point });
  });
}
