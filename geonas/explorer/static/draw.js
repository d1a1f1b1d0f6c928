// Putting the server's replies on the page. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS($("disk").namespaceURI, tag), attributes, children);

function swatch(colour) {
  const node = html("span", { class: "swatch" });
  node.style.background = colour;
  return node;
}

export function showError(error) {
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

// The rows are kept, and not rebuilt, so that the input being stepped keeps its focus.
export function drawCells(scene, most) {
  const body = $("cells").tBodies[0];
  while (body.rows.length > scene.counts.length) body.deleteRow(-1);
  scene.counts.forEach((counts, index) => {
    const number = index + 1;
    const input = (kind) =>
      html("input", { type: "number", min: 0, max: most, "aria-label": `${kind} blocks in cell ${number}` });
    const row = body.rows[index] ?? body.appendChild(
      html("tr", {},
        html("th", {}, swatch(scene.colours[index]), number),
        ...["A", "B", "C"].map((kind) => html("td", {}, input(kind))),
        html("td")),
    );
    row.querySelectorAll("input").forEach((field, k) => (field.value = counts[k]));
    row.lastChild.textContent = scene.terms[index].join(", ");
  });
  $("last-class").replaceChildren(
    swatch(scene.colours.at(-1)),
    `Class ${scene.colours.length} is where no cell fires. ε = ${scene.epsilon}`,
  );
  const handles = $("handles");
  if (handles.options.length !== scene.counts.length + 1) {
    handles.replaceChildren(
      html("option", { value: 0 }, "all cells"),
      ...scene.counts.map((_, index) => html("option", { value: index + 1 }, `cell ${index + 1}`)),
    );
    handles.value = scene.counts.length > 7 ? 1 : 0;
  }
}

export function drawDisk(scene) {
  const decisions = $("layer").value === "decisions";
  $("regions").replaceChildren(
    ...(decisions ? scene.regions : scene.labels).map((d, k) => svg("path", { d, fill: scene.colours[k] })),
  );
  $("grid").setAttribute("d", scene.grid);
  $("errors").setAttribute("d", decisions ? scene.errors : "");
  $("numbers").replaceChildren(
    ...scene.numbers.map(({ text, x, y }) => svg("text", { x: 106 * x, y: -106 * y }, text)),
  );

  const only = Number($("handles").value);
  const focused = document.activeElement?.dataset.block;
  const handle = (block, index) => {
    const reach = 117 + 9 * Math.min(3, only ? block.pileInCell : block.pile);
    const name = `${block.type} block of cell ${block.cell}`;
    return svg("g",
      {
        class: "block", "data-block": index, tabindex: 0, role: "slider", "aria-label": name,
        "aria-valuemin": 0, "aria-valuemax": 360, "aria-valuenow": block.degrees,
        "aria-valuetext": `${block.degrees}°, wedge ${block.wedge}`,
        transform: `translate(${reach * block.x} ${-reach * block.y})`,
      },
      svg("title", {}, `${name} at ${block.degrees}°, wedge ${block.wedge}`),
      svg("circle", { r: 4.4, fill: scene.colours[block.cell - 1] }),
      svg("text", {}, block.type));
  };
  $("blocks").replaceChildren(
    ...scene.blocks.flatMap((block, index) => (only && block.cell !== only ? [] : handle(block, index))),
  );
  lightUp(null);
  $("blocks").querySelector(`[data-block="${focused}"]`)?.focus({ preventScroll: true });
}

export const lightUp = (block) => $("lit").setAttribute("d", block?.path ?? "");

export function drawScores(scene) {
  $("scores").tBodies[0].replaceChildren(
    ...scene.scores.map(([name, ...values]) =>
      html("tr", {}, html("th", {}, name), ...values.map((value) => html("td", {}, value)))),
  );
  $("verdict").textContent = scene.verdict;
}

export function drawPoint(point) {
  const label = point.label === null ? "Outside the disk, so no label" : `Label ${point.label}`;
  $("point-summary").textContent = `${label}; predicted ${point.predicted}.`;
  const row = (name, values) =>
    html("tr", {}, html("th", {}, name),
      ...values.map((value, k) => html("td", k + 1 === point.predicted ? { class: "won" } : {}, value)));
  $("point").tBodies[0].replaceChildren(
    row("class", point.hidden.map((_, k) => k + 1)),
    row("cell", [...point.cells, ""]),
    row("h", point.hidden.map((value) => value.toFixed(1))),
    row("softmax", point.probabilities.map((value) => value.toFixed(2))),
  );
  fill($("marker"), { cx: point.x, cy: -point.y, visibility: "visible" }, []);
}

export function drawCurve(frames, shown) {
  if (!frames) {
    $("curve").replaceChildren();
    $("progress").textContent = "";
    return;
  }
  const [first, last, now] = [frames[0], frames.at(-1), frames[shown]];
  const x = (frame) => 40 + (290 * frame.generation) / (last.generation || 1);
  const y = (frame) => 10 + (90 * (last.accuracy - frame.accuracy)) / (last.accuracy - first.accuracy || 1);
  const stairs = (part) => `M${x(first)} ${y(first)}` + part.map((frame) => `H${x(frame)}V${y(frame)}`).join("");
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  $("curve").replaceChildren(
    svg("path", { d: stairs(frames) }),
    svg("path", { d: stairs(frames.slice(0, shown + 1)), class: "done" }),
    svg("circle", { cx: x(now), cy: y(now), r: 3.5 }),
    ...[first, last].map((frame) => text(33, y(frame) + 3, "end", frame.accuracy.toFixed(3))),
    text(40, 116, "start", "0"),
    text(334, 116, "end", `${last.generation} generations`),
  );
  $("progress").textContent = `Generation ${now.generation}${now === last ? ": done" : ""}`;
}
