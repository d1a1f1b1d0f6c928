// What the page says: an error, the notes, and what it is waiting for. Each can be dismissed.

import { unreachable } from "./api.js";
import { $, on, sentence, set, write } from "./dom.js";
import { placementOf, stateOf } from "./intent.js";
import { addressIsWritten } from "./navigation.js";
import { awaitingReplies, run, runOf, scene, trace } from "./replies.js";
import { blamed, inPageWords } from "./settings.js";
import { hand, intent, reading, refresh, watch } from "./store.js";

const LATE_MS = 700;
const SILENT =
  "The server does not answer. Is geonas explore still running? The page goes on when it is back.";

const SEARCHING_ON = "Searching on… The first long run of a kind is compiled, which takes a while.";

const late = new Set(); // the followers whose reply is overdue

const noticeOf = (kind) => (hand.notice?.kind === kind ? hand.notice.text : "");

function activity() {
  if (unreachable()) return "";
  if (reading()) return "Reading…";
  if (run.waiting) return runOf(intent) ? SEARCHING_ON : "Searching…";
  const placement = placementOf(stateOf(intent));
  if (scene.waiting && placement?.fitted && !placement.onBisectors) return "Training the angles…";
  if (hand.downloads) return "Preparing the download…";
  if (scene.waiting && late.has(scene)) return placement?.fitted ? "Placing the blocks…" : "Measuring…";
  return "";
}

function trouble() {
  if (unreachable()) return SILENT;
  const ofSearch = run.refusal && !blamed(run.refusal) ? inPageWords(run.refusal) : null;
  const refusal = scene.refusal ?? ofSearch ?? trace.refusal;
  return noticeOf("error") || (refusal ? sentence(refusal) : "");
}

function notes() {
  const ofSearch = intent.step === null ? [] : (runOf(intent)?.notes ?? []);
  const all = [noticeOf("note"), ...ofSearch.map(inPageWords), ...(scene.reply?.notes ?? [])];
  return [...new Set(all.filter(Boolean).map(sentence))].join(" ");
}

// A box that shows while it has a text. Once dismissed, it waits for another text or another notice.
function bindBox(box, text, textNow) {
  const dismiss = box.querySelector(".dismiss");
  dismiss.addEventListener("click", () => (box.hidden = true));
  watch(
    (words) => {
      write(text, words);
      box.hidden = !words;
    },
    () => {
      const words = textNow();
      return [words, hand.notice && words.includes(hand.notice.text.slice(1)) ? hand.notice : null];
    },
  );
}

// Numbers that belong to an earlier network or point fade, unless the next come at once.
function fadeWhenLate(follower, className) {
  let timer;
  function setLate(isLate) {
    if (isLate) late.add(follower);
    else late.delete(follower);
    document.body.classList.toggle(className, isLate);
    refresh();
  }
  watch(
    (fresh) => {
      clearTimeout(timer);
      if (fresh) setLate(false);
      else timer = setTimeout(setLate, LATE_MS, true);
    },
    () => [follower.fresh, follower.reply],
  );
}

export function showMessages() {
  bindBox($("alert"), $("error"), trouble);
  bindBox($("notes"), $("note"), notes);
  bindBox($("status"), $("busy"), () => `${noticeOf("confirmation")} ${activity()}`.trim());
  watch(
    (remedy) => {
      $("remedy").hidden = !remedy;
      if (remedy) write($("remedy"), remedy.label);
    },
    () => [unreachable() ? null : hand.notice?.remedy],
  );
  on("remedy", "click", () => hand.notice.remedy.run());
  fadeWhenLate(scene, "stale");
  fadeWhenLate(trace, "stale-point");
}

// Tells tests and scripts when the address holds the intent, and when the page shows all that it was asked for.
export function markSettled() {
  watch(() =>
    set(document.body, {
      "data-addressed": addressIsWritten(),
      "data-settled": addressIsWritten() && !reading() && !awaitingReplies(),
    }),
  );
}
