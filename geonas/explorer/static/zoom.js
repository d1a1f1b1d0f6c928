// Zooming into a wedge and its two neighbours.

import { view } from "./disk.js";
import { $, on, placeIn } from "./dom.js";
import { wedgesOf, zoomOf } from "./intent.js";
import { modulo, wedgeAt } from "./projection.js";
import { scene } from "./replies.js";
import { adjust, intent, watch } from "./store.js";

// If an element stands for a wrong face, zooms to it and pins a wrong point there. Returns whether it does.
export function zoomToWrongFace(element) {
  const face = element?.closest("[data-face]")?.dataset.face;
  const wrong = scene.reply?.wrong.find((item) => String(item.face) === face);
  if (wrong) adjust({ wedge: (wrong.face % scene.reply.n) + 1, layer: "decisions", point: wrong.point });
  return Boolean(wrong);
}

function onDoubleClick(event) {
  if (intent.tool || !view.n) return;
  // The disk captures the pointer, so the event's target is never the marker.
  if (zoomToWrongFace(document.elementFromPoint(event.clientX, event.clientY))) return;
  const { angle, face } = view.fromScreen(placeIn("disk", event));
  if (face !== null) adjust({ wedge: view.zoom ? 0 : wedgeAt(angle, view.n) });
}

function toggleZoom() {
  const [x, y] = intent.point;
  adjust({ wedge: zoomOf(intent) ? 0 : wedgeAt(Math.atan2(y, x), wedgesOf(intent)) });
}

export function bindZoom() {
  const turnBy = (wedges) => () => adjust({ wedge: modulo(intent.wedge - 1 + wedges, wedgesOf(intent)) + 1 });
  on("zoom", "click", toggleZoom);
  on("wedge-left", "click", turnBy(1));
  on("wedge-right", "click", turnBy(-1));
  on("disk", "dblclick", onDoubleClick);
  document.addEventListener("keydown", (event) => event.key === "Escape" && adjust({ wedge: 0 }));
  watch(
    (zoom) => {
      $("zoom").textContent = zoom ? "Whole disk" : "Zoom in";
      $("wedge-left").hidden = !zoom;
      $("wedge-right").hidden = !zoom;
    },
    () => [zoomOf(intent)],
  );
}
