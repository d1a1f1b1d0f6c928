// The menu of examples, and the sentence on what to look at in each.

import { presets, problemExamples, sentences } from "./api.js";
import { $, html, on, same, write } from "./dom.js";
import { NO_TOOL, setNetwork, startProblem } from "./edits.js";
import { fromState, stateOf } from "./intent.js";
import { edit, intent, replacements, watch } from "./store.js";

const ON_OWN_SHAPES = "Press Play to evolve a network for these shapes, or draw more of them.";
const ON_OWN_POINTS = "Press Play to learn these points, or add more of them.";

const networks = Object.entries(presets).map(([name, preset]) => ({
  name,
  fieldsFor: () => setNetwork(preset),
  isShown: (state) => same(state, stateOf(fromState(preset))),
}));

const problemsOf = (kind) =>
  problemExamples
    .filter((example) => example[kind])
    .map((example) => ({
      name: example.name,
      fieldsFor: () => startProblem(example),
      isShown: (state) => state[kind] === example[kind],
    }));

const shapes = problemsOf("shapes");
const points = problemsOf("points");
const examples = [...networks, ...shapes, ...points];

function shownExample() {
  const state = stateOf(intent);
  return examples.find(({ isShown }) => isShown(state))?.name ?? "";
}

function sentenceNow() {
  if (shownExample()) return sentences[shownExample()];
  if (intent.points) return ON_OWN_POINTS;
  return intent.shapes ? ON_OWN_SHAPES : "";
}

let sizedAt = null; // the count of replacements at which the sentence last took its own height

// An edit leaves the sentence's room in place, since the disk must not shift under a drag.
function showSentence(text, replaced) {
  const { height } = $("sentence").getBoundingClientRect();
  $("sentence").style.minHeight = replaced === sizedAt ? `${height}px` : "";
  sizedAt = replaced;
  write($("sentence"), text);
}

const optionsFor = (label, some) =>
  html("optgroup", { label }, ...some.map(({ name }) => html("option", { value: name }, name)));

export function bindExamples() {
  $("preset").append(
    html("option", { value: "", disabled: "" }, "Your own network"),
    optionsFor("Networks on Mcc", networks),
    optionsFor("Shapes to learn", shapes),
    optionsFor("Points to learn", points),
  );
  on("preset", "change", () => {
    const { fieldsFor } = examples.find(({ name }) => name === $("preset").value);
    edit(() => ({ ...fieldsFor(), ...NO_TOOL, wedge: 0 }), { replaces: true });
  });
  watch(
    (name) => ($("preset").value = name),
    () => [shownExample()],
  );
  watch(showSentence, () => [sentenceNow(), replacements]);
}
