// Opening and pasting, downloading and sharing.

import { Refusal, SILENT, ask, askOnce, limits } from "./api.js";
import { $, grouped, html, on } from "./dom.js";
import { fieldsAreSound } from "./fields.js";
import { editing, fromState, plainCells, reshaping, setArchitecture, stateOf } from "./intent.js";
import { change, hand, hold, say, settled, warn } from "./store.js";

const READ_MS = 15_000; // later edits wait for a file, so it cannot take for ever

const explained = (error) => (error instanceof Refusal ? error : new Error(`${SILENT} Start it, and try again.`));

async function read(blob, name = "") {
  if (blob.size > limits.file) {
    throw new Error(`${name || "That"} has ${grouped(blob.size)} bytes, and the explorer reads up to ${grouped(limits.file)}.`);
  }
  const data = btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  const { notes, ...found } = await askOnce("open", { name, data }, AbortSignal.timeout(READ_MS)).catch((error) => {
    throw explained(error);
  });
  if (notes.length) settled().then(() => warn(`Note: ${notes.join(". ")}.`));
  return found;
}

export async function readArchitecture(text) {
  const cells = plainCells(text) ?? plainCells((await read(new Blob([text]))).architecture ?? "");
  if (!cells) throw new Error("That is a problem, and not an architecture. Save it as a file, and open that.");
  return cells;
}

async function opening(file) {
  const { kind, ...found } = await read(file, file.name);
  const edit = {
    architecture: () => setArchitecture(plainCells(found.architecture)),
    problem: () => reshaping((now) => ({ ...found, r: found.r ?? now.r })),
    network: () => editing(() => fromState(found)),
  }[kind]();
  return (now) => ({ ...edit(now), load: true });
}

function open(file) {
  if (file) change(opening(file), {});
}

async function download(route, name) {
  if (!fieldsAreSound()) return;
  const now = await settled();
  hold({ errands: hand.errands + 1, notice: null });
  try {
    const query = route === "svg" ? `?rim=${now.rim}` : "";
    const stop = new AbortController();
    const options = { read: "blob", signal: stop.signal, onReach: (reached) => reached || stop.abort() };
    const href = URL.createObjectURL(await ask(route + query, stateOf(now), options));
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  } catch (error) {
    warn(`Nothing was downloaded. ${explained(error).message}`);
  }
  hold({ errands: hand.errands - 1 });
}

export function bindFiles(addressOf) {
  on("open", "click", () => $("file").click());
  on("file", "change", () => {
    open($("file").files[0]);
    $("file").value = ""; // so that the same file can be opened again
  });
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") open(event.dataTransfer.files[0]);
    });
  }
  on("save-svg", "click", () => download("svg", "regions.svg"));
  on("save-network", "click", () => download("network", "network.json"));
  on("save-problem", "click", () => download("problem", "problem.json"));
  on("share", "click", async () => {
    if (!fieldsAreSound()) return;
    const link = new URL(addressOf(await settled()), location).href;
    const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    say(copied ? "Link copied." : "Copy the link from the address bar.");
  });
}
