// The controls for the problem: M, r, and the way back to Mcc.

import { limits } from "./api.js";
import { $, html, on, range, swatch } from "./dom.js";
import { backToMcc, setProblem } from "./edits.js";
import { bindText, wholeNumber } from "./fields.js";
import { wedgesOf } from "./intent.js";
import { classColour, className, readShapes } from "./shapes.js";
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

function showProblem(labelling, shapes, classes, wedges) {
  document.body.classList.toggle("shapes", Boolean(shapes));
  $("classes").disabled = Boolean(shapes);
  $("r").disabled = Boolean(labelling || shapes);
  $("own-problem").hidden = !labelling && !shapes;
  $("problem-name").textContent = (shapes ? readShapes(shapes) : labelling)?.name || "Your own problem";
  $("wedge-count").textContent = shapes ? "" : `${wedges} wedges`;
  const named = range(shapes ? classes : 0).map((k) =>
    html("span", {}, swatch(classColour(shapes, k + 1)), className(shapes, k + 1)),
  );
  $("class-names").replaceChildren(...named);
}

export function bindProblem() {
  bindSize("classes", parseClasses, (now) => now.classes);
  bindSize("r", wholeNumber("r", 2, limits.r), (now) => (now.problem || now.shapes ? null : now.r));
  on("to-mcc", "click", () => edit(backToMcc));
  watch(showProblem, () => [intent.problem, intent.shapes, intent.classes, wedgesOf(intent)]);
}
