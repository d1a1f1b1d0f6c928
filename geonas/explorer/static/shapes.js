// Reading a problem of shapes, which the intent holds as the server's GeoJSON.

let latest = { text: null };

// A problem's `name`, its `classes`, their `classNames`, the `rings` of each class but the last,
// and whether it is a map that `isProjected`.
export function readShapes(text) {
  if (text === latest.text) return latest;
  const { name, classes, class_names: classNames, features, transform } = JSON.parse(text);
  const rings = features.slice(0, classes - 1).map(({ geometry }) => geometry.coordinates.flat());
  const isProjected = transform?.meridian !== undefined;
  latest = { text, name: name ?? "", classes, classNames: classNames ?? [], rings, isProjected };
  return latest;
}
