// Keeping the intent in the browser's address.
//
// The page rewrites the present entry of the browser's history and adds none, so Back and Forward
// only ever open a link. The history of edits is the store's alone.

import { addressOf, readAddress } from "./address.js";
import { inTurn, intent, reading, refresh, startOver, warn, watch } from "./store.js";

const BURST = 20; // browsers refuse a page that writes its address more than about 100 times in 10 s
const REFILL_MS = 150;
const LATEST = "latest address"; // its key in the tab's storage

let written = null; // the intent that the address holds
let allowance = BURST;

export const addressIsWritten = () => written === intent;

function writeAddress() {
  if (addressIsWritten() || reading() || allowance === 0) return;
  allowance -= 1;
  written = intent;
  history.replaceState(null, "", addressOf(intent) ?? "#");
  refresh();
}

function openLink(hash) {
  written = null;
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

// After a burst of changes the address waits for its allowance, and a reload opens it as it was when the
// reload began. So the tab's storage hands the latest address to the next page.
function handOverAddress() {
  sessionStorage.setItem(LATEST, reading() ? "" : (addressOf(intent) ?? "#"));
}

function addressAtLoad() {
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  try {
    const latest = sessionStorage.getItem(LATEST);
    sessionStorage.removeItem(LATEST);
    return isReload && latest ? latest : location.hash;
  } catch {
    return location.hash; // the browser is set to refuse storage
  }
}

export function keepInAddress() {
  setInterval(() => {
    allowance = Math.min(BURST, allowance + 1);
    writeAddress();
  }, REFILL_MS);
  watch(writeAddress);
  window.addEventListener("popstate", () => openLink(location.hash));
  // The browser asks before it leaves work that is too large for an address.
  window.addEventListener("beforeunload", (event) => addressOf(intent) || event.preventDefault());
  window.addEventListener("pagehide", handOverAddress);
  openLink(addressAtLoad());
}
