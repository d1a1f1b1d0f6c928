// Undo and Redo, by their buttons and their keys.

import { $, on } from "./dom.js";
import { hasFault } from "./fields.js";
import { edits, intent, travel, watch } from "./store.js";
import { stateOf } from "./intent.js";

// The browser's own undo would change whichever field was typed in last, wherever the focus is.
function onKey(event) {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
  const field = event.target;
  if (field === $("architecture") && field.value !== stateOf(intent).architecture) return; // that text is no edit yet
  event.preventDefault();
  if (key === "y" || event.shiftKey) travel(1);
  else if (hasFault(field)) travel(0);
  else travel(-1);
}

export function bindUndo() {
  on("undo", "click", () => travel(-1));
  on("redo", "click", () => travel(1));
  document.addEventListener("keydown", onKey);
  watch(
    (canUndo, canRedo) => {
      $("undo").disabled = !canUndo;
      $("redo").disabled = !canRedo;
    },
    () => [edits.canUndo, edits.canRedo],
  );
}
