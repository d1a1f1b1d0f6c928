// What the page calls a problem's classes, and their colours. A `problem` is an intent or a request.

import { background, colours } from "./api.js";
import { readPoints } from "./points.js";
import { readShapes } from "./shapes.js";

// What the text of a problem without wedges holds, and else null.
export function contentOf({ shapes, points }) {
  if (shapes) return readShapes(shapes);
  return points ? readPoints(points) : null;
}

const isBackground = ({ shapes }, label) => Boolean(shapes) && label === readShapes(shapes).classes;

// The background of shapes has a colour of its own, since its number changes with every new class.
export const classColour = (problem, label) =>
  isBackground(problem, label) ? background : colours[label - 1];

// "class 2", or "class 2, roof" if it has a name. A name that is a number stands in quotes.
export function className(problem, label) {
  const name = contentOf(problem)?.classNames[label - 1];
  if (name && name !== String(label))
    return `class ${label}, ${Number.isNaN(Number(name)) ? name : `“${name}”`}`;
  return isBackground(problem, label) ? `class ${label}, background` : `class ${label}`;
}
