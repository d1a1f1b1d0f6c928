// The controls for the counts and the placement.

import { colours, limits, placements } from "./api.js";
import { $, html, on, range, swatch, write } from "./dom.js";
import { setArchitecture, setCount, setPlacement } from "./edits.js";
import { bindText, groundsOfFaults, setFault, wholeNumber } from "./fields.js";
import { readArchitecture } from "./files.js";
import { BY_HAND, KINDS, cellsOf, hasWedges, placementOf, stateOf } from "./intent.js";
import { scene } from "./replies.js";
import { classColour } from "./classes.js";
import { edit, intent, watch } from "./store.js";

// The rules of a field for one kind of block in one cell.
const ownCount = (kind, index, parse) => ({
  get: (now) => cellsOf(now)[index]?.[kind],
  parse,
  set: (now, count) => setCount(now, kind, count, index),
});

// The rules of a field for one kind of block in every cell. It is empty where the cells differ.
const commonCount = (kind, parse) => ({
  get(now) {
    const counts = new Set(cellsOf(now).map((cell) => cell[kind]));
    return counts.size === 1 ? [...counts][0] : null;
  },
  parse: (text) => (text ? parse(text) : null),
  set: (now, count) => (count === null ? {} : setCount(now, kind, count)),
});

// A row of three counts, for one cell or (with no index) for all at once.
function countRow(heading, index) {
  const place = html("td", {
    colspan: 5,
    class: "fault",
    id: `fault-${index ?? "all"}`,
    "aria-live": "polite",
  });
  const fields = KINDS.map((letter, kind) => {
    const name = `${letter} blocks in ${index === undefined ? "every cell" : `cell ${index + 1}`}`;
    const input = html("input", { type: "number", min: 0, max: limits.count, "aria-label": name });
    const parse = wholeNumber(name, 0, limits.count);
    bindText(input, place, index === undefined ? commonCount(kind, parse) : ownCount(kind, index, parse));
    return html("td", {}, input);
  });
  const row = html(
    "tr",
    {},
    html("th", { scope: "row" }, ...heading),
    ...fields,
    html("td", { class: "measured" }),
  );
  return html("tbody", {}, row, html("tr", {}, place));
}

function bindCounts() {
  const every = countRow(["All"]);
  const rows = range(limits.classes - 1).map((k) => countRow([swatch(colours[k]), k + 1], k));
  every.className = "every";
  $("cells").append(every, ...rows);
  watch(
    (classes, reply) => {
      const known = reply?.classes === classes ? reply : null;
      rows.forEach((row, k) => {
        row.toggleAttribute("hidden", k >= classes - 1);
        write(row.rows[0].lastChild, known?.terms?.[k]?.join(", ") ?? "");
      });
      $("terms").textContent = reply && !reply.terms ? "" : "I, J";
      const lemma = known?.terms
        ? ` I, J and ε\u00a0=\u00a0${known.epsilon} are the terms of Lemma 3.2.`
        : "";
      $("last-class").replaceChildren(
        swatch(classColour(intent, classes)),
        `Class ${classes} wins where no cell fires.${lemma}`,
      );
    },
    () => [intent.classes, scene.reply, intent.shapes],
  );

  watch(
    (digits) => $("cells").style.setProperty("--digits", digits),
    () => [String(Math.max(limits.count, ...cellsOf(intent).flat())).length],
  );

  // A free block is nothing without its weights, so it cannot be added by a count.
  watch(
    (isFree, onWedges) => {
      document.body.classList.toggle("free", isFree);
      for (const input of $("cells").querySelectorAll("input")) input.disabled = isFree;
      $("architecture").disabled = !onWedges;
    },
    () => [Boolean(intent.weights), hasWedges(intent)],
  );
}

function bindPasting() {
  const field = $("architecture");
  const place = $("architecture-fault");
  let taken = ""; // the latest text that was shown or sent to be read

  function show(text) {
    field.value = text;
    taken = text;
    setFault(field, place, null);
  }
  function take() {
    const text = field.value;
    if (!text.trim()) return show(stateOf(intent).architecture);
    taken = text;
    setFault(field, place, null);
    const failed = ({ message }) => setFault(field, place, message);
    edit(async (now) => setArchitecture(now, await readArchitecture(text)), { failed });
  }

  field.addEventListener("blur", () => field.value !== taken && take());
  field.addEventListener("input", (event) => event.inputType === "insertFromPaste" && take());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    take();
  });
  watch(
    (text) => field.value === taken && show(text),
    () => [stateOf(intent).architecture, ...groundsOfFaults()],
  );
}

function bindPlacement() {
  const options = placements.map(({ name, text }) => html("option", { title: text }, name));
  $("placement").append(...options, html("option", { value: BY_HAND, disabled: "" }, "by hand"));
  on("placement", "change", () => {
    const name = $("placement").value;
    edit((now) => setPlacement(now, name));
  });
  watch(
    (name, onWedges) => {
      options.forEach((option, k) => (option.disabled = !onWedges && !placements[k].takesShapes));
      $("placement").value = name;
      $("inheritance").hidden = !placementOf(intent)?.inherits;
    },
    () => [intent.placement, hasWedges(intent)],
  );
}

export function bindArchitecture() {
  bindCounts();
  bindPasting();
  bindPlacement();
}
