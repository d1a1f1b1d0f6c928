// Keeping the intent in the browser's address, and making its Back and Forward undo and redo.
//
// The history of edits is the store's. The browser gets an entry for each step, and says only how
// many entries it has moved. An entry that was made before this page was loaded is opened as a link.

import { addressOf, readAddress } from "./address.js";
import { inTurn, intent, onUndoableStep, reading, refresh, startOver, travel, warn, watch } from "./store.js";

const BURST = 25; // browsers refuse a page that writes its address more than about 100 times in 10 s
const REFILL_MS = 150;
const RESERVE = 5; // of the allowance, for new entries: a drag or a playing search would use all of it
const UNWRITTEN = "unwritten address"; // its key in the tab's storage

let entry = null; // the state of the browser's present entry: its `visit`, and its `depth` in that visit
let written = null; // the intent that the address holds
let allowance = BURST;
let owesEntry = false; // whether a step has not got its entry yet; steps beyond the allowance share one

export const addressIsWritten = () => written === intent && !owesEntry;

function writeAddress() {
  if (addressIsWritten() || reading() || allowance <= RESERVE) return;
  allowance -= 1;
  written = intent;
  history.replaceState(entry, "", addressOf(intent) ?? "#");
  refresh();
}

function addEntry() {
  owesEntry = allowance <= 0;
  if (owesEntry) return;
  allowance -= 1;
  entry = { ...entry, depth: entry.depth + 1 };
  history.pushState(entry, "");
}

function openLink(hash) {
  entry = { visit: Math.random(), depth: 0 };
  inTurn(async () => {
    try {
      const { whole, complaints } = await readAddress(hash);
      startOver(whole);
      if (complaints.length) warn(`Part of the link was left out. ${complaints.join(" ")}`);
    } catch (error) {
      startOver(intent);
      warn(`The link cannot be opened. ${error.message}`);
    }
  });
}

function onMove({ state }) {
  written = null;
  owesEntry = false;
  if (state?.visit !== entry.visit) return openLink(location.hash);
  const steps = state.depth - entry.depth;
  entry = state;
  travel(steps);
}

// After a burst of changes the address waits for its allowance, and a reload would open it as it was.
// It is too late to write it once the page is leaving, so the tab's storage hands it to the next page.
function leaveUnwrittenAddress() {
  const isBehind = !addressIsWritten() && !reading();
  sessionStorage.setItem(UNWRITTEN, isBehind ? (addressOf(intent) ?? "#") : "");
}

function addressAtLoad() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  try {
    const unwritten = sessionStorage.getItem(UNWRITTEN);
    sessionStorage.removeItem(UNWRITTEN);
    return isReload && unwritten ? unwritten : location.hash;
  } catch {
    return location.hash; // the browser is set to refuse storage
  }
}

export function keepInAddress() {
  setInterval(() => {
    allowance = Math.min(BURST, allowance + 1);
    if (owesEntry) addEntry();
    writeAddress();
  }, REFILL_MS);
  watch(writeAddress);
  onUndoableStep(addEntry);
  window.addEventListener("popstate", onMove);
  window.addEventListener("pagehide", leaveUnwrittenAddress);
  openLink(addressAtLoad());
}
