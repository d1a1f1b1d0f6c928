// The menu of examples, and the sentence on what to look at in each.

import { presets, sentences, shapeExamples } from "./api.js";
import { $, html, on, same, write } from "./dom.js";
import { NO_TOOL, setNetwork, startProblem } from "./edits.js";
import { fromState, stateOf } from "./intent.js";
import { edit, intent, replacements, watch } from "./store.js";

const ON_OWN_SHAPES = "Press Play to evolve a network for these shapes, or draw more of them.";

const networks = Object.entries(presets).map(([name, preset]) => ({
  name,
  fieldsFor: () => setNetwork(preset),
  isShown: (state) => same(state, stateOf(fromState(preset))),
}));

const shapes = shapeExamples.map((example) => ({
  name: example.name,
  fieldsFor: () => startProblem(example),
  isShown: (state) => state.shapes === example.shapes,
}));

const examples = [...networks, ...shapes];

function shownExample() {
  const state = stateOf(intent);
  return examples.find(({ isShown }) => isShown(state))?.name ?? "";
}

const sentenceNow = () => sentences[shownExample()] ?? (intent.shapes ? ON_OWN_SHAPES : "");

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
