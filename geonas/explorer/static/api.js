// Talking to the server. Every number on the page comes through here.

export async function post(route, body, signal) {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is geonas explore still running?");
  });
  if (!response.ok) {
    const reply = await response.json().catch(() => ({}));
    throw new Error(reply.error ?? `The server answered ${response.status}.`);
  }
  return response;
}

// Requests of which only the newest counts: an older one resolves to null, however late it returns.
export function newestOnly(route) {
  let current = null;
  const ask = async (body) => {
    ask.cancel();
    const { signal } = (current = new AbortController());
    try {
      const reply = await (await post(route, body, signal)).json();
      return signal.aborted ? null : reply;
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  };
  ask.cancel = () => current?.abort();
  return ask;
}

// For the pointer, which moves faster than replies come: finish one call, then make the latest.
export function coalesced(work) {
  let busy = false;
  let waiting = null;
  return async (...args) => {
    waiting = args;
    if (busy) return;
    busy = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await work(...next);
      }
    } finally {
      busy = false;
    }
  };
}
