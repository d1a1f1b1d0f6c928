// The controls for the problem: M, r, and the way back to Mcc.

import { limits } from "./api.js";
import { classColour, className, contentOf } from "./classes.js";
import { $, grouped, html, on, range, swatch } from "./dom.js";
import { backToMcc, setProblem } from "./edits.js";
import { bindText, wholeNumber } from "./fields.js";
import { ownProblemOf, wedgesOf } from "./intent.js";
import { edit, intent, watch } from "./store.js";

function parseClasses(text) {
  const classes = wholeNumber("M", 2, limits.classes)(text);
  const painted = intent.problem ? Math.max(...intent.problem.triangles, ...intent.problem.segments) : 0;
  if (classes < painted)
    throw new Error(`Some faces have class ${painted}. Paint over them before you lower M.`);
  return classes;
}

function bindSize(name, parse, get) {
  $(name).max = limits[name];
  bindText($(name), $("problem-fault"), {
    get,
    parse,
    set: (now, value) => setProblem(now, { [name]: value }),
  });
}

function extent(content, wedges) {
  if (!content) return `${wedges} wedges`;
  if (content.training)
    return `${grouped(content.training.length)} to train on, ${grouped(content.heldOut.length)} held out`;
  return content.isProjected ? "a map, projected by equal area" : "";
}

function showProblem(own, classes, wedges) {
  const content = contentOf(intent);
  for (const kind of ["shapes", "points"]) document.body.classList.toggle(kind, Boolean(intent[kind]));
  $("classes").disabled = Boolean(content);
  $("r").disabled = Boolean(own);
  $("own-problem").hidden = !own;
  $("problem-name").textContent = (content ?? own)?.name || "Your own problem";
  $("wedge-count").textContent = extent(content, wedges);
  const named = range(content ? classes : 0).map((k) =>
    html("span", {}, swatch(classColour(intent, k + 1)), className(intent, k + 1)),
  );
  $("class-names").replaceChildren(...named);
}

export function bindProblem() {
  bindSize("classes", parseClasses, (now) => now.classes);
  bindSize("r", wholeNumber("r", 2, limits.r), (now) => (ownProblemOf(now) ? null : now.r));
  on("to-mcc", "click", () => edit(backToMcc));
  watch(showProblem, () => [ownProblemOf(intent), intent.classes, wedgesOf(intent)]);
}
