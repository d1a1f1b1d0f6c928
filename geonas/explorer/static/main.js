// The page's state, its address, and what each control does.

import { coalesced, newestOnly, post } from "./api.js";
import { $, drawCells, drawCurve, drawDisk, drawPoint, drawScores, html, lightUp, showError } from "./draw.js";

const FRAME_MS = 350;
const IN_ADDRESS = ["outer", "inner", "seed", "layer"];
const [askView, askPoint, askSearch] = ["view", "point", "search"].map(newestOnly);
const { limits, presets } = await (await fetch("api/setup")).json();

let scene = null; // the server's latest reply
let run = null; // the search being shown: { frames, shown }
let playing = null; // a token for the loop that may go on playing
let dragged = null;

const guarded = (work) => async (...args) => {
  try {
    return await work(...args);
  } catch (error) {
    $("busy").textContent = "";
    pause();
    showError(error);
  }
};
const on = (id, event, work) => $(id).addEventListener(event, guarded(work));

async function show(state, move = null) {
  $("busy").textContent = state.placement === "trained" && !state.angles ? "Training the angles…" : "";
  const reply = await askView({ state, move });
  if (!reply) return false;
  scene = reply;
  $("busy").textContent = "";
  $("classes").value = scene.colours.length;
  $("r").value = scene.state.r;
  $("placement").value = scene.state.placement;
  showError(null);
  drawCells(scene, limits.count);
  drawDisk(scene);
  drawScores(scene);
  writeAddress();
  probe();
  return true;
}

function edit(state, move) {
  forgetSearch();
  $("preset").value = "";
  return show(state, move);
}

// The address

function writeAddress() {
  const { r, placement, angles } = scene.state;
  const fields = new URLSearchParams({ r, architecture: scene.counts.join(";"), placement });
  if (placement === "custom") fields.set("angles", angles.join(","));
  for (const id of IN_ADDRESS) fields.set(id, $(id).value);
  fields.set("snap", $("snap").checked);
  if (run) fields.set("step", run.shown);
  history.replaceState(null, "", `#${fields}`.replaceAll("%2C", ",").replaceAll("%3B", ";"));
}

async function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const example = Object.values(presets)[0];
  for (const id of IN_ADDRESS) {
    const before = $(id).value;
    $(id).value = fields.get(id);
    $(id).value ||= before; // missing, or no value that the control takes
  }
  $("snap").checked = fields.get("snap") !== "false";
  if (!fields.has("architecture")) return edit(example);
  try {
    await edit({
      r: fields.get("r"),
      architecture: fields.get("architecture"),
      placement: fields.get("placement") ?? "paper",
      angles: fields.get("angles") ? fields.get("angles").split(",") : null,
    });
  } catch (error) {
    await show(example);
    throw new Error(`The link cannot be opened: ${error.message}`);
  }
  if (fields.has("step")) await goToFrame(Math.trunc(Number(fields.get("step"))) || 0);
}

// The architecture

function applyControls() {
  const [classes, r] = [$("classes"), $("r")].map((field) => field.valueAsNumber);
  if (!$("classes").checkValidity() || !classes) throw new Error(`M must be a whole number from 2 to ${limits.classes}.`);
  const rows = $("cells").tBodies[0].rows;
  const cells = Array.from({ length: classes - 1 }, (_, index) =>
    rows[index] ? [...rows[index].querySelectorAll("input")].map((field) => field.value) : [1, 1, 1]);
  const placement = $("placement").value === "custom" ? "paper" : $("placement").value;
  return edit({ r, architecture: cells.map((cell) => `(${cell})`).join(","), placement });
}

for (const id of ["classes", "r", "placement", "cells"]) on(id, "change", applyControls);
for (const id of ["layer", "handles", "snap"]) on(id, "change", () => (drawDisk(scene), writeAddress()));
on("preset", "change", () => {
  forgetSearch();
  return $("preset").value && show(presets[$("preset").value]);
});

// Points and blocks

