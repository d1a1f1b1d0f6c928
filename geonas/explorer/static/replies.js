// The server's answers to the intent, and the messages about those that are missing.

import { Follower, SILENT } from "./api.js";
import { $, on } from "./dom.js";
import { searchOf, stateOf } from "./intent.js";
import { hand, hold, intent, reading, refresh, watch } from "./store.js";

const STALE_MS = 700;

export const [scene, trace, run] = ["scene", "point", "search"].map((route) => new Follower(route, refresh));
const all = [scene, trace, run];

export const unreachable = () => all.some((follower) => follower.unreachable);

// The search of the present settings, if it has come.
export const runOf = (now) => (run.answers(searchOf(now)) ? run.reply : null);

export function askForIntent() {
  watch(() => {
    const [x, y] = hand.point ?? intent.point;
    run.want(intent.step === null ? null : searchOf(intent));
    scene.want(stateOf(intent));
    // A fitted network goes by its angles, so that a restarted server need not fit it again for a point.
    const fitted = ["best", "trained"].includes(scene.asked?.placement);
    trace.want(scene.reply && { state: fitted ? scene.reply.state : scene.asked, x, y });
  });
}

function activity() {
  if (reading()) return "Reading…";
  if (run.waiting) return "Searching…";
  if (scene.waiting && intent.placement === "trained") return "Training the angles…";
  if (hand.errands) return "Preparing the download…";
  if (scene.waiting && hand.late && !unreachable()) return intent.placement === "best" ? "Placing the blocks…" : "Measuring…";
  return "";
}

function trouble() {
  if (unreachable()) return `${SILENT} The page goes on when it is back.`;
  return scene.refusal ?? run.refusal ?? trace.refusal ?? (hand.notice?.alert ? hand.notice.text : "");
}

export function showMessages() {
  watch((busy, error, notice) => {
    $("busy").textContent = `${notice && !notice.alert ? notice.text : ""} ${busy}`.trim();
    $("error").textContent = error;
    $("alert").hidden = !error;
    $("dismiss").hidden = error !== notice?.text;
  }, () => [activity(), trouble(), hand.notice]);
  let timer;
  watch((fresh) => { // numbers that belong to an earlier network fade, unless the next come at once
    clearTimeout(timer);
    if (fresh) hold({ late: false });
    else timer = setTimeout(hold, STALE_MS, { late: true });
  }, () => [scene.fresh, scene.reply]);
  watch((late) => document.body.classList.toggle("stale", late), () => [hand.late]);
  watch(() => (document.body.dataset.settled = !reading() && !all.some((follower) => follower.waiting)));
  on("dismiss", "click", () => hold({ notice: null }));
}
