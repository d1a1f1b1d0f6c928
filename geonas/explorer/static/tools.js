// Choosing a tool that makes a problem, and the class that it gives.

import { background, colours } from "./api.js";
import { $, html, on, set, swatch } from "./dom.js";
import { drawing, whenClosed } from "./drawing.js";
import { BACKGROUND, brushOf, classesFor, hasWedges, mayAddClass } from "./intent.js";
import { painting } from "./painting.js";
import { spraying } from "./spraying.js";
import { adjust, hold, inTurn, intent, watch } from "./store.js";

// The tools, each under the id of its button. A tool may have `down`, `move` and `up`, which are given
// the press of pointer.js. `holdsFingerAt(place)` says where a finger uses it, and does not scroll.
export const TOOLS = { paint: painting, draw: drawing, spray: spraying };

function toggle(tool) {
  function change() {
    adjust({ tool: intent.tool === tool ? null : tool, playing: false });
    if (!intent.corners.length) adjust({ brush: 1 });
    if (intent.tool && intent.tool !== "paint") adjust({ wedge: 0 });
    hold({ point: null });
  }
  if (intent.tool === "draw") whenClosed(change);
  else inTurn(change);
}

function bindBrushes() {
  const numbered = colours.map((colour, k) =>
    html("button", { "aria-label": `Paint class ${k + 1}` }, swatch(colour), k + 1),
  );
  $("brushes").append(...numbered);
  $("background").prepend(swatch(background));

  function chooseBy(button, brushFor) {
    // In turn, since a polygon that is still being closed may add a class.
    button.addEventListener("click", () => inTurn(() => adjust({ brush: brushFor(intent) })));
  }
  numbered.forEach((button, k) => chooseBy(button, () => k + 1));
  chooseBy($("new-class"), (now) => classesFor(now) + 1);
  chooseBy($("background"), () => BACKGROUND);

  function offer(button, isOffered, isChosen) {
    button.hidden = !isOffered;
    set(button, { "aria-pressed": isChosen });
  }
  watch(
    (brush, classes, mayAdd, hasBackground) => {
      numbered.forEach((button, k) => offer(button, k < classes, brush === k + 1));
      offer($("new-class"), mayAdd, brush > classes);
      offer($("background"), hasBackground, brush === BACKGROUND);
    },
    () => [
      brushOf(intent),
      classesFor(intent),
      mayAddClass(intent),
      intent.tool === "draw" && !!intent.shapes,
    ],
  );
}

export function bindTools() {
  for (const name in TOOLS) on(name, "click", () => toggle(name));
  bindBrushes();
  watch(
    (tool, onWedges) => {
      if (tool === "paint" && !onWedges) return adjust({ tool: null });
      for (const name in TOOLS) {
        set($(name), { "aria-pressed": tool === name });
        document.body.classList.toggle(`${name}ing`, tool === name);
      }
    },
    () => [intent.tool, hasWedges(intent)],
  );
  // The first stroke on another kind of problem begins a new one, so the old is hidden behind an empty disk.
  watch(
    (isBlank) => document.body.classList.toggle("blank", isBlank),
    () => [(intent.tool === "draw" && !intent.shapes) || (intent.tool === "spray" && !intent.points)],
  );
}
