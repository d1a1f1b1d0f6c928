// Showing how the blocks of a search's frame differ from the last one's: they move, appear and vanish.

import { $ } from "./dom.js";

const TIMING = { duration: 280, easing: "ease-out" };
const MOST_CHANGES = 60; // more are a blur

const translated = ([x, y], scale) => `translate(${x}px, ${y}px) scale(${scale})`;

// The blocks of `these` that have no twin among `those`.
function withoutTwins(these, those) {
  const twins = new Map();
  for (const { identity } of those) twins.set(identity, (twins.get(identity) ?? 0) + 1);
  return these.filter(({ identity }) => {
    const left = twins.get(identity) ?? 0;
    twins.set(identity, left - 1);
    return left <= 0;
  });
}

// For each block that has come, the one of its group that has gone, if any. The nearest pair up first.
function originsOf(come, gone) {
  const distance = ([one, other]) => Math.hypot(one.place[0] - other.place[0], one.place[1] - other.place[1]);
  const pairs = come.flatMap((block) =>
    gone.filter(({ group }) => group === block.group).map((origin) => [block, origin]),
  );
  const origins = new Map();
  const taken = new Set();
  for (const [block, origin] of pairs.sort((one, other) => distance(one) - distance(other))) {
    if (origins.has(block) || taken.has(origin)) continue;
    origins.set(block, origin);
    taken.add(origin);
  }
  return origins;
}

function vanish({ node, place }) {
  const ghost = node.cloneNode(true);
  for (const name of ["tabindex", "role", "data-block"]) ghost.removeAttribute(name);
  ghost.setAttribute("class", "ghost");
  $("ghosts").append(ghost);
  const keyframes = [{ transform: translated(place, 1) }, { transform: translated(place, 2), opacity: 0 }];
  ghost.animate(keyframes, TIMING).finished.finally(() => ghost.remove());
}

// Each block has its `group`, its `node`, its `place` on the screen, and an `identity` that stands
// for its group and its weights. A block that has gone and one that has come in the same group are
// shown as one that moves.
export function animateChanges(before, after) {
  const gone = withoutTwins(before, after);
  const come = withoutTwins(after, before);
  if (gone.length + come.length > MOST_CHANGES || matchMedia("(prefers-reduced-motion: reduce)").matches)
    return;
  const origins = originsOf(come, gone);
  for (const block of come) {
    const origin = origins.get(block);
    const start = origin ? translated(origin.place, 1) : translated(block.place, 0);
    block.node.animate([{ transform: start }, { transform: translated(block.place, 1) }], TIMING);
  }
  const moved = new Set(origins.values());
  gone.filter((block) => !moved.has(block)).forEach(vanish);
}
