// Reading a problem of shapes, which the intent holds as the server's GeoJSON.

let latest = { text: null };

// A problem's `name`, its `classNames`, and the `rings` of each class but the last.
export function readShapes(text) {
  if (text === latest.text) return latest;
  const { name, classes, class_names: classNames, features } = JSON.parse(text);
  const rings = features.slice(0, classes - 1).map(({ geometry }) => geometry.coordinates.flat());
  latest = { text, name: name ?? "", classNames: classNames ?? [], rings };
  return latest;
}

// "class 2", or "class 2, roof" if the shapes name it. `shapes` may be null.
export function className(shapes, label) {
  const name = shapes && readShapes(shapes).classNames[label - 1];
  return name ? `class ${label}, ${name}` : `class ${label}`;
}
