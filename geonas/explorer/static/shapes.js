// Reading a problem of shapes, which the intent holds as the server's GeoJSON.

import { background, colours } from "./api.js";

let latest = { text: null };

// A problem's `name`, its `classes`, their `classNames`, and the `rings` of each class but the last.
export function readShapes(text) {
  if (text === latest.text) return latest;
  const { name, classes, class_names: classNames, features } = JSON.parse(text);
  const rings = features.slice(0, classes - 1).map(({ geometry }) => geometry.coordinates.flat());
  latest = { text, name: name ?? "", classes, classNames: classNames ?? [], rings };
  return latest;
}

// In the rest, `shapes` is null for any other kind of problem.

const isBackground = (shapes, label) => Boolean(shapes) && label === readShapes(shapes).classes;

// The background has a colour of its own, since its number changes with every new class.
export const classColour = (shapes, label) => (isBackground(shapes, label) ? background : colours[label - 1]);

// "class 2", or "class 2, roof" if it has a name.
export function className(shapes, label) {
  const name = shapes && readShapes(shapes).classNames[label - 1];
  if (name) return `class ${label}, ${name}`;
  return isBackground(shapes, label) ? `class ${label}, background` : `class ${label}`;
}
