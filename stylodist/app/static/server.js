// Requests to the app. Addresses are relative, so each carries the token of the page's own.

/** A promise of the answer. A refusal becomes an error with the server's message and details. */
export async function request(method, path, body) {
  const banner = document.getElementById("offline");
  const sent = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(path, { method, body: sent }).catch(() => null);
  // After a restart on the same port, the old address is refused.
  banner.hidden = response !== null && response.status !== 403;
  if (!banner.hidden) throw Object.assign(new Error("The app has stopped."), { offline: true });
  const unexpected = { error: "Something went wrong inside stylodist. The window in which you started it has the details." };
  const answer = await response.json().catch(() => unexpected);
  if (!response.ok) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

export const get = (path) => request("GET", path);

/** Call `step` at intervals while its screen is open, until it returns false. */
export async function poll(signal, milliseconds, step) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (signal.aborted) return;
    try {
      if ((await step()) === false) return;
    } catch (error) {
      // What it followed is gone, so the screen is drawn again and says so.
      if (!error.offline && !signal.aborted) dispatchEvent(new HashChangeEvent("hashchange"));
      return;
    }
  }
}

/** Where a project is, for the server (`api`) and in the page's own addresses (`link`). */
export function placesOf(id) {
  const part = encodeURIComponent(id);
  return { id, api: `api/projects/${part}`, link: `#/${part}` };
}
