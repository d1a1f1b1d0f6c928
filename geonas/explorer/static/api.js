// Talking to a server that may be slow, lose a reply or be restarted.

const RETRY_MS = 700;
const PATIENCE_MS = 4000; // before a request is sent again; it doubles each time
const HEARD_MS = 3000; // a request that has not failed by now has reached the server
const OVERDUE_MS = 600; // before a request gives way to a newer one
const STOPPING = 503; // the status with which a server that is shutting down answers

// The server has answered, and the answer is no.
class Refusal extends Error {}

const unheard = new Set(); // the requests whose latest try did not reach the server
let connectionChanged = () => {};

export const unreachable = () => unheard.size > 0;
export const onConnectionChange = (listener) => (connectionChanged = listener);

async function askOnce(route, body, signal, read) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${route}`, { ...(body && post), signal });
  if (response.ok) return response[read]();
  if (response.status === STOPPING) throw new Error("The server is stopping.");
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(reply.error ?? `The server answered ${response.status}. Its terminal may say why.`);
}

// Asks until the server answers or `signal` aborts. The first answer wins. The oldest open try is
// never given up, since the server may be working on it; a later one makes way for the next, since a
// browser opens only six connections to a server.
export function ask(route, body, { signal, read = "json" } = {}) {
  const openTries = new Set(); // each as its AbortController, the oldest first
  let nextTry;

  function setHeard(heard) {
    if (heard) unheard.delete(openTries);
    else unheard.add(openTries);
    connectionChanged();
  }

  return new Promise((resolve, reject) => {
    function tryAgainIn(delay, patience) {
      clearTimeout(nextTry);
      nextTry = setTimeout(attempt, delay, patience);
    }
    function attempt(patience) {
      tryAgainIn(patience, 2 * patience);
      [...openTries][1]?.abort();
      const thisTry = new AbortController();
      openTries.add(thisTry);
      const presumeHeard = setTimeout(setHeard, HEARD_MS, true);
      askOnce(route, body, thisTry.signal, read).then(resolve, (error) => {
        clearTimeout(presumeHeard);
        openTries.delete(thisTry);
        if (thisTry.signal.aborted) return;
        if (error instanceof Refusal) return reject(error);
        tryAgainIn(RETRY_MS, PATIENCE_MS);
        setHeard(false);
      });
    }
    signal?.addEventListener("abort", () => reject(signal.reason));
    attempt(PATIENCE_MS);
  }).finally(() => {
    clearTimeout(nextTry);
    for (const open of openTries) open.abort();
    setHeard(true);
  });
}

// Keeps `reply` the answer to the latest request that was wanted, with one request under way at a
// time. However fast the wishes come, they never queue, and an older reply never replaces a newer.
// Requests are compared by their keys, which are their bodies as JSON.
export class Follower {
  reply = null;
  asked = null; // the request that `reply` answers
  refusal = null; // the server's message, if it has refused the request that is wanted
  #route;
  #changed;
  #wantedKey = null;
  #answeredKey = null;
  #flight = null; // the request under way

  constructor(route, changed) {
    this.#route = route;
    this.#changed = changed;
  }

  get fresh() {
    return this.#wantedKey !== null && this.#wantedKey === this.#answeredKey;
  }

  get waiting() {
    return this.#wantedKey !== null && !this.fresh && !this.refusal;
  }

  answers(body) {
    return JSON.stringify(body) === this.#answeredKey;
  }

  // `body` is null if nothing is wanted.
  want(body) {
    const key = body && JSON.stringify(body);
    if (key !== this.#wantedKey) this.refusal = null;
    this.#wantedKey = key;
    const flight = this.#flight;
    if (flight && flight.key !== key && (flight.overdue || !this.waiting)) {
      flight.stop.abort();
      this.#flight = null;
    }
    if (this.waiting && !this.#flight) this.#send(body);
  }

  // Asks again for what was refused.
  retry() {
    this.refusal = null;
    this.#changed();
  }

  async #send(body) {
    const flight = { key: this.#wantedKey, stop: new AbortController(), overdue: false };
    this.#flight = flight;
    const overdue = setTimeout(() => {
      flight.overdue = true;
      this.#changed();
    }, OVERDUE_MS);
    const outcome = await ask(this.#route, body, { signal: flight.stop.signal }).catch((error) => error);
    clearTimeout(overdue);
    if (this.#flight !== flight) return;
    this.#flight = null;
    if (!(outcome instanceof Error)) {
      this.reply = outcome;
      this.asked = body;
      this.#answeredKey = flight.key;
    } else if (flight.key === this.#wantedKey) {
      this.refusal = outcome.message;
    }
    this.#changed();
  }
}

export const { limits, colours, background, presets, problemExamples, sentences, placements, settings } =
  await ask("setup");
