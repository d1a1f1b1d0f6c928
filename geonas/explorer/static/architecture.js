// The controls for the problem's size, the counts, the placement and the presets.

import { colours, limits, presets } from "./api.js";
import { $, html, offer, on, range, same, swatch, write } from "./dom.js";
import { bindText, fault, wholeNumber } from "./fields.js";
import { readArchitecture } from "./files.js";
import {
  KINDS, cellsOf, editing, fromState, reshaping, setArchitecture, setCount, stateOf, wedgesOf,
} from "./intent.js";
import { scene } from "./replies.js";
import { change, intent, loads, watch } from "./store.js";

function bindSizes() {
  const classes = (text) => {
    const value = wholeNumber("M", 2, limits.classes)(text);
    const painted = intent.problem ? Math.max(...intent.problem.triangles, ...intent.problem.segments) : 0;
    if (value < painted) throw new Error(`Some faces have class ${painted}. Paint over them before you lower M.`);
    return value;
  };
  const sizes = {
    classes: { parse: classes, get: (now) => now.classes },
    r: { parse: wholeNumber("r", 2, limits.r), get: (now) => (now.problem ? null : now.r) },
  };
  for (const [name, rules] of Object.entries(sizes)) {
    $(name).max = limits[name];
    bindText($(name), $("size-fault"), { ...rules, edit: (value) => reshaping(() => ({ [name]: value })) });
  }
  on("to-mcc", "click", () => change(reshaping(() => ({ problem: null })), {}));
  watch((problem, n) => {
    $("r").disabled = Boolean(problem);
    $("own-problem").hidden = !problem;
    $("problem-name").textContent = problem?.name || "Your own problem";
    $("wedge-count").textContent = `${n} wedges`;
  }, () => [intent.problem, wedgesOf(intent)]);
}

// A row of three counts, for one cell or (with no index) for all at once.
function countRow(heading, index) {
  const place = html("td", { colspan: 5, class: "fault", id: `fault-${index ?? "all"}`, "aria-live": "polite" });
  const inputs = KINDS.map((kind, k) => {
    const name = `${kind} blocks in ${index === undefined ? "every cell" : `cell ${index + 1}`}`;
    const input = html("input", { type: "number", min: 0, max: limits.count, "aria-label": name });
    const count = wholeNumber(name, 0, limits.count);
    const common = (now) => {
      const counts = new Set(cellsOf(now).map((cell) => cell[k]));
      return counts.size === 1 ? [...counts][0] : null;
    };
    bindText(input, place, index === undefined
      ? { get: common, parse: (text) => (text ? count(text) : null), edit: (value) => (value === null ? {} : setCount(k, value)) }
      : { get: (now) => cellsOf(now)[index]?.[k], parse: count, edit: (value) => setCount(k, value, index) });
    return html("td", {}, input);
  });
  const row = html("tr", {}, html("th", { scope: "row" }, ...heading), ...inputs, html("td", { class: "measured" }));
  return html("tbody", {}, row, html("tr", {}, place));
}

function bindCounts() {
  const every = countRow(["All"]);
  const rows = range(limits.classes - 1).map((k) => countRow([swatch(colours[k]), k + 1], k));
  every.className = "every";
  $("cells").append(every, ...rows);
  watch((classes, reply) => {
    const known = reply?.classes === classes ? reply : null;
    rows.forEach((row, k) => {
      row.toggleAttribute("hidden", k >= classes - 1);
      write(row.rows[0].lastChild, known?.terms?.[k]?.join(", ") ?? "");
    });
    $("terms").textContent = reply && !reply.terms ? "" : "I, J";
    const lemma = known?.terms ? ` I, J and ε\u00a0=\u00a0${known.epsilon} are the terms of Lemma 3.2.` : "";
    $("last-class").replaceChildren(swatch(colours[classes - 1]), `Class ${classes} wins where no cell fires.${lemma}`);
  }, () => [intent.classes, scene.reply]);
}

function bindPasting() {
  const [field, place] = [$("architecture"), $("architecture-fault")];
  let taken = "";
  const take = () => {
    if (field.value === taken) return;
    taken = field.value;
    fault(field, place, null);
    if (!taken.trim()) return show(stateOf(intent).architecture);
    change(readArchitecture(taken).then(setArchitecture), {}, (message) => fault(field, place, message));
  };
  const show = (text) => {
    field.value = taken = text;
    fault(field, place, null);
  };
  field.addEventListener("blur", take);
  field.addEventListener("input", (event) => event.inputType === "insertFromPaste" && take());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    taken = null;
    take();
  });
  watch((text) => field.value === taken && show(text), () => [stateOf(intent).architecture, loads]);
}

function bindChoices() {
  on("placement", "change", () => {
    const placement = $("placement").value;
    change(editing(() => ({ placement, angles: null })), {});
  });
  watch((placement) => ($("placement").value = placement), () => [intent.placement]);

  const names = Object.keys(presets);
  const states = names.map((name) => stateOf(fromState(presets[name])));
  on("preset", "change", () => {
    const preset = presets[$("preset").value];
    change(editing(() => ({ ...fromState(preset), wedge: 0, load: true })), {});
  });
  watch((name) => {
    offer($("preset"), [["", "Your own network"], ...names.map((text) => [text, text])], name ?? "");
    $("preset").options[0].disabled = true;
  }, () => {
    const state = stateOf(intent);
    return [names.find((_, k) => same(states[k], state))];
  });
}

export function bindArchitecture() {
  bindSizes();
  bindCounts();
  bindPasting();
  bindChoices();
}