const probe = coalesced(guarded(async () => {
  const [x, y] = [$("x").valueAsNumber, $("y").valueAsNumber];
  if (!scene || Number.isNaN(x + y)) return;
  const point = await askPoint({ state: scene.state, x, y });
  if (point) drawPoint(point);
}));
const moveBlock = (move) => edit(scene.state, { ...move, snap: $("snap").checked });
const dragBlock = coalesced(moveBlock);
const blockAt = (event) => event.target.closest(".block")?.dataset.block;

function placeOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform($("plane").getScreenCTM().inverse());
  return { x, y: -y };
}

on("disk", "pointerdown", (event) => {
  dragged = blockAt(event) ?? null;
  if (dragged !== null) $("disk").setPointerCapture(event.pointerId);
});
on("disk", "lostpointercapture", () => (dragged = null));
on("disk", "pointermove", (event) => {
  const { x, y } = placeOf(event);
  if (dragged !== null) return dragBlock({ block: dragged, x, y });
  lightUp(scene?.blocks[blockAt(event)]);
  if (blockAt(event) !== undefined) return;
  [$("x").value, $("y").value] = [x.toFixed(4), y.toFixed(4)];
  return probe();
});
on("disk", "pointerleave", () => lightUp(null));
$("disk").parentNode.addEventListener("focusin", (event) => lightUp(scene?.blocks[blockAt(event)]));

let turning = Promise.resolve(); // each key press starts from where the last one ended
$("disk").parentNode.addEventListener("keydown", (event) => {
  const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
  const block = blockAt(event);
  if (!steps || block === undefined) return;
  event.preventDefault();
  turning = turning.then(guarded(() => moveBlock({ block, steps })));
});
for (const id of ["x", "y"]) on(id, "input", probe);

// The search

function pause() {
  playing = null;
  $("play").textContent = "Play";
}

function forgetSearch() {
  pause();
  askSearch.cancel();
  run = null;
  drawCurve(null);
}

// Shows one improvement of the run, and says whether there are more.
async function goToFrame(index) {
  const { r } = scene.state;
  if (!run) {
    $("busy").textContent = "Searching…";
    const [outer, inner, seed] = ["outer", "inner", "seed"].map((id) => $(id).value);
    run = await askSearch({ classes: scene.colours.length, r, outer, inner, seed });
    if (!run) return false;
  }
  const { frames } = run;
  const shown = (run.shown = Math.max(0, Math.min(index, frames.length - 1)));
  $("preset").value = "";
  if (!(await show({ r, architecture: frames[shown].architecture }))) return false;
  drawCurve(run?.frames, shown);
  return shown < frames.length - 1;
}

const nextFrame = () => (run ? run.shown + 1 : 0);
on("step", "click", () => (pause(), goToFrame(nextFrame())));
on("restart", "click", () => (pause(), goToFrame(0)));
on("play", "click", async () => {
  if (playing) return pause();
  const token = (playing = {});
  $("play").textContent = "Pause";
  let index = run ? nextFrame() % run.frames.length : 0;
  while (playing === token && (await goToFrame(index++))) {
    await new Promise((wake) => setTimeout(wake, FRAME_MS));
  }
  if (playing === token) pause();
});
for (const id of ["outer", "inner", "seed"]) on(id, "change", () => (forgetSearch(), writeAddress()));

// Sharing

async function download(route, name) {
  const href = URL.createObjectURL(await (await post(route, scene.state)).blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
on("save-svg", "click", () => download("svg", "regions.svg"));
on("save-network", "click", () => download("network", "network.json"));
on("share", "click", async () => {
  const copied = await navigator.clipboard.writeText(location.href).then(() => true, () => false);
  $("busy").textContent = copied ? "Link copied." : "Copy the link from the address bar.";
});

$("classes").max = limits.classes;
$("r").max = limits.r;
$("preset").append(...Object.keys(presets).map((name) => html("option", {}, name)));
window.addEventListener("hashchange", guarded(readAddress));
await guarded(readAddress)();
