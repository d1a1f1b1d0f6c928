// Opening and pasting, downloading and sharing.

import { ask, limits } from "./api.js";
import { askForColumns } from "./columns.js";
import { $, grouped, html, listed, on, same } from "./dom.js";
import { whenClosed } from "./drawing.js";
import { NO_TOOL, setArchitecture, setNetwork, setProblem } from "./edits.js";
import { fieldsAreSound } from "./fields.js";
import { cellsOf, plainCells, problemFields, stateOf } from "./intent.js";
import { scene } from "./replies.js";
import { pictureOfDisk } from "./snapshot.js";
import { edit, hand, hold, mention, say, settled, warn } from "./store.js";

const KEEP_DOWNLOAD_MS = 10_000;

function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${blob.name} cannot be read. Is it a folder?`));
    reader.readAsDataURL(blob);
  });
}

// What a file or a text holds: its `kind`, the parts of a state that it gives, and the reader's `notes`.
// `options` are those of an upload: `columns` and `mend`.
async function read(blob, options = {}) {
  const name = blob.name ?? "";
  if (blob.size > limits.file) {
    throw new Error(
      `${name || "That"} has ${grouped(blob.size)} bytes, and the explorer reads up to ${grouped(limits.file)}.`,
    );
  }
  return { name, ...(await ask("open", { name, data: await base64Of(blob), ...options })) };
}

export const readText = (text) => read(new Blob([text]));

export async function readArchitecture(text) {
  const cells = plainCells(text);
  if (cells && Math.max(...cells.flat()) <= limits.count) return cells;
  const { kind, architecture, notes } = await readText(text);
  if (kind !== "architecture")
    throw new Error(`That is a ${kind}, and not an architecture. Save it as a file, and open that.`);
  if (notes.length) mention(notes.join(". "));
  return plainCells(architecture);
}

// The intent with a problem file's problem.
function withProblem(now, file) {
  const fields = { classes: file.classes, r: file.r ?? now.r, ...problemFields(file) };
  return { ...now, ...setProblem(now, fields) };
}

// The intent with a network file's blocks, on the problem of another file if there is one.
function withNetwork(now, network, problem) {
  const alone = { ...now, ...setNetwork(network) };
  if (!problem) return alone;
  const together = withProblem(alone, problem);
  const blocksOf = (intent) => [cellsOf(intent), intent.angles, intent.weights];
  if (!same(blocksOf(together), blocksOf(alone))) {
    throw new Error(
      `${network.name} was made for other classes or wedges than ${problem.name} has. Open one at a time.`,
    );
  }
  if (network.digest !== problem.digest) {
    network.notes.push(
      `${network.name} is shown on ${problem.name}, and not on the problem that it holds itself`,
    );
  }
  return together;
}

// The intent after opening some files together: at most one problem, and one network or architecture.
function withFiles(now, found) {
  const problems = found.filter(({ kind }) => kind === "problem");
  const others = found.filter(({ kind }) => kind !== "problem");
  const rivals = [problems, others].find((files) => files.length > 1);
  if (rivals)
    throw new Error(`${listed(rivals.map(({ name }) => name))} would replace each other. Open one of them.`);
  const [problem] = problems;
  const [blocks] = others;
  if (blocks?.kind === "network") return withNetwork(now, blocks, problem);
  const next = problem ? withProblem(now, problem) : now;
  if (!blocks) return next;
  const cells = plainCells(blocks.architecture);
  if (problem && cells.length !== problem.classes - 1) {
    throw new Error(
      `${problem.name} takes ${problem.classes - 1} cells, but ${blocks.name} has ${cells.length}.`,
    );
  }
  return { ...next, ...setArchitecture(next, cells) };
}

// As `read`, but a table with more than three columns is read again by those that the user chooses.
async function readFile(file, mend) {
  const found = await read(file, { mend });
  if (found.kind !== "table") return found;
  const columns = await askForColumns(found);
  return columns && read(file, { columns });
}

// Opens files as one edit. With `fit`, shapes that lie outside the disk are moved and scaled into it.
// With `mend`, shapes are mended however much that changes them.
function open(files, { fit = false, mend = false } = {}) {
  if (!files.length) return;
  function failed({ message }) {
    const remedy = { label: "Mend", run: () => open(files, { fit, mend: true }) };
    warn(message, !mend && message.includes("--mend") ? remedy : null);
  }
  async function fieldsFor(now) {
    const found = [];
    for (const file of files) found.push(await readFile(file, mend));
    if (found.includes(null)) return {};
    const misfit = found.find(({ fitted }) => fitted);
    if (misfit && !fit) {
      const remedy = { label: "Fit into the disk", run: () => open(files, { fit: true, mend }) };
      warn(`The shapes in ${misfit.name} are not to the scale of the unit disk.`, remedy);
      return {};
    }
    const next = withFiles(now, found);
    const notes = found.flatMap((file) => file.notes);
    if (notes.length) mention(notes.join(". "));
    return { ...next, ...NO_TOOL };
  }
  edit(fieldsFor, { replaces: true, failed });
}

// `contentOf(intent)` is a promise of the file's content.
async function download(name, contentOf) {
  const now = await settled();
  if (!fieldsAreSound(".of-network")) return;
  hold({ downloads: hand.downloads + 1, notice: null });
  try {
    const href = URL.createObjectURL(await contentOf(now));
    html("a", { href, download: name(now) }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  } catch (error) {
    warn(`Nothing was downloaded. ${error.message}`);
  }
  hold({ downloads: hand.downloads - 1 });
}

async function networkFile(now) {
  const file = await ask("network", stateOf(now), { read: "blob" });
  if (scene.answers(stateOf(now)) && scene.reply.notes.length) mention(scene.reply.notes.join(". "));
  return file;
}

const problemFileName = ({ shapes }) => (shapes ? "problem.geojson" : "problem.json");
const problemFile = (now) => ask("problem", stateOf(now), { read: "blob" });

async function share(addressOf) {
  const address = addressOf(await settled());
  if (!fieldsAreSound("#controls")) return;
  if (!address) return warn("This is too large for a link. Download the network file instead.");
  const copied = await navigator.clipboard?.writeText(new URL(address, location).href).then(
    () => true,
    () => false,
  );
  say(copied ? "Link copied." : "Copy the link from the address bar.");
}

export function bindFiles(addressOf) {
  on("open", "click", () => $("file").click());
  on("file", "change", () => {
    open([...$("file").files]);
    $("file").value = ""; // so that the same file can be opened again
  });
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") open([...event.dataTransfer.files]);
    });
  }
  on("save-svg", "click", () => download(() => "regions.svg", pictureOfDisk));
  on("save-network", "click", () => download(() => "network.json", networkFile));
  on("save-problem", "click", () => whenClosed(() => download(problemFileName, problemFile)));
  on("share", "click", () => share(addressOf));
}
