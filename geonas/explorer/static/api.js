// Talking to a server that may be slow, lose a reply or be restarted.

const RETRY_MS = 700;
const PATIENCE_MS = 4000; // before a request is sent again; it doubles each time
const HEARD_MS = 3000; // a request that has not failed by now has reached the server
const OVERDUE_MS = 600; // before a request gives way to a newer one
export const SILENT = "The server does not answer. Is geonas explore still running?";

// The server has answered, and the answer is no.
export class Refusal extends Error {}

export async function askOnce(route, body, signal, read = "json") {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, { ...(body && post), signal });
  if (response.ok) return response[read]();
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(reply.error ?? `The server answered ${response.status}. Its terminal may say why.`);
}

// Asks until the server answers or `signal` aborts. A slow try is not given up, and the first answer wins.
export function ask(route, body, { signal, read, onReach } = {}) {
  const tries = new AbortController();
  let timer;
  return new Promise((resolve, reject) => {
    const again = (delay, patience) => {
      clearTimeout(timer);
      timer = setTimeout(attempt, delay, patience);
    };
    function attempt(patience) {
      again(patience, 2 * patience);
      const heard = setTimeout(() => tries.signal.aborted || onReach?.(true), HEARD_MS);
      askOnce(route, body, tries.signal, read).then(resolve, (error) => {
        clearTimeout(heard);
        if (error instanceof Refusal || tries.signal.aborted) return reject(error);
        again(RETRY_MS, PATIENCE_MS);
        onReach?.(false);
      });
    }
    signal?.addEventListener("abort", () => reject(signal.reason));
    attempt(PATIENCE_MS);
  }).finally(() => {
    clearTimeout(timer);
    tries.abort();
  });
}

// Keeps `reply` the answer to the latest request that was wanted, with one request under way at a
// time. However fast the wishes come, they never queue, and an older reply never replaces a newer.
export class Follower {
  reply = null;
  asked = null; // the request that `reply` answers
  unreachable = false;
  #route;
  #changed;
  #wanted = null;
  #answered = null;
  #refused = null;
  #flight = null;

  constructor(route, changed) {
    this.#route = route;
    this.#changed = changed;
  }

  get fresh() { return this.#wanted !== null && this.#wanted === this.#answered; }
  get refusal() { return this.#refused?.key === this.#wanted ? this.#refused.message : null; }
  get waiting() { return this.#wanted !== null && !this.fresh && !this.refusal; }
  answers(body) { return JSON.stringify(body) === this.#answered; }

  want(body) {
    this.#wanted = body && JSON.stringify(body);
    const flight = this.#flight;
    if (flight && flight.key !== this.#wanted && (flight.overdue || !this.waiting)) {
      flight.stop.abort();
      this.#flight = null;
    }
    if (!this.waiting) this.unreachable = false;
    else if (!this.#flight) this.#send(body);
  }

  async #send(body) {
    const flight = (this.#flight = { key: this.#wanted, stop: new AbortController() });
    const note = (record) => {
      if (this.#flight !== flight) return;
      record();
      this.#changed();
    };
    setTimeout(note, OVERDUE_MS, () => (flight.overdue = true));
    const onReach = (reached) => note(() => (this.unreachable = !reached));
    const outcome = await ask(this.#route, body, { signal: flight.stop.signal, onReach }).catch((error) => error);
    note(() => {
      if (outcome instanceof Error) this.#refused = { key: flight.key, message: outcome.message };
      else [this.reply, this.asked, this.#answered, this.#refused] = [outcome, body, flight.key, null];
      this.#flight = null;
      this.unreachable = false;
    });
  }
}

export const { limits, colours, presets, settings } = await ask("setup");
